"""Read and write claim files: JSON Lines, one claim to a line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from .claims import (
    GOLD_KEYS,
    INFO_KEYS,
    check_articles,
    check_claim_text,
    check_gold,
    check_info,
)


@dataclass(frozen=True)
class Row:
    """A checked line of a claim file."""

    fields: Mapping[str, Any]
    """The line as it was given."""
    claim: str
    articles: list[dict[str, Any]]
    info: dict[str, str]
    gold: dict[str, Any] | None
    place: str = field(compare=False)
    """Its file and line, for messages."""

    @property
    def label(self) -> str:
        assert self.gold is not None
        return self.gold["label"]


def read_rows(path: Path, *, with_gold: bool) -> Iterator[Row]:
    """Stream a claim file. An error names the line."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            place = f"{path}, line {number}"
            try:
                if text := line.decode("utf-8-sig").strip():
                    yield parse_row(json.loads(text), with_gold=with_gold, place=place)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"{place}: {_explain(error)}") from None


def parse_row(fields: object, *, with_gold: bool, place: str = "") -> Row:
    """with_gold: Read `label` and the `gold_` keys; else they are keys like any other."""
    if not isinstance(fields, Mapping) or not {"claim", "articles"} <= fields.keys():
        found = f"the keys {list(fields)}" if isinstance(fields, Mapping) else "no object"
        raise ValueError(
            f'This line has {found}. Each line needs {{"claim": "...", "articles": [...]}}.'
        )
    articles = check_articles([] if fields["articles"] is None else fields["articles"])
    claim, gold = check_claim_text(fields["claim"]), None
    if with_gold and fields.get("label") is not None:
        given = {key: fields.get(f"gold_{key}") for key in GOLD_KEYS}
        gold = check_gold({"label": fields["label"], **given})
        _check_places(gold, claim, articles)
    info = check_info({key: fields.get(key) for key in INFO_KEYS})
    return Row(fields, claim, articles, info, gold, place)


def add_results(fields: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    """Add results to a line. An input of the same name moves to "input_" + its name."""
    output = dict(fields)
    for key, value in results.items():
        if key in output:
            spare = f"input_{key}"
            while spare in output:
                spare = f"input_{spare}"
            output[spare] = output.pop(key)
        output[key] = value
    return output


def write_lines(records: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    for record in records:
        # Half an emoji in a key that is only carried along goes out as its JSON escape.
        line = json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace")
        file.write(line + b"\n")


def _check_places(gold: Mapping[str, Any], claim: str, articles: list[dict[str, Any]]) -> None:
    for index, span in enumerate(gold["questioned"] or ()):
        if not span["start"] < span["end"] <= len(claim):
            raise ValueError(
                f"Gold questioned {index} lies outside the claim. Count characters from 0."
            )
    for index, span in enumerate(gold["evidence"] or ()):
        exists = span["article"] < len(articles)
        if not exists or not span["start"] < span["end"] <= len(
            articles[span["article"]]["text"]
        ):
            raise ValueError(
                f"Gold evidence {index} lies outside article {span['article']}. Count "
                "articles and characters from 0."
            )


def _explain(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "This is not UTF-8 text. Save the file as UTF-8."
    if isinstance(error, json.JSONDecodeError):
        return (
            f"This is not JSON ({error.msg}, at column {error.colno}). A claim file "
            "has one whole JSON object on each line."
        )
    if isinstance(error, RecursionError):
        return "This JSON is nested too deeply."
    return str(error)
