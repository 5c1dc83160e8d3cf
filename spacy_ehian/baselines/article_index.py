"""Rank an article's sentences by the words that they share with a claim."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..schema.claims import Article
from ..text.pieces import MAX_CONTEXT_CHARS
from ..text.sentence_index import rarity
from ..text.sentences import Span, split_sentences
from .prefixes import find_terms

# No passage has room for more sentences than this, so no more are considered.
_MAX_CANDIDATES = 64
# The sentences before and after a good one get these shares of its score.
_NEIGHBOUR_SHARES = ((-1, 0.5), (1, 0.25))


class _Split(NamedTuple):
    spans: list[Span]
    postings: dict[str, list[int]]
    """For each term, the positions of the sentences that hold it."""


def _split(text: str, max_chars: int) -> _Split:
    spans: list[Span] = []
    postings = defaultdict(list)
    seen, previous = set(), ""
    for span in split_sentences(text, max_chars):
        sentence = text[span.start : span.end]
        # A repeated sentence is kept only if it follows a different sentence this time.
        if (previous, sentence) not in seen:
            seen.add((previous, sentence))
            for term in find_terms(sentence):
                postings[term].append(len(spans))
            spans.append(span)
        previous = sentence
    return _Split(spans, postings)


class ArticleIndex:
    """An article's sentences, and which of them hold each term of the claim."""

    def __init__(self, article: Article, wanted: set[str], max_chars: int) -> None:
        self.article = article
        self.title_terms = find_terms(article.title[:MAX_CONTEXT_CHARS])
        self.spans, postings = _split(article.text, max_chars)
        self.postings = {term: postings[term] for term in wanted & postings.keys()}

    def holds(self, term: str) -> bool:
        return term in self.postings or term in self.title_terms

    def relevance(self, weights: dict[str, float]) -> float:
        """Score the article by the terms in its title, plus those in its best sentence.

        A sentence also gets half the weight of any other term in the sentence before it.
        """
        in_title = sum(w for term, w in weights.items() if term in self.title_terms)
        rest = {term: w for term, w in weights.items() if term not in self.title_terms}
        return in_title + max(self._score(rest, ((1, 0.5),)).values(), default=0.0)

    def rarities(self, terms: Sequence[str]) -> dict[str, float]:
        """Weigh each term that the article holds by how rare it is among its sentences."""
        return {
            term: rarity(len(self.postings[term]), len(self.spans))
            for term in terms
            if term in self.postings
        }

    def candidates(self, terms: Sequence[str]) -> list[int]:
        """Give the positions of the best sentences and their neighbours, best first."""
        scores = self._score(self.rarities(terms), ())
        # A sentence is worth reading as the context of a good one, too.
        ranks = dict.fromkeys(range(min(len(self.spans), _MAX_CANDIDATES)), 0.0)
        ranks.update(scores)
        for position, score in heapq.nlargest(
            _MAX_CANDIDATES, scores.items(), key=lambda item: (item[1], -item[0])
        ):
            for step, share in _NEIGHBOUR_SHARES:
                if 0 <= (neighbour := position + step) < len(self.spans):
                    context = scores.get(neighbour, 0.0) + share * score
                    ranks[neighbour] = max(ranks.get(neighbour, 0.0), context)
        return heapq.nlargest(_MAX_CANDIDATES, ranks, key=lambda i: (ranks[i], -i))

    def _score(
        self, weights: dict[str, float], shares: Sequence[tuple[int, float]]
    ) -> dict[int, float]:
        """Give each sentence the summed weights of the terms that it holds.

        shares: Pairs of a step and a share. A sentence that lies that many steps after one with
            a term gets that share of the term's weight, unless it holds the term itself.
        """
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            positions = self.postings.get(term, ())
            reach = {p + step: share for step, share in shares for p in positions}
            reach.update(dict.fromkeys(positions, 1.0))
            for position, share in reach.items():
                scores[position] += weight * share
        return scores
