"""Read tables of claims, in every format."""
