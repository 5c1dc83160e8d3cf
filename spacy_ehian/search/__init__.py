"""Find a claim's articles in a local collection."""
