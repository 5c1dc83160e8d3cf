"""The sentences of a claim's articles, and which of them hold each term of the claim."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ..schema.claims import MAX_ARTICLE_CHARS, Article
from .excerpts import Excerpt
from .pieces import MAX_CONTEXT_CHARS
from .segments import Segment, split_segments
from .terms import find_terms

Positions = NDArray[np.intp]

_MIN_CACHED_SIZE = 500


class SplitArticle(NamedTuple):
    segments: list[Segment]
    postings: dict[str, list[int]]
    """By term, the segments that hold it."""
    n_chars: int


def _split(text: str, max_chars: int) -> SplitArticle:
    segments: list[Segment] = []
    postings = defaultdict(list)
    seen, previous = set(), ""
    for segment in split_segments(text, max_chars):
        sentence = segment.rewritten.text if segment.rewritten else text[slice(*segment[:2])]
        # A repeat says something new only after a different sentence.
        if (previous, sentence) not in seen:
            seen.add((previous, sentence))
            for term in find_terms(f"{segment.context} {sentence}"):
                postings[term].append(len(segments))
            segments.append(segment)
        previous = sentence
    return SplitArticle(segments, postings, len(text))


class ArticleCache:
    """The articles that were split most recently, since many claims may share one."""

    def __init__(self) -> None:
        kept: LRUCache = LRUCache(
            MAX_ARTICLE_CHARS, lambda split: max(split.n_chars, _MIN_CACHED_SIZE)
        )
        self.split = cached(kept)(_split)

    def __reduce__(self) -> tuple[type[ArticleCache], tuple[()]]:
        return ArticleCache, ()


class SentenceIndex:
    """Numbers the sentences of all articles, in an order that depends on their text alone."""

    def __init__(
        self, articles: Sequence[Article], terms: set[str], max_chars: int, cache: ArticleCache
    ) -> None:
        self.articles = sorted(articles, key=lambda article: (article.title, article.text))
        self.segments: list[Segment] = []
        postings, titles, sizes = defaultdict(list), defaultdict(list), []
        for number, article in enumerate(self.articles):
            split = cache.split(article.text, max_chars)
            for term in terms & split.postings.keys():
                postings[term].append(np.add(split.postings[term], len(self.segments)))
            for term in terms & find_terms(article.title[:MAX_CONTEXT_CHARS]):
                titles[term].append(number)
            self.segments += split.segments
            sizes.append(len(split.segments))
        self._postings = {term: np.concatenate(found) for term, found in postings.items()}
        self._titles = dict(titles)
        self.sizes = np.array(sizes, np.intp)
        self.starts = self.sizes.cumsum() - self.sizes
        self.owners = np.arange(len(sizes)).repeat(self.sizes)
        """For each sentence, its article's number."""
        self._read: dict[int, Excerpt] = {}

    def __len__(self) -> int:
        return len(self.segments)

    def read(self, position: int) -> Excerpt:
        if position not in self._read:
            article = self.articles[self.owners[position]]
            self._read[position] = self.segments[position].read(article.text)
        return self._read[position]

    def holders(self, term: str) -> Positions:
        return self._postings.get(term, self.owners[:0])

    def titled(self, term: str) -> list[int]:
        """Give the numbers of the articles whose titles hold the term."""
        return self._titles.get(term, [])

    def rarity(self, term: str) -> float:
        return rarity(len(self.holders(term)), len(self))


def rarity(n_holding: int, n_all: int) -> float:
    """The inverse document frequency of BM25."""
    return math.log(1 + (n_all - n_holding + 0.5) / (n_holding + 0.5))
