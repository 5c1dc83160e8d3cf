"""Read and write claim files in JSON Lines and JSON."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..pages.json_files import DECODER, not_json, parse_json
from ..pages.text_files import read_lines
from .columns import names_claim
from .records import ReadOptions, Record, Source

MAX_JSON_BYTES = 64_000_000


def open_lines(path: Path, name: str, options: ReadOptions) -> Source:
    first = next(filter(None, map(str.strip, read_lines(path, name, options.encoding))), "")
    return (open_json if first.startswith("[") else _as_lines)(path, name, options)


def open_json(path: Path, name: str, options: ReadOptions) -> Source:
    """Read a list of claims, or one claim. Many .json files are really JSON Lines."""
    head = list(islice(read_json_lines(path, name, options.encoding), 20))
    # In a list with an item on each line, all but the last end in a comma.
    if len(head) != 1 and 2 * sum(record.error is None for record in head) >= len(head):
        return _as_lines(path, name, options)
    if path.stat().st_size > MAX_JSON_BYTES:
        raise ValueError(
            f"{name} is past the limit of {MAX_JSON_BYTES:,} bytes for JSON, which is read "
            "whole. Save it as JSON Lines, which has no limit."
        )
    text = "".join(read_lines(path, name, options.encoding))
    try:
        items = _items(parse_json(text), options)
    except json.JSONDecodeError as error:
        raise ValueError(f"{name}, line {error.lineno}: {not_json(error)}") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if len(head) == 1 and items == [head[0].fields]:
        return _as_lines(path, name, options)
    return Source(
        lambda: (_record(item, f"{name}, item {n}") for n, item in enumerate(items, 1))
    )


def read_json_lines(path: Path, name: str, encoding: str) -> Iterator[Record]:
    for number, line in enumerate(read_lines(path, name, encoding), 1):
        if line := line.strip():
            place = f"{name}, line {number}"
            try:
                yield _record(parse_json(line), place)
            except json.JSONDecodeError as error:
                advice = "JSON Lines has one whole object on each line."
                yield Record({"input_line": line}, place, f"{not_json(error)} {advice}")
            except ValueError as error:
                yield Record({"input_line": line}, place, str(error))


def transposed(columns: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """Turn a mapping of equally long columns into rows, or give None if it is not one."""
    lists = columns.values()
    if not all(isinstance(cells, list) for cells in lists) or len({*map(len, lists)}) != 1:
        return None
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def to_json(value: object) -> str:
    """Give a value as strict JSON, even if it holds dates, bytes or NaN, as tables may."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_plain)
    except ValueError:
        return to_json(DECODER.decode(json.dumps(value, default=_as_plain)))


def encode_json(value: object) -> bytes:
    # Half an emoji in a key that is only carried along goes out as its JSON escape.
    return to_json(value).encode(errors="backslashreplace")


def write_lines(lines: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    for line in lines:
        file.write(encode_json(line) + b"\n")
        file.flush()


def write_list(lines: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, line in enumerate(lines):
        file.write((b",\n" if number else b"\n") + encode_json(line))
    file.write(b"\n]\n")


def _as_lines(path: Path, name: str, options: ReadOptions) -> Source:
    return Source(partial(read_json_lines, path, name, options.encoding))


def _as_plain(value: object) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _items(document: Any, options: ReadOptions) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    if not any(names_claim(key, options.columns) for key in document):
        return lists[0] if len(lists) == 1 else [document]
    return transposed(document) or [document]


def _record(value: object, place: str) -> Record:
    if isinstance(value, dict):
        return Record(value, place)
    error = 'This is no object. Give one such as {"claim": "...", "articles": [...]}.'
    return Record({"input_line": to_json(value)}, place, error)
