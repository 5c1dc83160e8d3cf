"""Find the header among the rows of a CSV file or a sheet, and make records of the rest."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from ..pages.delimited import MAX_COLUMNS
from .cells import is_empty
from .columns import Chosen, listing, names_claim, role_of
from .records import Record

_MAX_ROWS_ABOVE = 30

Rows = Iterable[tuple[int, Sequence[Any]]]
"""Rows of cells, each with its line or row number."""


class Header(NamedTuple):
    n_known: int
    """How many of its cells name a role; 0 if none names the claim."""
    number: int
    cells: list[str]

    def by_key(self) -> dict[str, str]:
        """Give the headings by unique keys, since a heading may be empty or repeated."""
        keys: dict[str, str] = {}
        for position, heading in enumerate(self.cells, 1):
            key, copy = heading if heading.strip() else f"column_{position}", 1
            stem = key
            while key in keys:
                copy += 1
                key = f"{stem}_{copy}"
            keys[key] = heading
        return keys


def find_header(rows: Rows, chosen: Chosen) -> Header:
    """Find the row that names the most roles, so that a title above it is passed over."""
    headers = [Header(0, 0, [])]
    filled = ((number, cells) for number, cells in rows if not all(map(is_empty, cells)))
    for number, cells in islice(filled, _MAX_ROWS_ABOVE):
        names = ["" if cell is None else str(cell) for cell in cells[:MAX_COLUMNS]]
        while names and not names[-1].strip():
            names.pop()
        roles = [role for name in names if (role := role_of(name, chosen))]
        has_claim = any(names_claim(name, chosen) for name in names)
        headers.append(Header(len(roles) * has_claim, number, names))
    return max(headers, key=header_rank)


def header_rank(header: Header) -> tuple[int, int]:
    """Rank a possible header by its known names, and then by its short cells."""
    return header.n_known, sum(0 < len(cell) < 40 for cell in header.cells)


def no_header(name: str, header: Header) -> ValueError:
    if not header.cells:
        return ValueError(f"{name} is empty.")
    return ValueError(
        f"{name}: No column holds the claim. Name it with --column claim=NAME, in a header "
        f"row. The columns are {listing(header.cells)}."
    )


def to_records(rows: Rows, header: Header, place: str) -> Iterator[Record]:
    """Make a record of each row below the header, skipping empty rows and repeated headers.

    place: What stands before a row's number in a message.
    """
    keys = list(header.by_key())
    for number, cells in rows:
        named, beyond = list(cells[: len(keys)]), cells[len(keys) :]
        if number <= header.number or all(map(is_empty, cells)) or named == header.cells:
            continue
        error = None
        if extra := [str(cell) for cell in beyond if not is_empty(cell)]:
            error = (
                f"This row has cells beyond the last heading: {listing(extra)}. Give their "
                "column a heading, or put quotes around a text that holds the separator."
            )
        yield Record(dict(zip_longest(keys, named)), f"{place} {number}", error)
