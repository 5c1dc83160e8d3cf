"""Read and write claim files in CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..pages.delimited import DELIMITERS, checked_rows, loose_rows
from ..pages.text_files import read_lines
from .columns import has_results
from .grids import find_header, header_rank, no_header, to_records
from .json_files import to_json
from .records import ReadOptions, Source

_HEAD_LINES, _HEAD_CHARS = 60, 100_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?%?")


def open_csv(path: Path, name: str, options: ReadOptions) -> Source:
    """Open a CSV or TSV file, with the delimiter under which a header names most roles."""
    lines = read_lines(path, name, options.encoding)
    head = [line[:_HEAD_CHARS] for line in islice(lines, _HEAD_LINES)]
    is_tsv = (options.format or path.suffix[1:]).lower() == "tsv"
    headers = {
        mark: find_header(loose_rows(head, mark), options.columns)
        for mark in "\t" * is_tsv + DELIMITERS
    }
    delimiter = max(headers, key=lambda mark: header_rank(headers[mark]))
    header = headers[delimiter]
    if not header.n_known:
        raise no_header(name, header)

    def rows() -> Iterator[tuple[int, list[str]]]:
        numbered = checked_rows(read_lines(path, name, options.encoding), delimiter, name)
        if has_results(header.cells):
            return ((number, list(map(_unguarded, cells))) for number, cells in numbered)
        return numbered

    return Source(
        lambda: to_records(rows(), header, f"{name}, line"), header.by_key(), delimiter
    )


def write_csv(rows: Iterable[Sequence[Any]], file: IO[bytes], delimiter: str) -> None:
    # Excel takes a file with no byte order mark for the system's old encoding.
    text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    for row in rows:
        writer.writerow(_as_cell(value, delimiter) for value in row)
    text.detach()


def _unguarded(cell: str) -> str:
    """Remove the mark that `write_csv` puts before a text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _as_cell(value: Any, delimiter: str) -> Any:
    if isinstance(value, float):
        text = "" if value != value else repr(value)
        return text.replace(".", ",") if delimiter == ";" else text
    if isinstance(value, list | dict | bytes):
        value = to_json(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
