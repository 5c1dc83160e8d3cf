"""The behaviour suite. It is frozen: a test holds the digest of its cases."""
