"""Explainable claim verification for spaCy: `nlp.add_pipe("ehian")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .jobs.annotator import Annotator
    from .jobs.one_call import verify
    from .pages.reading import read_page
    from .report.notebook import render
    from .schema.extensions import register_extensions

__all__ = ["Annotator", "read_page", "register_extensions", "render", "verify"]

# Every `spacy.blank` imports this package, so these are imported when they are asked for.
_MODULES = {
    "Annotator": ".jobs.annotator",
    "read_page": ".pages.reading",
    "register_extensions": ".schema.extensions",
    "render": ".report.notebook",
    "verify": ".jobs.one_call",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
