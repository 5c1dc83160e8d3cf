"""Open a claim file, whatever its format and wherever it comes from."""

import re
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from ..pages.text_files import read_lines
from .records import ReadOptions, Source

STDIN = "-"
HUB = "hf:"

# The openers are named and not imported, since some of their libraries are slow to load.
_OPENERS = {
    **dict.fromkeys(("jsonl", "ndjson"), ("json_files", "open_lines")),
    "json": ("json_files", "open_json"),
    **dict.fromkeys(("csv", "tsv"), ("csv_files", "open_csv")),
    **dict.fromkeys(("xlsx", "xlsm"), ("workbooks", "open_workbook")),
    "parquet": ("columnar", "open_parquet"),
    "spacy": ("docs", "open_docs"),
}
FORMATS = tuple(_OPENERS)
_UNREAD = ("xls", "xlsb", "ods", "numbers", "gz", "zip", "pdf", "doc", "docx", "html")
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}


def dataset_name(given: str) -> str | None:
    """Give the name of the data set that is meant, or None if a file is."""
    if given.startswith(HUB):
        return given.removeprefix(HUB).lstrip("/").removeprefix("datasets/")
    path = Path(given)
    is_file_name = path.suffix[1:].lower() in (*FORMATS, *_UNREAD, "txt")
    is_on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", given) and not path.parent.exists()
    return given if path.is_dir() or (is_on_hub and not is_file_name) else None


def copy_stream(given: str, copy: Path) -> None:
    """Save a pipe to a file, since a job reads its claims several times."""
    opened = nullcontext(sys.stdin.buffer) if given == STDIN else open(given, "rb")  # noqa: SIM115
    with opened as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)


def open_file(path: Path, name: str, options: ReadOptions) -> Source:
    kind = (options.format or Path(name).suffix[1:]).lower()
    if kind not in FORMATS and (options.format or kind in _UNREAD):
        raise ValueError(f"{name} cannot be read as {kind}. Use one of {', '.join(FORMATS)}.")
    module, function = _OPENERS[kind if kind in FORMATS else _format_of(path, name, options)]
    opener: Callable[..., Source] = getattr(import_module(f".{module}", __package__), function)
    return opener(path, name, options)


def _format_of(path: Path, name: str, options: ReadOptions) -> str:
    with path.open("rb") as file:
        if kind := _SIGNATURES.get(file.read(4)):
            return kind
    lines = (line.lstrip() for line in read_lines(path, name, options.encoding))
    return "json" if next(filter(None, lines), "{")[0] in "[{" else "csv"
