"""The bridge to thinc and spaCy."""
