"""Parse JSON within limits, and read a JSON file as an article."""

import json
import re
from pathlib import Path
from typing import Any

from ..text.fields import find_fields
from .blocks import ITEM, Page, Paragraph, Row, check_length, write_text
from .guards import check_not_claims
from .inline import Run
from .tables import arrange_table
from .text_files import read_page_text

MAX_DEPTH = 50
# Each list or object takes twenty times as much memory as it does space in the file.
MAX_CONTAINERS = 5_000_000
_TOO_DEEP = f"This JSON is nested too deeply: the limit is {MAX_DEPTH} levels."
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.S)
# pandas writes NaN for an empty cell. A line break typed within a string is kept.
DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def read_json(path: Path, encoding: str) -> Page:
    """Keep records as JSON, since the model reads each value there with its path."""
    text = read_page_text(path, encoding).strip()
    check_length(len(text))
    value = _parse_file(text)
    items = value if isinstance(value, list) else [value]
    lists = (
        [child for child in value.values() if isinstance(child, list)]
        if isinstance(value, dict)
        else []
    )
    for records in (items, *lists):
        check_not_claims([record for record in records[:100] if isinstance(record, dict)])
    text = _STRING.sub(_as_displayed, text)
    if any(isinstance(item, dict) for item in items) or find_fields(text, 0, len(text)):
        return {"text": text}
    if all(isinstance(item, list) for item in items):
        rows = [Row([[_as_run(cell)] for cell in item]) for item in items]
        return {"text": write_text(arrange_table(rows))}
    return {"text": write_text(Paragraph([_as_run(item)], ITEM) for item in items)}


def parse_json(text: str) -> Any:
    n_containers = text.count("[") + text.count("{")
    if n_containers > MAX_CONTAINERS:
        raise ValueError(f"This JSON is past the limit of {MAX_CONTAINERS:,} brackets.")
    try:
        value = DECODER.decode(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value] if n_containers > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        if not (level := [child for parent in level for child in _children(parent)]):
            return value
    raise ValueError(_TOO_DEEP)


def not_json(error: json.JSONDecodeError) -> str:
    return f"This is not JSON ({error.msg}, at column {error.colno})."


def _children(value: Any) -> list[object]:
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [child for child in value if isinstance(child, dict | list)]
        if isinstance(value, list)
        else []
    )


def _parse_file(text: str) -> Any:
    """Parse a file's text as JSON, or as JSON Lines, which many .json files really are."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    is_lines = len(lines) > 1 and all(line[0] + line[-1] == "{}" for line in lines)
    try:
        return parse_json(f"[{','.join(lines)}]" if is_lines else text or "[]")
    except json.JSONDecodeError as error:
        place = "" if is_lines else f"Line {error.lineno}: "
        raise ValueError(f"{place}{not_json(error)}") from None


def _as_displayed(literal: re.Match[str]) -> str:
    """Undo the escapes of accents and line breaks, which would hide words from a search."""
    return json.dumps(" ".join(DECODER.decode(literal[0]).split()), ensure_ascii=False)


def _as_run(value: Any) -> Run:
    if isinstance(value, str | None):
        return Run(value or "")
    return Run(json.dumps(value, ensure_ascii=False))
