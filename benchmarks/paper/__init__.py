"""Reproduce the tables of Wu et al. (2020) on the public folds."""
