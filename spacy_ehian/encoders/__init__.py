"""Encoders: token states and offsets for pairs of a claim and a passage."""
