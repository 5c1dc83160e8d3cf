"""From a claim and its articles to the passages that an encoder reads."""
