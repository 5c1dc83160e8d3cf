"""The one claim record, which every claim file is read into."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .claims import (
    GOLD_KEYS,
    INFO_KEYS,
    check_articles,
    check_claim_text,
    check_gold,
    check_info,
)

RESULT_KEYS = ("veracity", "evidence", "questioned", "error")


@dataclass(frozen=True)
class Row:
    """A checked claim."""

    fields: Mapping[str, Any]
    """Its line or first row, as it was given."""
    claim: str
    articles: list[dict[str, Any]]
    info: dict[str, str]
    gold: dict[str, Any] | None
    place: str = field(compare=False)
    """Its file and line, for messages."""
    error: str | None = None
    """The place and the cause, if it cannot be verified."""
    id: Any = None
    other_rows: Sequence[Mapping[str, Any]] = ()
    files: Sequence[Path] = ()
    """The saved pages that are among its articles."""
    doc: Any = field(default=None, compare=False)
    """The Doc that it was read from, if any."""

    @property
    def has_own_articles(self) -> bool:
        """Whether `fields` holds its articles as a claim file would."""
        try:
            return check_articles(self.fields["articles"] or []) == self.articles
        except (KeyError, ValueError):
            return False

    @property
    def label(self) -> str:
        assert self.gold is not None
        return self.gold["label"]


def parse_row(fields: Mapping[str, Any], *, with_gold: bool, place: str = "") -> Row:
    """with_gold: Read `label` and the `gold_` keys; else they are keys like any other."""
    articles = check_articles([] if fields["articles"] is None else fields["articles"])
    claim, gold = check_claim_text(fields["claim"]), None
    if with_gold and fields.get("label") is not None:
        given = {key: fields.get(f"gold_{key}") for key in GOLD_KEYS}
        gold = check_gold({"label": fields["label"], **given})
        _check_places(gold, claim, articles)
    info = check_info({key: fields.get(key) for key in INFO_KEYS})
    return Row(fields, claim, articles, info, gold, place)


def renamed(names: Collection[str], added: Iterable[str]) -> dict[str, str]:
    """Give the new name of each input that has a result's: "input_" and its own."""
    moved = {}
    for name in (name for name in added if name in names):
        moved[name] = f"input_{name}"
        while moved[name] in names:
            moved[name] = f"input_{moved[name]}"
    return moved


def add_results(fields: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    moved = renamed(fields, results)
    return {**{moved.get(key, key): own for key, own in fields.items()}, **results}


def _check_places(gold: Mapping[str, Any], claim: str, articles: list[dict[str, Any]]) -> None:
    for name in ("questioned", "parts"):
        for index, span in enumerate(gold.get(name) or ()):
            if not span["start"] < span["end"] <= len(claim):
                raise ValueError(
                    f"Gold {name} {index} lies outside the claim. Count characters from 0."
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
