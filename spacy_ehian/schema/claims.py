"""The claim record, and the checks that user input passes to become one."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Integral, Real
from reprlib import repr as short_repr
from typing import Any, NamedTuple
from unicodedata import normalize

from .documents import as_article, is_document
from .labels import OUTCOMES, meaning_of

MAX_CLAIM_CHARS = 200_000
MAX_ARTICLE_CHARS = 2_000_000
MAX_ARTICLES = 1_000
MAX_TOTAL_CHARS = 20_000_000

INFO_KEYS = ("question", "url", "speaker")
GOLD_KEYS = ("evidence", "questioned", "is_statement", "parts")
STANCES = ("supports", "refutes")
PAGE_BREAK = "\f"

_QUESTIONED_EXAMPLE = {"start": 0, "end": 20}
_EVIDENCE_EXAMPLE = {"article": 0, **_QUESTIONED_EXAMPLE, "stance": "supports"}
SURROGATE = re.compile("[\ud800-\udfff]")
# A path with spaces is told from a sentence by its few words, or by its folder.
_ADDRESS = re.compile(
    r"(?:https?://|file://|www\.)\S+"
    r"|(?:\S*[/\\][^\n]*|\S+(?: \S+){0,3})\.(?:txt|md|html?|pdf|docx?|xls[xm]?)"
    # A short sentence of technical writing may well end in "package.json".
    r"|\S+\.(?:[ct]sv|json)",
    re.I,
)
_MAX_ADDRESS_CHARS = 2000


class SheetRow(NamedTuple):
    """Where a spreadsheet's row starts in a text. Each further line is the next row."""

    start: int
    row: int | None
    sheet: str | None


@dataclass(frozen=True)
class Article:
    index: int
    text: str
    title: str
    source: str | None
    credibility: float
    file: str | None = None
    has_pages: bool = False
    copies: tuple[int, ...] = ()
    """The indexes of the other articles that have the same text."""
    sheet_rows: tuple[SheetRow, ...] = ()

    def origin(self, offset: int) -> dict[str, Any]:
        """Give the `file`, `page`, `sheet` and `row` of a character, as far as it has them."""
        found: dict[str, Any] = {"file": self.file}
        if self.has_pages:
            found["page"] = self.text.count(PAGE_BREAK, 0, offset) + 1
        if n_before := bisect_right(self.sheet_rows, offset, key=lambda run: run.start):
            start, row, found["sheet"] = self.sheet_rows[n_before - 1]
            found["row"] = row and row + self.text.count("\n", start, offset)
        return {key: value for key, value in found.items() if value}


@dataclass(frozen=True)
class Claim:
    text: str
    articles: tuple[Article, ...]
    question: str = ""
    speaker: str = ""
    n_given: int = 0
    """How many articles the user gave, usable or not."""


def claim_key(text: str) -> str:
    """The same for two typings of one claim."""
    return " ".join(re.findall(r"\w+", normalize("NFKC", text).casefold()))


def check_claim_text(text: object) -> str:
    return _check_text(text, "The claim", MAX_CLAIM_CHARS)


def check_articles(articles: object) -> list[dict[str, Any]]:
    """Turn what a user gave as articles into a list of plain dicts."""
    if isinstance(articles, str | Mapping) or is_document(articles):
        articles = [articles]
    if not isinstance(articles, Iterable) or isinstance(articles, bytes | Set):
        raise ValueError(
            f"The articles are {_describe(articles)}. Give a list of strings, or of "
            'mappings such as {"text": "..."}.'
        )
    checked = []
    n_chars = 0
    # Messages count articles from 1, as citations and the report do.
    for index, article in enumerate(articles, 1):
        if index > MAX_ARTICLES:
            raise ValueError(
                f"Article {index} is past the limit of {MAX_ARTICLES:,} articles a "
                "claim. Keep the most relevant ones."
            )
        checked.append(check_article(article, f"Article {index}"))
        n_chars += len(checked[-1]["text"])
        if n_chars > MAX_TOTAL_CHARS:
            raise ValueError(
                f"Article {index} takes the articles past the limit of "
                f"{MAX_TOTAL_CHARS:,} characters a claim. Keep the most relevant ones."
            )
    return checked


def check_info(info: object) -> dict[str, str]:
    if not isinstance(info, Mapping) or not set(info) <= set(INFO_KEYS):
        raise ValueError(
            f"claim_info is {_describe(info)}. Give a mapping with any of the keys "
            f"{', '.join(INFO_KEYS)}."
        )
    return {
        key: _check_text(value, f"The claim's {key}", MAX_CLAIM_CHARS)
        for key, value in info.items()
        if value is not None
    }


def check_gold(gold: object) -> dict[str, Any]:
    """Check a gold label and what goes with it, each None where it is not known."""
    if not isinstance(gold, Mapping) or not set(gold) <= {"label", *GOLD_KEYS}:
        raise ValueError(
            f"claim_gold is {_describe(gold)}. Give a mapping such as "
            f'{{"label": "supported"}}, with any of {", ".join(GOLD_KEYS)}.'
        )
    label, is_statement = gold.get("label"), gold.get("is_statement")
    if isinstance(label, bool | Integral):
        label = str(label).lower()
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f'The label is {_describe(label)}. Give a name such as "supported".')
    if not isinstance(is_statement, bool | None):
        raise ValueError(f"Gold is_statement is {_describe(is_statement)}. Give true or false.")
    return {
        "label": label.strip(),
        "evidence": _check_gold_spans(gold, "evidence", _EVIDENCE_EXAMPLE),
        "questioned": _check_gold_spans(gold, "questioned", _QUESTIONED_EXAMPLE),
        "is_statement": is_statement,
        **({} if gold.get("parts") is None else {"parts": _check_gold_parts(gold)}),
    }


def check_credibility(value: object, owner: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(
            f"{owner} has the credibility {short_repr(value)}. Give a number from 0 "
            "to 1, or leave it out if it is unknown."
        )
    return float(value)


def check_article(article: object, name: str) -> dict[str, Any]:
    if isinstance(article, str):
        article = {"text": article}
    article = as_article(article)
    if not isinstance(article, Mapping):
        raise ValueError(
            f"{name} is {_describe(article)}. Give a string, or a mapping such as "
            '{"text": "..."}.'
        )
    if "text" not in article:
        raise ValueError(
            f'{name} has no "text", only the keys {short_repr(list(article))}. Put '
            'its words under "text".'
        )
    checked = dict(article)
    for key in ("text", "title", "source"):
        if key == "text" or checked.get(key) is not None:
            checked[key] = _check_text(checked[key], f"{name}'s {key}", MAX_ARTICLE_CHARS)
    text = checked["text"]
    if len(text) <= _MAX_ADDRESS_CHARS and _ADDRESS.fullmatch(text.strip()):
        raise ValueError(
            f"{name} is only a path or a web address: {text.strip()[:100]}. Give the page's "
            'text; or save the page, and name it in a "file" column or read it with '
            "spacy_ehian.read_page. No page is fetched."
        )
    if checked.get("credibility") is not None:
        checked["credibility"] = check_credibility(checked["credibility"], name)
    return checked


def _check_text(text: object, name: str, limit: int) -> str:
    if not isinstance(text, str):
        raise ValueError(f"{name} is {_describe(text)}. Give a string.")
    if len(text) > limit:
        raise ValueError(
            f"{name} has {len(text):,} characters, past the limit of {limit:,}. "
            "Split it into shorter ones."
        )
    if not text.isascii() and (match := SURROGATE.search(text)):
        raise ValueError(
            f"{name} holds half of a character ({match.group()!a}) at position "
            f"{match.start()}, as when an emoji is cut in two. Remove it."
        )
    return str(text)


def _check_gold_spans(
    gold: Mapping[str, Any], name: str, example: Mapping[str, object]
) -> list[dict[str, Any]] | None:
    if (spans := gold.get(name)) is None:
        return None
    checked = []
    for index, span in enumerate(spans if isinstance(spans, list | tuple) else [spans]):
        own = {key: span.get(key) for key in example} if isinstance(span, Mapping) else {}
        places = [own.get(key) for key in example if key != "stance"]
        if own.get("stance") not in (*STANCES, None) or not all(
            isinstance(place, int) and place >= 0 for place in places
        ):
            raise ValueError(
                f"Gold {name} {index} is {_describe(span)}. Give a mapping such as "
                f"{json.dumps(example)}."
            )
        part, is_partial = span.get("part"), span.get("is_partial")
        own |= {"part": part} if isinstance(part, int) else {}
        checked.append(own | {"is_partial": True} if is_partial else own)
    return checked


def _check_gold_parts(gold: Mapping[str, Any]) -> list[dict[str, Any]]:
    spans = _check_gold_spans(gold, "parts", _QUESTIONED_EXAMPLE) or []
    given = gold["parts"] if isinstance(gold["parts"], list | tuple) else [gold["parts"]]
    known = {meaning_of(outcome): outcome for outcome in OUTCOMES}
    for index, (span, part) in enumerate(zip(spans, given, strict=True)):
        label = part.get("label")
        names = label if isinstance(label, list | tuple) else [label]
        span["label"] = [known.get(meaning_of(str(name))) for name in names]
        if not names or None in span["label"]:
            raise ValueError(
                f"Gold part {index} has the label {_describe(label)}. Give one of "
                f"{', '.join(OUTCOMES)}, or a list of those that it may be."
            )
    return spans


def _describe(value: object) -> str:
    if value is None:
        return "missing"
    return f"{short_repr(value)} ({type(value).__name__})"
