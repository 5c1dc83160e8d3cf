"""Recover PolitiFact's six ratings, which the benchmark's folds reduce to two."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .records import Record, load_table

THREE_CLASSES = {
    "true": "true",
    "mostly-true": "mixed",
    "half-true": "mixed",
    "mostly-false": "mixed",
    "false": "false",
    "pants-on-fire": "false",
}
_SPELLINGS = {"barely-true": "mostly-false", "pants-fire": "pants-on-fire"}
_MIN_OVERLAP = 0.8


class _Ruling(NamedTuple):
    id: str | None
    speaker: str
    words: set[str]
    rating: str


def recover_ratings(records: Iterable[Record], liar: Path) -> dict[str, str]:
    """Match claims to LIAR by id, else to it or politifact.csv by speaker and words."""
    tables = [_by_speaker(_liar(liar)), _by_speaker(_scraped(liar / "politifact.csv"))]
    by_id = {ruling.id: ruling.rating for rulings in tables[0].values() for ruling in rulings}
    ratings = {}
    for record in records:
        speaker, words = _key(record["speaker"]), _words(record["claim"])
        matches = (_closest(words, table.get(speaker, ())) for table in tables)
        if rating := by_id.get(record["id"]) or next(filter(None, matches), None):
            ratings[record["id"]] = rating
    return ratings


def _closest(words: set[str], rulings: Iterable[_Ruling]) -> str | None:
    close = [r for r in rulings if len(words & r.words) >= _MIN_OVERLAP * len(words)]
    best = max(close, key=lambda r: (len(words & r.words), -len(r.words)), default=None)
    return best.rating if best else None


def _liar(folder: Path) -> Iterator[_Ruling]:
    for part in ("train", "valid", "test"):
        with (folder / f"{part}.tsv").open(encoding="utf8", newline="") as file:
            for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                yield _Ruling(row[0], _key(row[4]), _words(row[2]), _rating(row[1]))


def _scraped(path: Path) -> Iterator[_Ruling]:
    for row in load_table("csv", path, keep_default_na=False):
        yield _Ruling(None, _key(row["Source"]), _words(row["Text"]), _rating(row["Label"]))


def _by_speaker(rulings: Iterable[_Ruling]) -> dict[str, list[_Ruling]]:
    table = defaultdict(list)
    # Any other rating is about a change of position, not about truth.
    for ruling in (ruling for ruling in rulings if ruling.rating in THREE_CLASSES):
        table[ruling.speaker].append(ruling)
    return table


def _rating(label: str) -> str:
    name = "-".join(re.findall("[a-z]+", label.lower()))
    return _SPELLINGS.get(name, name)


def _key(speaker: str) -> str:
    # The folds have lost accented letters.
    return re.sub("[^a-z0-9]", "", speaker.lower())


def _words(text: str) -> set[str]:
    """Give the words both joined and split at punctuation, since the folds do either."""
    text = text.lower()
    return {*re.sub(r"[^\w\s]", "", text).split(), *re.findall(r"\w+", text)}
