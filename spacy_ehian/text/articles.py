"""Decide which of a claim's articles can be evidence, and how credible each is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..schema.claims import PAGE_BREAK, Article
from ..schema.sources import credibility_of, split_address
from .sentences import is_blank


def usable_articles(
    articles: Iterable[Mapping[str, Any]],
    claim_url: str | None,
    credibility_table: Mapping[str, float],
) -> tuple[Article, ...]:
    """Drop blank articles and the claim's own page; count copies once, at their best."""
    own_page = split_address(claim_url) if claim_url else None
    copies = defaultdict(list)
    for index, given in enumerate(articles):
        text, file = given["text"], given.get("file")
        if is_blank(text) or (own_page and _is_page(given, own_page)):
            continue
        article = Article(
            index,
            text,
            given.get("title") or "",
            given.get("source"),
            credibility_of(given, credibility_table),
            file if isinstance(file, str) else None,
            has_pages=given.get("pages") == text.count(PAGE_BREAK) + 1,
        )
        copies[_identity(article)].append(article)
    return tuple(sorted(map(_best_copy, copies.values()), key=lambda article: article.index))


def _best_copy(copies: list[Article]) -> Article:
    best = max(copies, key=_standing)
    return replace(best, copies=tuple(each.index for each in copies if each is not best))


def _is_page(article: Mapping[str, Any], page: tuple[str, str]) -> bool:
    addresses = (article.get(key) for key in ("source", "url"))
    return any(split_address(a) == page for a in addresses if a and isinstance(a, str))


def _identity(article: Article) -> bytes:
    # The title is part of it: "It opened in 1936." means what its title says.
    texts = (" ".join(text.casefold().split()) for text in (article.title, article.text))
    return hashlib.sha256("\n".join(texts).encode()).digest()


def _standing(article: Article) -> tuple[float, str, str]:
    """Rank copies by more than credibility, so that their order cannot matter."""
    return article.credibility, article.source or "", article.text
