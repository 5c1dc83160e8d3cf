"""Split claims and articles with exact offsets, and choose what the encoder reads."""
