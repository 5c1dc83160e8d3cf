"""Explainable claim verification for spaCy: `nlp.add_pipe("ehian")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .formats.pages import read_page
    from .reading.extensions import register_extensions
    from .tools.annotator import Annotator
    from .tools.notebook import render

__all__ = ["Annotator", "read_page", "register_extensions", "render"]

# Every `spacy.blank` imports this package, so these are imported when they are asked for.
_MODULES = {
    "Annotator": ".tools.annotator",
    "read_page": ".formats.pages",
    "register_extensions": ".reading.extensions",
    "render": ".tools.notebook",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
