"""The HTTP server of `spacy-ehian serve`."""
