"""The articles of a collection: a folder of saved pages, or JSON Lines."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..claim_files.cells import as_number, as_text
from ..claim_files.json_files import read_json_lines
from ..pages.reading import read_page, stamp, walk
from ..schema.claims import check_article

_TEXT_KEYS = ("text", "contents", "content", "body", "abstract", "article")
_ID_KEYS = ("id", "_id", "doc_id")


def list_files(collection: Path) -> dict[str, list[int]]:
    """Give each file's name within the collection, and a stamp that changes when it does."""
    check_collection(collection)
    if collection.is_file():
        return {collection.name: list(stamp(collection))}
    return {
        path.relative_to(collection).as_posix(): list(stamp(path)) if path.exists() else []
        for path in walk(collection)
    }


def check_collection(collection: Path) -> None:
    if not collection.exists():
        raise ValueError(f"The collection {collection} does not exist.")
    if not (collection.is_dir() or _is_lines(collection)):
        raise ValueError(
            f"The collection {collection} is neither a folder nor a .jsonl file. Give one."
        )


def read_file(collection: Path, name: str, encoding: str) -> Iterator[dict[str, Any] | str]:
    """Yield a file's articles, and a message in place of each that cannot be read."""
    path = collection if collection.is_file() else collection / name
    try:
        if not _is_lines(path):
            yield read_page(path, name, encoding)
            return
        for record in read_json_lines(path, name, "utf-8"):
            try:
                if record.error:
                    raise ValueError(record.error)
                yield _as_article(record.fields, record.place)
            except ValueError as error:
                yield f"{record.place}: {error}"
    except (OSError, ValueError) as error:
        yield str(error)


def _is_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def _as_article(line: Mapping[str, Any], place: str) -> dict[str, Any]:
    line = {key.casefold(): value for key, value in line.items()}
    text = next((line[key] for key in _TEXT_KEYS if line.get(key)), None)
    if text is None:
        raise ValueError(f'It has no "text", only the keys {list(line)[:20]}.')
    if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
        text = " ".join(map(str.strip, text))
    article = {
        "id": as_text(next((line[key] for key in _ID_KEYS if key in line), None)),
        "text": text,
        "title": as_text(line.get("title")),
        "source": as_text(line.get("source") or line.get("url")),
        "url": as_text(line.get("url")),
        "credibility": as_number(line.get("credibility")),
        "file": place,
    }
    return check_article({k: v for k, v in article.items() if v is not None}, "The article")
