"""Read and write claim files that are Excel workbooks."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..pages.workbooks import numbered_rows, opened_workbook, scan_sheet, unescape
from .columns import listing
from .grids import find_header, header_rank, no_header, to_records
from .json_files import to_json
from .records import ReadOptions, Source

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELL_CHARS, MAX_ROWS = 32_767, 1_048_575
# This matches the characters that XML cannot hold, and text that looks like their escape.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# A cell keeps 15 digits of a number.
_MAX_EXACT = 10**15


def open_workbook(path: Path, name: str, options: ReadOptions) -> Source:
    with _opened(path, name) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        wanted = [t for t, sheet in sheets.items() if sheet.sheet_state == "visible"]
        wanted = [options.split] if options.split else wanted
        headers = {
            title: find_header(_rows(sheets[title]), options.columns)
            for title in wanted
            if title in sheets
        }
    if not headers:
        raise ValueError(f"{name} has no sheet {options.split!r}, only {listing([*sheets])}.")
    titles = [title for title, header in headers.items() if header.n_known]
    if not titles:
        raise no_header(name, max(headers.values(), key=header_rank))
    if len(titles) > 1:
        raise ValueError(f"{name} has claims on {listing(titles)}. Choose one with --sheet.")
    [title], header = titles, headers[titles[0]]
    return Source(
        lambda: to_records(read_sheet(path, name, title), header, f"{name}, row"),
        header.by_key(),
    )


def read_sheet(path: Path, name: str, title: str | None = None) -> Iterator[tuple[int, list]]:
    with _opened(path, name) as book:
        yield from _rows(book[title] if title else book.worksheets[0])


def write_workbook(rows: Iterable[Sequence[Any]], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Claims")
    sheet.freeze_panes = "A2"

    def make_cell(value: Any) -> Any:
        cell = WriteOnlyCell(sheet, stored := as_stored(value))
        if isinstance(stored, str):
            # Otherwise "=1+1" would be stored as a formula, and "#N/A" as an error.
            cell.data_type, cell.quotePrefix = "s", stored[:1] in ("=", "+", "-", "@")
        return cell

    for row in rows:
        sheet.append(list(map(make_cell, row)))
    book.save(file)


def as_stored(value: Any) -> Any:
    """Give a value as a cell can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    is_number = isinstance(value, int) and abs(value) < _MAX_EXACT
    if value is None or is_number or (is_time and not getattr(value, "tzinfo", None)):
        return value
    text = to_json(value) if isinstance(value, list | dict | bytes) else str(value)
    return _UNSAFE.sub(lambda unsafe: f"_x{ord(unsafe[0]):04X}_", text) or None


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    try:
        with opened_workbook(path, MAX_UNPACKED_BYTES) as book:
            yield book
    # A damaged workbook fails in many ways.
    except Exception as error:
        raise ValueError(
            f"{name} cannot be read as an Excel workbook: {str(error).rstrip('.')}. Save it "
            "again as .xlsx or .csv, with no password."
        ) from error


def _rows(sheet: Any) -> Iterator[tuple[int, list]]:
    """Yield the numbered rows. A merged cell is repeated in each of its non-empty rows."""
    merged, spanning = scan_sheet(sheet).merged, {}
    for number, cells in numbered_rows(sheet):
        row = list(map(_value, cells))
        for column, _, last_row in merged.get(number, ()):
            spanning[column] = last_row, row[column] if column < len(row) else None
        for column, (last_row, value) in spanning.items():
            if number <= last_row and any(cell is not None for cell in row):
                row += [None] * (column + 1 - len(row))
                row[column] = value
        yield number, row


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return value
