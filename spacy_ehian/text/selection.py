"""Put a claim's parts into windows, each with the sentences that may bear on them.

Nothing here sees credibility or the user's order of articles, so neither changes what is read.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ..schema.claims import Claim
from .excerpts import Excerpt
from .pieces import PieceCounter, fit_context
from .ranker import (
    Candidates,
    EmbedWords,
    Query,
    Ranker,
    follow_up,
    match_terms,
    with_neighbours,
)
from .segments import Segment, split_segments
from .sentence_index import ArticleCache, Positions, SentenceIndex
from .sentences import Span, split_span
from .terms import find_terms
from .windows import Sized, Window, lay_out_parts, lay_out_sentences

_MAX_PART_CHARS = 1000
# The encoder's own marks, and those that end the context.
_RESERVED_PIECES = 6
_N_CANDIDATES = 128
# For each part these are always read: its best sentences, and any that is this likely evidence.
_N_BEST, _LIKELY_LOGIT = 4, -1.5
# Further sentences fill a budget of _GROWTH * sqrt(claim's pieces * articles' pieces).
_MIN_BUDGET, _GROWTH = 320, 3.5
_CHARS_PER_PIECE = 4.4


@dataclass(frozen=True)
class Selector:
    """
    max_articles: How many articles are read for each part of a claim.
    max_pieces: How many word pieces of each are read at once.
    max_sentence_chars: A longer sentence is cut into pieces of this size.
    skim: Leave out unlikely sentences even if there is room, if the model has a ranker.
    """

    max_articles: int
    max_pieces: int
    max_sentence_chars: int
    skim: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "skim" and (not isinstance(value, int) or value < 1):
                raise ValueError(
                    f"The selector's {name} is {value!r}. Give a whole number above 0."
                )


class Part(NamedTuple):
    span: Span
    excerpt: Excerpt
    n_pieces: int
    context: str
    """What it follows: its lead-in or heading, and the parts just before it."""


class Selection:
    """The choice of windows for one claim."""

    def __init__(
        self,
        claim: Claim,
        selector: Selector,
        counter: PieceCounter,
        cache: ArticleCache,
        ranker: tuple[Ranker, EmbedWords] | None,
    ) -> None:
        self.selector, self.counter, self.ranker = selector, counter, ranker
        self.room = counter.max_window - _RESERVED_PIECES
        self.question = fit_context(claim.question, counter, min(self.room // 8, 64))
        self.parts = list(self._split_claim(claim.text))
        terms = find_terms(" ".join([self.question, *(p.excerpt.text for p in self.parts)]))
        self.index = SentenceIndex(claim.articles, terms, selector.max_sentence_chars, cache)
        n_chars = sum(len(article.text) for article in claim.articles)
        self._article_size = n_chars / _CHARS_PER_PIECE
        self._sized: dict[int, Sized] = {}
        self._titles: dict[str, tuple[str, int]] = {}
        self._candidates: Candidates | None = None

    def windows(self) -> Iterator[Window]:
        if not (self.parts and len(self.index)):
            return
        if (window := self._whole()) is not None:
            yield window
            return
        run: list[Part] = []
        rankings: list[dict[int, float]] = []
        needed: set[int] = set()
        for part in self.parts:
            ranking = self._rank(part)
            wanted = _needed(ranking)
            size = self._claim_size([*run, part])
            evidence_size = sum(
                self._sentence(position).n_pieces for position in needed | wanted
            )
            if run and (2 * size > self.room or size + evidence_size > self.room):
                yield self._window(run, self._by_priority(rankings), needed)
                run, rankings, needed = [], [], set()
            run.append(part)
            rankings.append(ranking)
            needed |= wanted
        yield self._window(run, self._by_priority(rankings), needed)

    def query(self, part: Part) -> Query:
        return Query.of(part.excerpt.text, f"{self.question} {part.context}")

    def candidates(self, scores: np.ndarray) -> Positions:
        """Give the best sentences with their neighbours, and the best of each good article."""
        index = self.index
        if len(index) <= _N_CANDIDATES:
            return np.arange(len(index))
        starts, sizes = index.starts[index.sizes > 0], index.sizes[index.sizes > 0]
        leading = _best(np.maximum.reduceat(scores, starts), 2 * self.selector.max_articles)
        tops = [starts[n] + scores[starts[n] : starts[n] + sizes[n]].argmax() for n in leading]
        return np.union1d(_best(with_neighbours(scores), _N_CANDIDATES), tops)

    def _whole(self) -> Window | None:
        """Give one window with everything in it, if there is no need to choose."""
        size, positions = self._claim_size(self.parts), range(len(self.index))
        fits = self._article_size <= min(self._budget(size), self.room - size)
        if not fits or len(self.index.articles) > self.selector.max_articles:
            return None
        window = self._window(self.parts, positions, set(positions))
        return window if len(window.sentences) == len(positions) else None

    def _rank(self, part: Part) -> dict[int, float]:
        """Give the logits of the candidates in the best articles, best first."""
        query = self.query(part)
        scores = match_terms(self.index, query)
        positions = self.candidates(scores)
        if self.ranker is None:
            logits = with_neighbours(scores)[positions] + _LIKELY_LOGIT - 0.5
        else:
            ranker, embed = self.ranker
            known = self._candidates
            if known is None or not np.array_equal(known.positions, positions):
                self._candidates = known = Candidates(self.index, positions, embed)
            with torch.no_grad():
                logits = ranker(known.describe(query), known.gists).numpy()
            logits = follow_up(self.index, positions, logits)
        order = np.argsort(-logits, kind="stable")
        owners = self.index.owners[positions[order]]
        order = order[
            np.isin(owners, list(dict.fromkeys(owners))[: self.selector.max_articles])
        ]
        return dict(zip(positions[order].tolist(), logits[order].tolist(), strict=True))

    def _by_priority(self, rankings: Sequence[dict[int, float]]) -> list[int]:
        """Each sentence counts for less the more its article has already given that part."""
        priorities: dict[int, float] = {}
        for ranking in rankings:
            n_given: Counter[int] = Counter()
            for position, logit in ranking.items():
                n_given[owner := int(self.index.owners[position])] += 1
                priority = logit - math.log(n_given[owner])
                priorities[position] = max(priority, priorities.get(position, priority))
        return sorted(priorities, key=lambda position: -priorities[position])

    def _window(self, run: Sequence[Part], order: Sequence[int], needed: set[int]) -> Window:
        claim_size = self._claim_size(run)
        room, budget = self.room - claim_size, self._budget(claim_size)
        chosen: dict[int, Sized] = {}
        by_article: Counter[int] = Counter()
        titles, total = {""}, 0
        for position in sorted(order, key=lambda position: position not in needed):
            if position not in needed and total >= min(budget, room):
                break
            size = self._sentence(position).n_pieces
            owner = int(self.index.owners[position])
            title, title_size = self._title(owner)
            fits_article = by_article[owner] + size <= self.selector.max_pieces
            size += title_size * (title not in titles) + (owner not in by_article)
            if total + size <= room and (fits_article or owner not in by_article):
                chosen[position] = self._sentence(position)
                by_article[owner] += size
                titles.add(title)
                total += size
        context = self.question + self._context(run[0])
        owners = set(self.index.owners[list(chosen)].tolist())
        claim = lay_out_parts(context, ((part.span, part.excerpt) for part in run))
        cut_titles = {owner: self._title(owner)[0] for owner in owners}
        text, sentences, articles = lay_out_sentences(self.index, chosen, cut_titles)
        return Window(*claim, text, sentences, articles, claim_size + total)

    def _budget(self, claim_size: int) -> float:
        if not (self.selector.skim and self.ranker):
            return math.inf
        # Uncapped, a short claim's evidence would be lost in a window of unlikely sentences.
        size = min(self._article_size, self.room)
        return max(_MIN_BUDGET, _GROWTH * math.sqrt(claim_size * size))

    def _claim_size(self, run: Sequence[Part]) -> int:
        [n_pieces] = self.counter.count_pieces([self.question + self._context(run[0])])
        return n_pieces + sum(part.n_pieces for part in run)

    def _context(self, part: Part) -> str:
        context = self._ending(part.context, self.room // 8)
        return context and context + " "

    def _ending(self, text: str, limit: int) -> str:
        """Give as much of the end of a text as fits in `limit` pieces."""
        while text and self.counter.count_pieces([text])[0] > limit:
            text = text[len(text) // 3 :].partition(" ")[2]
        return text

    def _sentence(self, position: int) -> Sized:
        """Give a sentence, trimmed to fit any window, with its context."""
        if position not in self._sized:
            excerpt = self.index.read(position)
            context = self._ending(self.index.segments[position].context, self.room // 16)
            limit = min(self.room // 3, self.selector.max_pieces)
            while (size := self.counter.count_pieces([excerpt.text])[0]) > limit:
                step = -(-len(excerpt.text) // 8)
                excerpt = max(excerpt.cut(0, -step), excerpt.cut(step), key=self._n_terms)
            size += self.counter.count_pieces([context])[0] if context else 0
            self._sized[position] = Sized(excerpt, context, size + 1)
        return self._sized[position]

    def _n_terms(self, excerpt: Excerpt) -> int:
        return sum(len(self.index.holders(term)) > 0 for term in find_terms(excerpt.text))

    def _title(self, owner: int) -> tuple[str, int]:
        title = self.index.articles[owner].title
        if title not in self._titles:
            cut = fit_context(title, self.counter, self.room // 16).rstrip(". ")
            self._titles[title] = cut, self.counter.count_pieces([cut])[0] + 1
        return self._titles[title]

    def _split_claim(self, text: str) -> Iterator[Part]:
        earlier: list[str] = []
        for segment in split_segments(text, _MAX_PART_CHARS):
            pieces = list(self._fit(segment.read(text), self.room // 4))
            for excerpt, size in pieces:
                span = Span(segment.start, segment.end) if len(pieces) == 1 else excerpt.span
                yield Part(span, excerpt, size, _context_of(segment, earlier))
                earlier = [*earlier[-1:], excerpt.text]

    def _fit(self, excerpt: Excerpt, limit: int) -> Iterator[tuple[Excerpt, int]]:
        """Yield an excerpt with its size in pieces, halved for as long as it passes `limit`."""
        [size], length = self.counter.count_pieces([excerpt.text]), len(excerpt.text)
        if size <= limit or length == 1:
            yield excerpt, size
            return
        for span in split_span(excerpt.text, Span(0, length), (length + 1) // 2):
            if max((half := excerpt.cut(*span)).offsets) >= 0:
                yield from self._fit(half, limit)


def _context_of(segment: Segment, earlier: list[str]) -> str:
    is_known = any(text.startswith(segment.context[:-1]) for text in earlier)
    return " ".join([segment.context] * (bool(segment.context) and not is_known) + earlier)


def _needed(ranking: dict[int, float]) -> set[int]:
    return {
        position
        for rank, (position, logit) in enumerate(ranking.items())
        if rank < _N_BEST or logit >= _LIKELY_LOGIT
    }


def _best(scores: np.ndarray, count: int) -> Positions:
    """Give the places of the highest scores; of equal ones, the first."""
    if len(scores) <= count:
        return np.arange(len(scores))
    places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]
