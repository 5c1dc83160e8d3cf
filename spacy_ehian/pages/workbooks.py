"""Open an Excel workbook within limits, and go through its sheets row by row."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from .guards import open_archive

_MAX_ROWS = 1_048_576
_CHUNK_BYTES = 1 << 20
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_TAG = re.compile(rb"""<(?:\w+:)?(mergeCell|(?:row|col)(?=[^<>]*hidden=["'][1t]))\s([^<>]*)>""")
# A formula with no value after it has never been calculated.
_BARE_FORMULA = re.compile(
    rb"""<(?:\w+:)?c r="(\w+)"(?![^<>]*t="str")[^<>]*><(?:\w+:)?f\b[^<>]*>(?:[^<]*</[\w:]+>)?"""
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></[\w:]+>)?</(?:\w+:)?c>"
)
_FORMATTED_TEXT = re.compile(rb'<c r="(\w+)"[^<>]*>(<is><r>(?:[^<]|<(?!/?is>))*+</is>)')
# The filters of warnings are global, so two threads could leave each other's in place.
_QUIETING = Lock()


class Merge(NamedTuple):
    """A merged cell. Its columns are counted from 0."""

    column: int
    last_column: int
    last_row: int


@dataclass
class SheetLayout:
    merged: dict[int, set[Merge]] = field(default_factory=lambda: defaultdict(set))
    """By first row."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[range] = field(default_factory=set)
    uncalculated: set[str] = field(default_factory=set)
    """The names of the cells that have a formula and no result."""
    formatted: dict[str, bytes] = field(default_factory=dict)
    """By name, the XML of the cells whose formatted text openpyxl gives as plain text."""


@contextmanager
def opened_workbook(
    path: Path, limit: int, *, max_elements: int | None = None, rich_text: bool = False
) -> Iterator[Any]:
    """Open a workbook read-only. Refuse it if it unpacks to more than `limit` bytes."""
    from openpyxl import load_workbook

    with path.open("rb") as file:
        open_archive(file, limit, max_elements)
        # openpyxl warns about styles and extensions, none of which is read.
        with _QUIETING, warnings.catch_warnings(action="ignore"):
            book = load_workbook(file, read_only=True, data_only=True, rich_text=rich_text)
        with closing(book):
            yield book


def numbered_rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    # Some programs state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise ValueError(f"It has more than {_MAX_ROWS:,} rows.")
        yield number, cells


def scan_sheet(sheet: Any) -> SheetLayout:
    """Find what openpyxl gives only if it holds the whole sheet in memory."""
    from openpyxl.utils import range_boundaries

    layout, rest = SheetLayout(), b""
    with sheet._get_source() as source:
        while chunk := source.read(_CHUNK_BYTES):
            text = rest + chunk
            for kind, attributes in _TAG.findall(text):
                values = dict(_ATTRIBUTE.findall(attributes))
                if kind == b"mergeCell":
                    left, top, right, bottom = range_boundaries(values[b"ref"].decode())
                    layout.merged[top].add(Merge(left - 1, right - 1, bottom))
                elif kind == b"col":
                    layout.hidden_columns.add(
                        range(int(values[b"min"]) - 1, int(values[b"max"]))
                    )
                else:
                    layout.hidden_rows.add(int(values[b"r"]))
            layout.uncalculated.update(name.decode() for name in _BARE_FORMULA.findall(text))
            layout.formatted.update(
                (name.decode(), content)
                for name, content in _FORMATTED_TEXT.findall(text)
                if b"<vertAlign" in content or b"<strike" in content
            )
            # A tag may lie across two chunks.
            rest = text[-10_000:]
    return layout


def unescape(text: str) -> str:
    """Undo the escapes for the characters that XML cannot hold."""
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
