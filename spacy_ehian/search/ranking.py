"""Choose a claim's articles from an index."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..schema.claims import MAX_TOTAL_CHARS
from ..text.articles import usable_articles
from ..text.sentences import split_sentences
from .index import Index

# How many copies of an article, or of the claim's own page, can be passed over.
_SPARE = 50
_MAX_SENTENCES = 20


def find_articles(
    index: Index, claim: str, question: str, url: str | None, n_articles: int
) -> list[dict[str, Any]]:
    """Give the best for the whole claim, then the best for each of its sentences."""
    sentences = [claim[start:end] for start, end in split_sentences(claim, 1000)]
    searches = [(claim, n_articles)]
    if len(sentences) > 1:
        searches += [(sentence, 1) for sentence in sentences[:_MAX_SENTENCES]]
    found: dict[int, dict[str, Any]] = {}
    room = MAX_TOTAL_CHARS
    for text, n_wanted in searches:
        for number, article in _best(index, f"{question} {text}", url, n_wanted):
            if number not in found and len(article["text"]) <= room:
                found[number] = article
                room -= len(article["text"])
    return list(found.values())


def _best(
    index: Index, query: str, url: str | None, n_wanted: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Copies come too, since the most credible will count, but take no place of their own."""
    scores = index.scores(query)
    cut = np.partition(scores, -(n := min(n_wanted + _SPARE, len(scores))))[-n]
    top = np.flatnonzero((scores >= cut) & (scores > 0))
    texts = set()
    for number in top[np.argsort(-scores[top], kind="stable")][:n].tolist():
        article = index.article(number)
        if usable_articles([article], url, {}):
            texts.add((article.get("title"), article["text"]))
            if len(texts) > n_wanted:
                return
            yield number, article
