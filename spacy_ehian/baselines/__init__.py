"""The systems that the paper compares EHIAN with, and the n-gram models."""
