"""Choose what the encoder reads: a bounded passage from each of the best articles."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from .claims import Article, Claim
from .context import earlier_sentences, opens_with_pronoun
from .sentences import Span, is_blank, split_sentences, split_span
from .terms import find_content_terms, find_terms

_PLAIN_MARKS = str.maketrans("‘’“”¶", "''\"\"§")
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n]|\Z)")
_MAX_PART_CHARS = 1000
_MAX_CONTEXT_CHARS = 300
# In a claim, this ends the context, which is not itself judged. In a passage, it stands
# for skipped sentences, so that a pronoun is not tied to the wrong subject.
_BREAK = "¶ "
# The encoder's own marks, and the full stop that ends a title or a claim.
_RESERVED_PIECES = 8
# No passage has room for more sentences than this, so no more are measured.
_MAX_CANDIDATES = 64
_MAX_TOGETHER = 3
_NEIGHBOUR_SHARES = ((-1, 0.5), (1, 0.25))


class Window(Protocol):
    """What selection needs to know of an encoder."""

    @property
    def max_pieces(self) -> int: ...

    def count_pieces(self, texts: Sequence[str]) -> list[int]: ...


class Sentence(NamedTuple):
    article: Article
    span: Span
    """Where it stands in the article."""
    offset: int
    """Where it starts in the passage."""


@dataclass(frozen=True)
class Passage:
    """The title and the chosen sentences of one article, in the article's order.

    A passage made of several articles counts as the least credible of them.
    """

    article: Article
    text: str
    sentences: tuple[Sentence, ...]
    n_pieces: int
    index: "_ArticleIndex" = field(compare=False, repr=False)


@dataclass(frozen=True)
class Part:
    """A sentence of a claim, or a run of them, with the passages chosen for it."""

    span: Span
    text: str
    """What the encoder reads: its context, if it has any, then the sentence."""
    offset: int
    """Where the sentence starts in `text`."""
    n_pieces: int
    passages: tuple[Passage, ...]
    sentences: tuple[Span, ...]
    """Where they stand in the claim."""
    speaker: str


@dataclass(frozen=True)
class Selector:
    """Rank every sentence of every article by the claim's words that it holds.

    Neither position nor credibility counts: the order of articles cannot matter,
    and a change of credibility cannot change what is read.

    max_articles: How many articles are read for each part of a claim.
    max_pieces: How many word pieces are read from each of them.
    max_sentence_chars: A longer sentence is cut into windows of this size.
    """

    max_articles: int
    max_pieces: int
    max_sentence_chars: int

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int) or value < 1:
                raise ValueError(
                    f"The selector's {name} is {value!r}. Give a whole number above 0."
                )

    def __call__(self, claim: Claim, window: Window, whole: bool = False) -> Iterator[Part]:
        """whole: Give a part as many sentences as the window has room for."""
        question = _fit_context(claim.question, window, window.max_pieces // 8)
        wanted = find_terms(f"{question} {claim.text}")
        indexes = [
            _ArticleIndex(article, wanted, self.max_sentence_chars)
            for article in claim.articles
        ]
        limit = window.max_pieces // 2
        fitted = _fit(claim.text, split_sentences(claim.text, _MAX_PART_CHARS), limit, window)
        runs = list(_runs(fitted, limit if whole else -1))
        spans = [Span(run[0].start, run[-1].end) for run in runs]
        sentences = [_as_read(claim.text, span) for span in spans]
        for run, span, sentence, earlier in zip(
            runs, spans, sentences, earlier_sentences(sentences), strict=True
        ):
            context = question + "".join(
                _fit_context(text, window, window.max_pieces // 10) for text in earlier
            )
            text = context + _BREAK * bool(context) + sentence
            terms = sorted(find_content_terms(text))
            [n_pieces] = window.count_pieces([text])
            passages = tuple(
                index.select(terms, self._room(n_pieces, window), window)
                for index in self._best_articles(indexes, terms)
            )
            offset = len(text) - len(sentence)
            yield Part(span, text, offset, n_pieces, passages, run, claim.speaker)

    def together(self, part: Part, window: Window) -> Part | None:
        """Give the part one passage of several articles, if each adds some of its words."""
        wanted = find_content_terms(part.text[part.offset :])
        # A pronoun with nothing to go by would be tied to another article's subject.
        held = {p: find_terms(p.text) for p in part.passages if not opens_with_pronoun(p.text)}
        chosen: list[_ArticleIndex] = []
        lacking = set(wanted)
        while held and len(chosen) < _MAX_TOGETHER:
            best = max(held, key=lambda p: (len(held[p] & lacking), p.text))
            if not held[best] & lacking:
                break
            lacking -= held.pop(best)
            chosen.append(best.index)
        if len(chosen) < 2:
            return None
        budget = self._room(part.n_pieces, window) // len(chosen) - 1
        text, n_pieces = "", 0
        sentences: list[Sentence] = []
        for index in chosen:
            passage = index.select(sorted(wanted), budget, window)
            text += f" {_BREAK}" * bool(text)
            sentences += [s._replace(offset=len(text) + s.offset) for s in passage.sentences]
            text, n_pieces = text + passage.text, n_pieces + passage.n_pieces + 1
        weakest = min(chosen, key=lambda index: index.article.credibility)
        joined = Passage(weakest.article, text, tuple(sentences), n_pieces, weakest)
        return replace(part, passages=(joined,))

    def _room(self, n_claim_pieces: int, window: Window) -> int:
        return min(window.max_pieces - n_claim_pieces - _RESERVED_PIECES, self.max_pieces)

    def _best_articles(
        self, indexes: list["_ArticleIndex"], terms: list[str]
    ) -> list["_ArticleIndex"]:
        if len(indexes) <= self.max_articles:
            return indexes
        weights = {
            term: _rarity(sum(index.holds(term) for index in indexes), len(indexes))
            for term in terms
        }
        return heapq.nlargest(
            self.max_articles,
            indexes,
            key=lambda index: (
                index.relevance(weights),
                index.article.text,
                index.article.title,
            ),
        )


class _ArticleIndex:
    """An article's sentences, and which of them hold each term of the claim."""

    def __init__(self, article: Article, wanted: set[str], max_chars: int) -> None:
        self.article = article
        self.title_terms = find_terms(article.title[:_MAX_CONTEXT_CHARS])
        self.spans: list[Span] = []
        self.postings: dict[str, list[int]] = defaultdict(list)
        seen, previous = set(), ""
        for span in split_sentences(article.text, max_chars):
            text = article.text[span.start : span.end]
            # A repeat says something new only after a different sentence.
            if (previous, text) not in seen:
                seen.add((previous, text))
                for term in find_terms(text) & wanted:
                    self.postings[term].append(len(self.spans))
                self.spans.append(span)
            previous = text

    def holds(self, term: str) -> bool:
        return term in self.postings or term in self.title_terms

    def relevance(self, weights: dict[str, float]) -> float:
        """Score the article by its title and its best sentence, with its context."""
        in_title = sum(w for term, w in weights.items() if term in self.title_terms)
        rest = {term: w for term, w in weights.items() if term not in self.title_terms}
        return in_title + max(self._score(rest, ((1, 0.5),)).values(), default=0.0)

    def select(self, terms: list[str], budget: int, window: Window) -> Passage:
        title = _fit_context(self.article.title, window, budget // 4)
        n_pieces = window.count_pieces([title])[0]
        text = self.article.text
        chosen: list[Span] = []
        for span, size in self._candidates(terms, budget - n_pieces, window):
            # Each further sentence may need a break before it.
            if not chosen or n_pieces + size + 1 <= budget:
                n_pieces += size + bool(chosen)
                chosen.append(span)
        passage = title
        sentences: list[Sentence] = []
        for span in sorted(chosen):
            if sentences and not is_blank(text[sentences[-1].span.end : span.start]):
                passage += _BREAK
            sentences.append(Sentence(self.article, span, len(passage)))
            passage += _as_read(text, span) + " "
        return Passage(self.article, passage[:-1], tuple(sentences), n_pieces, self)

    def _candidates(
        self, terms: list[str], budget: int, window: Window
    ) -> Iterator[tuple[Span, int]]:
        """Yield the best sentences and their neighbours, best first, with sizes."""
        weights = {
            term: _rarity(len(self.postings[term]), len(self.spans))
            for term in terms
            if term in self.postings
        }
        scores = self._score(weights, ())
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
        best = heapq.nlargest(_MAX_CANDIDATES, ranks, key=lambda i: (ranks[i], -i))
        text = self.article.text
        for position in best:
            # Only a sentence too long for the passage comes back in several spans.
            yield from sorted(
                _fit(text, [self.spans[position]], budget, window),
                key=lambda fitted: -len(find_terms(text[slice(*fitted[0])]) & weights.keys()),
            )

    def _score(
        self, weights: dict[str, float], shares: Sequence[tuple[int, float]]
    ) -> dict[int, float]:
        """Sum the terms' weights by sentence; `shares` lends them to neighbours."""
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            positions = self.postings.get(term, ())
            reach = {p + step: share for step, share in shares for p in positions}
            reach.update(dict.fromkeys(positions, 1.0))
            for position, share in reach.items():
                scores[position] += weight * share
        return scores


def _runs(sized: Iterable[tuple[Span, int]], limit: int) -> Iterator[tuple[Span, ...]]:
    run: list[Span] = []
    n_pieces = 0
    for span, size in sized:
        if run and n_pieces + size > limit:
            yield tuple(run)
            run, n_pieces = [], 0
        run.append(span)
        n_pieces += size
    if run:
        yield tuple(run)


def _rarity(n_holding: int, n_all: int) -> float:
    """The inverse document frequency of BM25."""
    return math.log(1 + (n_all - n_holding + 0.5) / (n_holding + 0.5))


def _as_read(text: str, span: Span) -> str:
    """Even out typography, moving no character from its offset."""
    sentence = text[span.start : span.end].translate(_PLAIN_MARKS)
    lacks_stop = sentence[-1].isalnum() and _LINE_END.match(text, span.end)
    return sentence + "." if lacks_stop else sentence


def _fit(
    text: str, spans: Sequence[Span], limit: int, window: Window
) -> Iterator[tuple[Span, int]]:
    """Yield spans with their sizes in pieces, halving any that passes `limit`."""
    sizes = window.count_pieces([_as_read(text, span) for span in spans])
    for span, size in zip(spans, sizes, strict=True):
        length = span.end - span.start
        if size <= limit or length == 1:
            yield span, size
        else:
            halves = list(split_span(text, span, (length + 1) // 2))
            yield from _fit(text, halves, limit, window)


def _fit_context(text: str, window: Window, limit: int) -> str:
    """Shorten a title or the like to a prefix for the text that it introduces."""
    text = " ".join(text[:_MAX_CONTEXT_CHARS].split())
    spans = list(split_span(text, Span(0, len(text)), _MAX_CONTEXT_CHARS))
    for span, _ in _fit(text, spans, max(limit, 1), window):
        return _as_read(text, span) + " "
    return ""
