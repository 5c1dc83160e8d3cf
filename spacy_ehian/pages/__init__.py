"""Read saved pages and documents as articles."""
