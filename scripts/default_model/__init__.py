"""The recipe that trains the shipped weights."""
