"""Read the tables that describe sources."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..pages.delimited import loose_rows
from ..pages.text_files import read_lines
from ..schema.claims import check_credibility
from ..schema.sources import SourceFacts, split_address
from .cells import as_number
from .workbooks import read_sheet

_DOMAIN = re.compile(r"\S+\.\w\S*")


def read_credibility_table(table: Mapping[str, float] | str | Path) -> dict[str, float]:
    """Read credibility by host from a mapping, or a CSV or Excel table of these two columns."""
    if isinstance(table, Mapping):
        rows = [(f"The source {name!r}", name, value) for name, value in table.items()]
    else:
        rows = _read_rows(Path(table))
    by_host: dict[str, float] = {}
    for place, name, value in rows:
        # A row for one page says nothing of the rest of its site.
        address = "".join(split_address(name))
        # Published tables rate some hosts twice, with and without "www.".
        by_host[address] = min(check_credibility(value, place), by_host.get(address, 1.0))
    return by_host


def read_source_facts(
    quality: str | None = None, ranking: str | None = None, fact_checkers: str | None = None
) -> SourceFacts:
    """Read a CSV of ratings, a list of hosts by popularity, and a list of fact-checkers."""
    ranked = _read_hosts(ranking)
    return SourceFacts(
        read_credibility_table(quality) if quality else {},
        {host: rank for rank, host in reversed(list(enumerate(ranked, 1)))},
        _read_hosts(fact_checkers),
    )


def _read_hosts(path: str | None) -> list[str]:
    lines = Path(path).read_text(encoding="utf-8-sig").split() if path else []
    return [split_address(line)[0] for line in lines]


def _read_cells(path: Path) -> Iterator[tuple[int, list]]:
    if not path.is_file():
        raise ValueError(f"The sources table {path} does not exist.")
    if path.suffix.lower() == ".xlsx":
        return read_sheet(path, str(path))
    lines = list(read_lines(path, f"The sources table {path}", "utf-8", option=None))
    last = next((line for line in reversed(lines) if line.strip()), "")
    delimiter = next((mark for mark in "\t;|" if mark in last), ",")
    return loose_rows(lines, delimiter)


def _read_rows(path: Path) -> list[tuple[str, str, float]]:
    rows: list[tuple[str, str, float]] = []
    for number, row in _read_cells(path):
        cells = [str(cell).strip() for cell in row if as_number(cell) is not None]
        values = [value for value in map(as_number, cells) if isinstance(value, float)]
        names = [cell for cell in cells if not isinstance(as_number(cell), float)]
        domains = [name for name in names if _DOMAIN.fullmatch(name)]
        is_heading = not (rows or values or domains)
        is_unrated = not values and len(cells) == len(domains) == 1 and len(row) > 1
        if is_heading or is_unrated or not cells:
            continue
        place = f"Line {number} of {path}"
        if len(values) != 1 or len(domains or names) != 1:
            raise ValueError(
                f"{place} is {','.join(cells)[:80]!r}. Give one domain and one "
                "credibility, such as example.org,0.9."
            )
        rows.append((place, (domains or names)[0], values[0]))
    if not rows:
        raise ValueError(f"{path} has no rows such as example.org,0.9.")
    return rows
