"""Read saved pages and documents as articles. Nothing is fetched."""

import os
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ..schema.claims import MAX_ARTICLE_CHARS
from ..text.sentences import is_blank
from .blocks import Page, check_length


class _Format(NamedTuple):
    """A reader is named and not imported, since some of the libraries are slow to load."""

    module: str
    function: str
    max_bytes: int


_TEXT_BYTES = 4 * MAX_ARTICLE_CHARS
_FORMATS = {
    extension: kind
    for extensions, kind in {
        ".txt .text": _Format("text_files", "read_text", _TEXT_BYTES),
        ".md .markdown": _Format("markdown", "read_markdown", 30_000_000),
        ".html .htm .xhtml": _Format("html.reading", "read_html", 30_000_000),
        ".pdf": _Format("pdf.reading", "read_pdf", 200_000_000),
        ".docx .docm": _Format("word", "read_word", 200_000_000),
        ".xlsx .xlsm": _Format("spreadsheets", "read_workbook", 200_000_000),
        ".csv .tsv": _Format("spreadsheets", "read_csv", _TEXT_BYTES),
        ".json": _Format("json_files", "read_json", _TEXT_BYTES),
    }.items()
    for extension in extensions.split()
}
FORMAT_NAMES = "text, Markdown, HTML, PDF, Word (.docx), Excel (.xlsx), CSV or JSON"
# Windows and Office hide these without a dot: folder settings, previews and lock files.
_HIDDEN = (".", "~$", "desktop.ini", "thumbs.db", "__macosx")

Stamp = tuple[int, int, int]


def is_page(path: Path) -> bool:
    return path.suffix.lower() in _FORMATS


def stamp(path: Path) -> Stamp:
    """Give a value that changes when the file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def walk(folder: Path) -> Iterator[Path]:
    """Yield a folder's files in order, but for hidden ones and a saved page's assets."""

    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for root, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(root)) in seen:
            folders.clear()
            continue
        seen.add(real)
        pages = (name for name in names if name.lower().endswith((".html", ".htm")))
        assets = {f"{name.rpartition('.')[0]}_files" for name in pages}
        folders[:] = [name for name in _shown(folders) if name not in assets]
        yield from (Path(root, name) for name in _shown(names))


def check_page(path: Path, name: str) -> None:
    """Raise the errors that can be found without reading the file."""
    if not path.is_file():
        raise ValueError(f"The file {name} does not exist.")
    if not is_page(path):
        raise ValueError(f"The file {name} is not {FORMAT_NAMES}. Save it as one of these.")
    if path.stat().st_size > (limit := _FORMATS[path.suffix.lower()].max_bytes):
        raise ValueError(f"The file {name} is past the limit of {limit:,} bytes.")


def read_page(path: str | Path, name: str | None = None, encoding: str = "utf-8") -> Page:
    """Read a text, Markdown, HTML, PDF, Word, Excel, CSV or JSON file as an article.

    name: What to call it in the article's `file`, and in an error. By default, its path.
    encoding: Of a text, Markdown, CSV or JSON file.
    """
    path, name = Path(path), name or str(path)
    check_page(path, name)
    try:
        page = _read(path, stamp(path), encoding)
    # Parsers fail in many ways on a damaged file.
    except Exception as error:
        cause = str(error) or type(error).__name__
        raise ValueError(f"The file {name} cannot be read. {cause}") from error
    # The cached page must not change with the caller's copy.
    return {**deepcopy(page), "file": _whole_characters(name)}


def _shown(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.lower().startswith(_HIDDEN))


@lru_cache(128)
def _read(path: Path, _: Stamp, encoding: str) -> Page:
    module, function, _limit = _FORMATS[path.suffix.lower()]
    page = getattr(import_module(f".{module}", __package__), function)(path, encoding)
    check_length(len(page["text"]))
    if is_blank(page["text"]):
        advice = " A scan needs text recognition first." * ("pages" in page)
        raise ValueError(f"It holds no text.{advice}")
    return {key: _whole_characters(value) for key, value in page.items() if value}


def _whole_characters(value: Any) -> Any:
    """Replace half of a surrogate pair, which UTF-8 cannot hold."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
