"""Find the values of a JSON or YAML record, each with its path."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from .excerpts import Excerpt

_MAX_DEPTH = 50
_MAX_NAME_CHARS = 60
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_OPENS_JSON = re.compile(r"\s*+(?:\[\s*+)*\{")
_OPENS_YAML = re.compile(r"(?:(?:#.*|---)?\r?\n)*+(?:- )?[\w.-]+:\s")
# Lines of "name: value" are read well as prose, so YAML must have nesting to count.
_HAS_NESTED_KEY = re.compile(r"^(?: +|- +)[\w\"'][^\n:]{0,60}:(?: |$)", re.M)
_BETWEEN_JSON_LINES = re.compile(r"(?<=\})\r?\n(?=\{)")
# JSON and Python allow these, and YAML does not. Each is replaced at the same length.
_NOT_YAML = re.compile(r"\\\\|\\'|\\ud[89a-f]..|[\0-\b\v\f\x0e-\x1f\x7f-\x9f\ufeff]", re.I)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[nrt\"'/\\])")


class Field(NamedTuple):
    path: tuple[str, ...]
    """The keys above it. An object in a list goes by its first value, as a table's row does."""
    key: Excerpt | None
    value: Excerpt
    start: int
    end: int
    row: int | None
    """The same for the values of one list, and for those of one object in a list."""


@dataclass
class _Level:
    path: tuple[str, ...]
    is_list: bool
    row: int | None
    key: Any = None
    is_named: bool = False


def find_fields(text: str, start: int, end: int) -> list[Field]:
    """Give no fields if this stretch of the text is not a record."""
    record = text[start:end]
    is_yaml = _OPENS_YAML.match(record) and _HAS_NESTED_KEY.search(record)
    if not (is_yaml or _OPENS_JSON.match(record)):
        return []
    record = _NOT_YAML.sub(_as_yaml, record)
    if not is_yaml and _BETWEEN_JSON_LINES.search(record):
        lines = _BETWEEN_JSON_LINES.sub(lambda gap: ",".ljust(len(gap[0])), record)
        record, start = f"[{lines}]", start - 1
    try:
        return list(_walk(yaml.parse(record, _LOADER), text, start))
    except yaml.YAMLError:
        return []


def _as_yaml(match: re.Match[str]) -> str:
    return {"\\\\": match[0], "\\'": "''"}.get(match[0], " " * len(match[0]))


def _walk(events: Iterator[Any], text: str, shift: int) -> Iterator[Field]:
    levels: list[_Level] = []
    for event in events:
        kind = type(event)
        if issubclass(kind, yaml.CollectionEndEvent):
            levels.pop()
        if not issubclass(kind, yaml.NodeEvent):
            continue
        level = levels[-1] if levels else _Level((), True, None)
        if level.key is None and not level.is_list:
            if kind is not yaml.ScalarEvent or len(event.value) > _MAX_NAME_CHARS:
                raise yaml.YAMLError("This key is prose.")
            level.key = event
            continue
        key, level.key = level.key, None
        start = (key or event).start_mark.index + shift
        if not issubclass(kind, yaml.CollectionStartEvent):
            value, end = _value(event, text, shift), event.end_mark.index + shift
            yield Field(
                level.path, key and _value(key, text, shift), value, start, end, level.row
            )
            if key and level.row is not None and not level.is_named:
                name = value.text if len(value.text) <= _MAX_NAME_CHARS else ""
                level.path, level.is_named = (*level.path, name), True
        elif len(levels) < _MAX_DEPTH:
            is_list = kind is yaml.SequenceStartEvent
            is_row = is_list or (bool(levels) and level.is_list)
            path = (*level.path, key.value) if key else level.path
            levels.append(_Level(path, is_list, event.end_mark.index if is_row else None))
        else:
            raise yaml.YAMLError("It is nested too deeply.")


def _value(event: Any, text: str, shift: int) -> Excerpt:
    value = Excerpt.of(text, event.start_mark.index + shift, event.end_mark.index + shift)
    if getattr(event, "style", None) not in ('"', "'"):
        return value
    return value.cut(1, -1).sub(_ESCAPE, _unescape)


def _unescape(escape: Excerpt) -> Excerpt:
    code = escape.text[1:]
    char = chr(int(code[1:], 16)) if code[0] == "u" else " " if code in "nrt" else code
    return Excerpt(" " if "\ud800" <= char <= "\udfff" else char, escape.offsets[:1])
