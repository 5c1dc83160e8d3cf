"""Split the lines of a CSV or TSV file into cells."""

import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from typing import Any

from .text_files import MAX_LINE_CHARS

DELIMITERS = ",;\t|"
MAX_COLUMNS = 16_384


def _load_private_csv() -> Any:
    """Load a second instance of the module behind `csv`.

    An article is longer than the default limit on a field. Each instance has a limit of its
    own, so the host program's stays as it is.
    """
    spec = find_spec("_csv")
    assert spec, "every Python has this module"
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_LINE_CHARS)
    return module


_csv = _load_private_csv()


def loose_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line, letting wrong quotes pass."""
    reader, number = _csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def checked_rows(
    lines: Iterable[str], delimiter: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line. name: The file, for a message."""
    last = ""

    def remembering() -> Iterator[str]:
        nonlocal last
        for line in lines:
            yield (last := line)

    reader = _csv.reader(remembering(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except _csv.Error as error:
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
    matches = cell.findall(line.rstrip("\r\n") + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in matches]
