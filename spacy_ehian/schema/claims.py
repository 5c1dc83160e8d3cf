"""Claims and articles, their size limits, and the checks that turn user input into them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Real
from reprlib import repr as short_repr
from typing import Any, NamedTuple
from unicodedata import normalize

from .documents import as_article, is_document

MAX_CLAIM_CHARS = 200_000
MAX_ARTICLE_CHARS = 2_000_000
MAX_ARTICLES = 1_000
MAX_TOTAL_CHARS = 20_000_000

INFO_KEYS = ("question", "url", "speaker")
STANCES = ("supports", "refutes")
PAGE_BREAK = "\f"

SURROGATE = re.compile("[\ud800-\udfff]")
# This matches a text that is only a URL or a file's path. A path may hold spaces only if it has
# a folder or at most four words, so that a sentence does not match.
_URL_OR_PATH = re.compile(
    r"(?:https?://|file://|www\.)\S+"
    r"|(?:\S*[/\\][^\n]*|\S+(?: \S+){0,3})\.(?:txt|md|html?|pdf|docx?|xls[xm]?)"
    # These endings allow no spaces, since a short sentence may well end in "package.json".
    r"|\S+\.(?:[ct]sv|json)",
    re.I,
)
_MAX_URL_OR_PATH_CHARS = 2000


class SheetRow(NamedTuple):
    """Where a spreadsheet's row starts in a text. Each further line is the next row."""

    start: int
    row: int | None
    sheet: str | None


@dataclass(frozen=True)
class Article:
    """An article as the model reads it. `index` is its position in the user's list."""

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
        """Give a character's `file`, `page`, `sheet` and `row`, where they are known."""
        origin: dict[str, Any] = {"file": self.file}
        if self.has_pages:
            origin["page"] = self.text.count(PAGE_BREAK, 0, offset) + 1
        if n_before := bisect_right(self.sheet_rows, offset, key=lambda run: run.start):
            start, row, origin["sheet"] = self.sheet_rows[n_before - 1]
            origin["row"] = row and row + self.text.count("\n", start, offset)
        return {key: value for key, value in origin.items() if value}


@dataclass(frozen=True)
class Claim:
    """A claim as the model reads it, with only the articles that can be evidence."""

    text: str
    articles: tuple[Article, ...]
    question: str = ""
    speaker: str = ""
    n_given: int = 0
    """How many articles the user gave, usable or not."""


def claim_key(text: str) -> str:
    """Give a key that ignores case, spacing and punctuation, for finding repeated claims."""
    return " ".join(re.findall(r"\w+", normalize("NFKC", text).casefold()))


def check_claim_text(text: object) -> str:
    return _check_text(text, "The claim", MAX_CLAIM_CHARS)


def check_articles(articles: object) -> list[dict[str, Any]]:
    """Turn what a user gave as articles into a list of plain dicts."""
    if isinstance(articles, str | Mapping) or is_document(articles):
        articles = [articles]
    if not isinstance(articles, Iterable) or isinstance(articles, bytes | Set):
        raise ValueError(
            f"The articles are {describe_value(articles)}. Give a list of strings, or of "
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
    """Check what a user gave as `claim_info`, and drop the keys whose value is None."""
    if not isinstance(info, Mapping) or not set(info) <= set(INFO_KEYS):
        raise ValueError(
            f"claim_info is {describe_value(info)}. Give a mapping with any of the keys "
            f"{', '.join(INFO_KEYS)}."
        )
    return {
        key: _check_text(value, f"The claim's {key}", MAX_CLAIM_CHARS)
        for key, value in info.items()
        if value is not None
    }


def check_credibility(value: object, owner: str) -> float:
    """Check a credibility. `owner` names its article or source in the error message."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(
            f"{owner} has the credibility {short_repr(value)}. Give a number from 0 "
            "to 1, or leave it out if it is unknown."
        )
    return float(value)


def check_article(article: object, name: str) -> dict[str, Any]:
    """Turn one article into a plain dict. `name` is what an error message calls it."""
    if isinstance(article, str):
        article = {"text": article}
    article = as_article(article)
    if not isinstance(article, Mapping):
        raise ValueError(
            f"{name} is {describe_value(article)}. Give a string, or a mapping such as "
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
    if len(text) <= _MAX_URL_OR_PATH_CHARS and _URL_OR_PATH.fullmatch(text.strip()):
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
        raise ValueError(f"{name} is {describe_value(text)}. Give a string.")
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


def describe_value(value: object) -> str:
    """Show a wrong value and its type briefly, for an error message."""
    if value is None:
        return "missing"
    return f"{short_repr(value)} ({type(value).__name__})"
