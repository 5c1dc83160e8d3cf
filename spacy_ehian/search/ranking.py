"""Choose a claim's articles from an index."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..schema.claims import MAX_ARTICLES, MAX_TOTAL_CHARS
from ..text.articles import usable_articles
from ..text.sentences import split_sentences
from .index import Index

# How many copies of an article, or of the claim's own page, can be passed over.
_SPARE = 50

LeavingOut = Callable[[Mapping[str, Any]], bool]


def find_articles(
    index: Index,
    claim: str,
    info: Mapping[str, str],
    n_articles: int,
    max_sentences: int,
    leaving_out: LeavingOut | None = None,
) -> list[dict[str, Any]]:
    """Give the best articles for the whole claim, then for each of its first sentences."""

    def is_usable(article: Mapping[str, Any]) -> bool:
        is_left_out = leaving_out is not None and leaving_out(article)
        return not is_left_out and bool(usable_articles([article], info.get("url"), {}))

    question = info.get("question", "")
    sentences = [claim[start:end] for start, end in split_sentences(claim, 1000)]
    searches = [(claim, n_articles)]
    if len(sentences) > 1:
        searches += [(sentence, 1) for sentence in sentences[:max_sentences]]
    chosen: dict[int, dict[str, Any]] = {}
    room = MAX_TOTAL_CHARS
    for text, n_wanted in searches:
        for number, article in _best(index, f"{question} {text}", is_usable, n_wanted):
            has_room = len(chosen) < MAX_ARTICLES and len(article["text"]) <= room
            if has_room and number not in chosen:
                chosen[number] = article
                room -= len(article["text"])
    return list(chosen.values())


def _best(
    index: Index, query: str, is_usable: Callable[[Mapping[str, Any]], bool], n_wanted: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the `n_wanted` best usable articles for a query, each with its number.

    Copies do not count towards that number. They are yielded, since one may be more credible.
    """
    scores = index.scores(query)
    cut = np.partition(scores, -(n := min(n_wanted + _SPARE, len(scores))))[-n]
    top = np.flatnonzero((scores >= cut) & (scores > 0))
    texts = set()
    for number in top[np.argsort(-scores[top], kind="stable")][:n].tolist():
        article = index.article(number)
        if is_usable(article):
            texts.add((article.get("title"), article["text"]))
            if len(texts) > n_wanted:
                return
            yield number, article
