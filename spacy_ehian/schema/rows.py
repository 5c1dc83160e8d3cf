"""The checked claim record, `Row`, which every claim file is read into."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .claims import INFO_KEYS, check_articles, check_claim_text, check_info
from .gold import GOLD_KEYS, check_gold, check_gold_offsets

RESULT_KEYS = ("veracity", "evidence", "questioned", "error")


@dataclass(frozen=True)
class Row:
    """A checked claim."""

    fields: Mapping[str, Any]
    """Its JSON line or its first table row, as the user gave it."""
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
        """Whether `fields["articles"]` already holds exactly this row's articles."""
        try:
            return check_articles(self.fields["articles"] or []) == self.articles
        except KeyError, ValueError:
            return False

    @property
    def label(self) -> str:
        assert self.gold is not None
        return self.gold["label"]


def parse_row(fields: Mapping[str, Any], *, with_gold: bool, place: str = "") -> Row:
    """Check the fields of a claim record, and make a `Row` of them.

    with_gold: Whether to read `label` and the `gold_` keys. If not, they are left unchecked.
    """
    articles = check_articles([] if fields["articles"] is None else fields["articles"])
    claim, gold = check_claim_text(fields["claim"]), None
    if with_gold and fields.get("label") is not None:
        given = {key: fields.get(f"gold_{key}") for key in GOLD_KEYS}
        gold = check_gold({"label": fields["label"], **given})
        check_gold_offsets(gold, claim, articles)
    info = check_info({key: fields.get(key) for key in INFO_KEYS})
    return Row(fields, claim, articles, info, gold, place)


def renamed(names: Collection[str], added: Iterable[str]) -> dict[str, str]:
    """Give a new name to each input column that clashes with an added one.

    The new name is the old one with "input_" before it, repeated until the name is free.
    """
    moved = {}
    for name in (name for name in added if name in names):
        moved[name] = f"input_{name}"
        while moved[name] in names:
            moved[name] = f"input_{moved[name]}"
    return moved


def add_results(fields: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    """Add results to a row's fields, renaming any field that has a result's name."""
    moved = renamed(fields, results)
    return {**{moved.get(key, key): value for key, value in fields.items()}, **results}
