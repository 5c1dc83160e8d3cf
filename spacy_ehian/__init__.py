"""Explainable claim verification for spaCy: `nlp.add_pipe("ehian")`."""

__all__ = ["register_extensions"]


def register_extensions() -> None:
    """Add the Doc attributes, to read or make stored Docs without a pipeline."""
    from .pipeline import extensions

    extensions.register_extensions()
