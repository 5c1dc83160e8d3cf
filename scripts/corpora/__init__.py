"""Converters from public data sets to claim files."""
