"""Cut claims and articles into the pieces that the report marks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..schema.sources import credibility_of

# A longer article is shown only this far around its evidence.
_WHOLE_CHARS, _CONTEXT_CHARS = 1200, 250
_MAX_NAME_CHARS = 300
_LINK = re.compile(r"https?://[^\s<>\"]+", re.I)

Spans = Sequence[Mapping[str, Any]]
Table = Mapping[str, float] | None
"""Credibility by source. None if the table that was used is not known."""


class Piece(NamedTuple):
    text: str
    kind: str | None = None
    """None for plain text, or "gap" where text is left out."""
    note: str = ""


def mark_claim(claim: str, questioned: Spans) -> list[Piece]:
    marks = [(span["start"], span["end"], span["kind"], "") for span in questioned]
    return list(_pieces(claim, 0, len(claim), marks))


def describe_articles(articles: Spans, evidence: Spans, table: Table) -> list[dict[str, Any]]:
    """Those with the strongest evidence come first."""
    hits = defaultdict(list)
    for hit in evidence:
        hits[hit["article"]].append(hit)
    order = dict.fromkeys([*hits, *range(len(articles))])
    return [_describe(articles[index], index, hits[index], table) for index in order]


def _describe(
    article: Mapping[str, Any], index: int, hits: Spans, table: Table
) -> dict[str, Any]:
    source, file = article.get("source") or "", article.get("file")
    file = file if isinstance(file, str) else ""
    known = article.get("credibility") if table is None else credibility_of(article, table)
    return {
        "name": (source or file or f"Article {index + 1}")[:_MAX_NAME_CHARS],
        "link": source if _LINK.fullmatch(source) else None,
        "file": file[:_MAX_NAME_CHARS] if source else "",
        "title": (article.get("title") or "")[:_MAX_NAME_CHARS],
        "credibility": hits[0]["credibility"] if hits else known,
        "is_cited": bool(hits),
        "pieces": list(_excerpts(article["text"], hits)),
    }


def _excerpts(text: str, hits: Spans) -> Iterator[Piece]:
    marks = [
        (hit["start"], hit["end"], hit["stance"] or "evidence", _page(hit)) for hit in hits
    ]
    reach = len(text) if marks and len(text) <= _WHOLE_CHARS else _CONTEXT_CHARS
    windows: list[list[int]] = []
    for start, end, *_ in sorted(marks) or [(0, 0, "", "")]:
        start, end = _widen(text, start, end, reach)
        if windows and start <= windows[-1][1]:
            windows[-1][1] = max(end, windows[-1][1])
        else:
            windows.append([start, end])
    for start, end in windows:
        if start:
            yield Piece("", "gap")
        yield from _pieces(text, start, end, marks)
    if windows[-1][1] < len(text):
        yield Piece("", "gap")


def _page(hit: Mapping[str, Any]) -> str:
    return f"page {hit['page']}" if hit.get("page") else ""


def _widen(text: str, start: int, end: int, reach: int) -> tuple[int, int]:
    """Stop between words."""
    before, after = start - reach, end + reach
    return (
        0 if before <= 0 else text.find(" ", before, start) + 1 or start,
        len(text) if after >= len(text) else max(text.rfind(" ", end, after), end or after),
    )


def _pieces(
    text: str, start: int, end: int, marks: Sequence[tuple[int, int, str, str]]
) -> Iterator[Piece]:
    """A sentence may support one part of a claim and refute another: it then has both."""
    inside = [mark for mark in marks if start <= mark[0] and mark[1] <= end]
    cuts = sorted({start, end, *(place for mark in inside for place in mark[:2])})
    covering = defaultdict(list)
    places = {cut: number for number, cut in enumerate(cuts)}
    for mark in inside:
        for cut in cuts[places[mark[0]] : places[mark[1]]]:
            covering[cut].append(mark)
    for left, right in pairwise(cuts):
        kinds = " ".join(sorted({kind for _, _, kind, _ in covering[left]}))
        yield Piece(text[left:right], kinds or None, covering[left][0][3] if kinds else "")
