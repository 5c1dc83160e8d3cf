"""Turn the cells of a row into the values of a claim record."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any
from unicodedata import normalize

from ..pages.json_files import parse_json
from .columns import Columns
from .json_files import transposed

_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
# This matches a list as Python prints it, or an array as NumPy does, with no commas.
_PRINTED_LIST = re.compile(rf"\[(?:\s*+{_QUOTED}\s*+,?)*+\s*+\]")
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")
_UNKNOWN = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "?"})
_TEXT_KEYS = ("content", "contents", "page_content", "passage", "snippet")


def is_empty(cell: object) -> bool:
    # NaN, the one value that differs from itself, is pandas' empty cell.
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def as_text(cell: Any) -> Any:
    """Turn a number or a date back into text. Lists and bytes are left for later checks."""
    if is_empty(cell):
        return None
    return cell if isinstance(cell, str | list | Mapping | bytes) else str(cell)


def as_number(cell: Any) -> Any:
    if is_empty(cell) or (isinstance(cell, str) and cell.strip().casefold() in _UNKNOWN):
        return None
    if match := _NUMBER.fullmatch(normalize("NFKC", str(cell)).strip()):
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    return cell


def unpack(cell: Any) -> Any:
    """Give a list for a cell that holds one, in any of the ways that tables store them."""
    if isinstance(cell, Mapping) and "text" in cell and (rows := transposed(cell)) is not None:
        return rows
    if isinstance(cell, str) and (text := cell.strip()).startswith("[") and text.endswith("]"):
        try:
            items = parse_json(text)
            return (
                items if all(isinstance(item, str | dict | float) for item in items) else cell
            )
        except ValueError:
            if _PRINTED_LIST.fullmatch(text):
                return _printed_items(text) or cell
    return cell


def articles_of(fields: Mapping[str, Any], columns: Columns) -> Iterator[dict[str, Any]]:
    """Yield a row's articles. One that is still to be read has a "file" and no "text"."""
    for names in columns.of_articles:
        kind = "article" if "article" in names else "file"
        cell = unpack(fields[names[kind]])
        items = cell if isinstance(cell, list) else [cell]
        details = {
            role: _for_each(fields[name], len(items), name)
            for role, name in names.items()
            if role != kind
        }
        for index, item in enumerate(items):
            parsed = {
                role: (as_number if role == "credibility" else _stripped)(values[index])
                for role, values in details.items()
            }
            given = {role: value for role, value in parsed.items() if value is not None}
            if isinstance(item, Mapping):
                yield {**given, **_with_text(item)}
            elif not is_empty(item):
                yield {"text" if kind == "article" else "file": as_text(item), **given}


def _printed_items(text: str) -> list[str] | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return [ast.literal_eval(item) for item in re.findall(_QUOTED, text)]
        except SyntaxError, ValueError:
            return None


def _stripped(cell: Any) -> Any:
    return cell.strip() or None if isinstance(cell, str) else as_text(cell)


def _for_each(cell: Any, n_articles: int, name: str) -> list[Any]:
    """Give a cell's value for each article: the items of its list, or else itself repeated."""
    if not isinstance(cell := unpack(cell), list):
        return [cell] * n_articles
    if len(cell) != n_articles:
        raise ValueError(
            f"The column {name!r} has {len(cell)} values for {n_articles} articles. Give one "
            "for each."
        )
    return cell


def _with_text(article: Mapping[str, Any]) -> dict[str, Any]:
    key = next((key for key in _TEXT_KEYS if key in article), None)
    return dict(article) if "text" in article or not key else {**article, "text": article[key]}


def with_number(article: Any) -> Any:
    """Read a credibility that was written as text."""
    if isinstance(article, Mapping) and isinstance(article.get("credibility"), str):
        return {**article, "credibility": as_number(article["credibility"])}
    return article
