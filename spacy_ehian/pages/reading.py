"""Read saved pages as articles: text, Markdown, HTML and PDF. Nothing is fetched."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..schema.claims import MAX_ARTICLE_CHARS, PAGE_BREAK
from ..text.sentences import is_blank
from .html import read_html
from .text_files import read_lines

MAX_PAGE_BYTES = {".pdf": 200_000_000, ".html": 30_000_000, ".txt": 4 * MAX_ARTICLE_CHARS}
MAX_PDF_PAGES = 3_000

_TOO_LONG = f"Its text is past the limit of {MAX_ARTICLE_CHARS:,} characters. Split it."

Page = dict[str, Any]
Stamp = tuple[int, int, int]


def is_page(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def stamp(path: Path) -> Stamp:
    """Changes when the file does."""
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
        assets = {
            f"{n.rpartition('.')[0]}_files" for n in names if n.endswith((".html", ".htm"))
        }
        folders[:] = sorted(n for n in folders if n not in assets and not n.startswith("."))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith("."))


def check_page(path: Path, name: str) -> None:
    """Find what can be told without reading it."""
    if not path.is_file():
        raise ValueError(f"The file {name} does not exist.")
    if not is_page(path):
        raise ValueError(f"The file {name} is not text, Markdown, HTML or PDF. Save it as one.")
    kind, _ = _READERS[path.suffix.lower()]
    if path.stat().st_size > MAX_PAGE_BYTES[kind]:
        raise ValueError(
            f"The file {name} is past the limit of {MAX_PAGE_BYTES[kind]:,} bytes."
        )


def read_page(path: str | Path, name: str | None = None, encoding: str = "utf-8") -> Page:
    """Read a text, Markdown, HTML or PDF file as an article.

    name: What to call it in the article's `file`, and in an error. By default, its path.
    encoding: Of a text or Markdown file.
    """
    path, name = Path(path), name or str(path)
    check_page(path, name)
    try:
        page = _read(path, stamp(path), encoding)
    # Parsers fail in many ways on a damaged file.
    except Exception as error:
        cause = str(error) or type(error).__name__
        raise ValueError(f"The file {name} cannot be read. {cause}") from error
    return {**page, "file": _whole_characters(name)}


@lru_cache(128)
def _read(path: Path, _: Stamp, encoding: str) -> Page:
    page = _READERS[path.suffix.lower()][1](path, encoding)
    if len(page["text"]) > MAX_ARTICLE_CHARS:
        raise ValueError(_TOO_LONG)
    if is_blank(page["text"]):
        advice = " A scan needs text recognition first." * ("pages" in page)
        raise ValueError(f"It holds no text.{advice}")
    return {key: _whole_characters(own) for key, own in page.items() if own}


def _whole_characters(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _read_text(path: Path, encoding: str) -> Page:
    return {"text": "".join(read_lines(path, "Its text", encoding, "--page-encoding"))}


def _read_markdown(path: Path, encoding: str) -> Page:
    from .markdown import parse_markdown

    if len(text := _read_text(path, encoding)["text"]) > MAX_ARTICLE_CHARS:
        raise ValueError(_TOO_LONG)
    return parse_markdown(text)


def _read_pdf(path: Path, encoding: str) -> Page:
    from pypdf import PdfReader

    with path.open("rb") as file:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise ValueError("It has a password. Save it without one.")
        if len(reader.pages) > MAX_PDF_PAGES:
            raise ValueError(f"It is past the limit of {MAX_PDF_PAGES:,} pages. Split it.")
        texts, n_chars = [], 0
        for page in reader.pages:
            texts.append(page.extract_text().replace(PAGE_BREAK, "\n"))
            if (n_chars := n_chars + len(texts[-1])) > MAX_ARTICLE_CHARS:
                raise ValueError(_TOO_LONG)
    return {"text": PAGE_BREAK.join(texts), "pages": len(texts)}


_READERS: dict[str, tuple[str, Callable[[Path, str], Page]]] = {
    **dict.fromkeys((".txt", ".text"), (".txt", _read_text)),
    **dict.fromkeys((".md", ".markdown"), (".txt", _read_markdown)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), (".html", read_html)),
    ".pdf": (".pdf", _read_pdf),
}
