"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..pages.text_files import MAX_LINE_CHARS, read_lines
from .grids import MAX_COLUMNS, find_header, no_header, standing, to_records
from .json_files import to_json
from .records import ReadOptions, Source

_DELIMITERS = ",;\t|"
_HEAD_LINES, _HEAD_CHARS = 60, 100_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?%?")


def open_csv(path: Path, name: str, options: ReadOptions) -> Source:
    """The delimiter is the one under which a header names the most roles."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    lines = read_lines(path, name, options.encoding)
    head = [line[:_HEAD_CHARS] for line in islice(lines, _HEAD_LINES)]
    is_tsv = (options.format or path.suffix[1:]).lower() == "tsv"
    headers = {
        mark: find_header(_numbered(head, mark), options.columns)
        for mark in "\t" * is_tsv + _DELIMITERS
    }
    delimiter = max(headers, key=lambda mark: standing(headers[mark]))
    header = headers[delimiter]
    if not header.n_known:
        raise no_header(name, header)

    def rows() -> Iterator[tuple[int, list[str]]]:
        return _checked_rows(read_lines(path, name, options.encoding), delimiter, name)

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


def _numbered(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def _checked_rows(
    lines: Iterable[str], delimiter: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    last = ""

    def noting() -> Iterator[str]:
        nonlocal last
        for line in lines:
            yield (last := line)

    reader = csv.reader(noting(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > number or last.count('"') % 2:
                raise ValueError(
                    f"{name}, line {number}: A quote opens a cell here and is not closed "
                    "where the cell ends, so it would swallow the next rows. Close it, and "
                    "double any quotes within the cell."
                ) from error
            cells = _split_typed(last, delimiter)
        if len(cells) > MAX_COLUMNS:
            raise ValueError(
                f"{name}, line {number} is past the limit of {MAX_COLUMNS:,} cells."
            )
        yield number, cells


def _split_typed(line: str, delimiter: str) -> list[str]:
    """Split a line with a cell such as `"Never" was his answer`, keeping those quotes."""
    cell = re.compile(
        rf' *(?:"((?:[^"]|"")*+)" *(?=[{delimiter}])|([^{delimiter}]*))[{delimiter}]'
    )
    found = cell.findall(line.rstrip("\r\n") + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in found]


def _as_cell(value: Any, delimiter: str) -> Any:
    if isinstance(value, float):
        text = "" if value != value else repr(value)
        return text.replace(".", ",") if delimiter == ";" else text
    if isinstance(value, list | dict | bytes):
        value = to_json(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
