"""Decide which of a claim's articles can be evidence, and how credible each is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..schema.claims import PAGE_BREAK, Article, SheetRow
from ..schema.sources import addresses_of, credibility_of, is_same_page, source_of
from .sentences import is_blank


def usable_articles(
    articles: Iterable[Mapping[str, Any]],
    claim_url: str | None,
    credibility_table: Mapping[str, float],
) -> tuple[Article, ...]:
    """Drop blank articles and the claim's own page, and keep the best of several copies."""
    copies = defaultdict(list)
    for index, given in enumerate(articles):
        text, file = given["text"], given.get("file")
        if is_blank(text) or (claim_url and _has_address(given, claim_url)):
            continue
        article = Article(
            index,
            text,
            given.get("title") or "",
            source_of(given, credibility_table),
            credibility_of(given, credibility_table),
            file if isinstance(file, str) else None,
            has_pages=given.get("pages") == text.count(PAGE_BREAK) + 1,
            sheet_rows=_sheet_rows(given.get("sheet_rows")),
        )
        copies[_content_hash(article)].append(article)
    return tuple(sorted(map(_best_copy, copies.values()), key=lambda article: article.index))


def _best_copy(copies: list[Article]) -> Article:
    best = max(copies, key=_copy_rank)
    return replace(best, copies=tuple(copy.index for copy in copies if copy is not best))


def _has_address(article: Mapping[str, Any], url: str) -> bool:
    return any(is_same_page(address, url) for address in addresses_of(article))


def _sheet_rows(given: Any) -> tuple[SheetRow, ...]:
    """Parse the `sheet_rows` that `read_page` gives, and ignore any other value of that key."""
    try:
        return tuple(
            SheetRow(int(run["start"]), run["row"] and int(run["row"]), run.get("sheet"))
            for run in given or ()
        )
    except TypeError, KeyError, ValueError:
        return ()


def _content_hash(article: Article) -> bytes:
    """Give a hash that copies of an article share, whatever their case and spacing."""
    # The title counts too, since "It opened in 1936." means different things under two titles.
    texts = (" ".join(text.casefold().split()) for text in (article.title, article.text))
    return hashlib.sha256("\n".join(texts).encode()).digest()


def _copy_rank(article: Article) -> tuple[float, str, str]:
    """Rank copies by credibility. Source and text break ties, so that order cannot matter."""
    return article.credibility, article.source or "", article.text
