"""Register the Doc attributes, whose values are stored as plain data in `doc.user_data`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from spacy.tokens import Doc

from .claims import check_articles, check_info
from .gold import check_gold

_SCALAR_TYPES = frozenset({str, int, float, type(None)})


class Result(dict[str, Any]):
    """A dict whose keys are also attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no {name!r} here, only {', '.join(self)}.")
        return self[name]


def as_result(value: Any) -> Any:
    """Copy a value, turning its mappings into `Result`s and its lists into tuples.

    Appending to a copied list would silently change nothing, whereas a tuple raises an error.
    """
    return _rebuild(value, Result, tuple)


def _plain(value: Any) -> Any:
    return _rebuild(value, dict, list)


def _rebuild(value: Any, mapping: type, sequence: type) -> Any:
    """Copy nested data, using the given types for its mappings and sequences."""
    if type(value) in _SCALAR_TYPES:
        return value
    if isinstance(value, Mapping):
        return mapping({k: _rebuild(v, mapping, sequence) for k, v in value.items()})
    if isinstance(value, list | tuple):
        return sequence(_rebuild(item, mapping, sequence) for item in value)
    return value


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "articles": check_articles,
    "claim_info": check_info,
    "claim_gold": check_gold,
    "veracity": _plain,
    "evidence": _plain,
    "questioned": _plain,
}
INPUTS = ("articles", "claim_info")
OUTPUTS = ("veracity", "evidence", "questioned")


def get_value(name: str, doc: Doc) -> Any:
    return as_result(doc.user_data.get(f"spacy_ehian.{name}"))


def set_value(name: str, doc: Doc, value: Any) -> None:
    if value is None:
        doc.user_data.pop(f"spacy_ehian.{name}", None)
    else:
        doc.user_data[f"spacy_ehian.{name}"] = _CHECKS[name](value)


def copy_inputs(source: Doc, target: Doc) -> None:
    for name in INPUTS:
        set_value(name, target, get_value(name, source))


def register_extensions() -> None:
    """Add the Doc attributes. Adding or loading the component does this."""
    for name in _CHECKS:
        if Doc.has_extension(name):
            _, _, getter, _ = Doc.get_extension(name)
            if getattr(getter, "func", None) is not get_value:
                raise ValueError(
                    f"spacy-ehian needs doc._.{name}, but other code has registered an "
                    "extension of that name. Rename that extension; its data has not "
                    "been touched."
                )
    for name in _CHECKS:
        if not Doc.has_extension(name):
            Doc.set_extension(
                name, getter=partial(get_value, name), setter=partial(set_value, name)
            )
