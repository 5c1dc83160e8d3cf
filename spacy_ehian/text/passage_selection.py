"""Choose what the encoder reads: a bounded passage from each of the best articles."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..schema.claims import Claim
from .article_index import ArticleIndex, Shelf, rarity
from .context import earlier_sentences, opens_with_pronoun
from .passages import BREAK, Choice, Part, Passage, join_passages, make_passage, pack
from .pieces import Window, as_read, fit, fit_context
from .ranker import Ranker
from .sentences import Span, split_sentences
from .skimming import skim
from .terms import find_content_terms, find_terms

_MAX_PART_CHARS = 1000
# The encoder's own marks, and the full stop that ends a title or a claim.
_RESERVED_PIECES = 8
_MAX_TOGETHER = 3


@dataclass(frozen=True)
class Selector:
    """Rank every sentence of every article by the claim's words that it holds.

    Neither position nor credibility counts, so neither can keep an article from being read.

    max_articles: How many articles are read for each part of a claim.
    max_pieces: How many word pieces are read from each of them.
    max_sentence_chars: A longer sentence is cut into windows of this size.
    skim: Read less than that, if the model has a ranker to say what can matter.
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

    def __call__(
        self,
        claim: Claim,
        window: Window,
        whole: bool = False,
        ranker: Ranker | None = None,
        shelf: Shelf | None = None,
    ) -> Iterator[Part]:
        """whole: Give a part as many sentences as the window has room for."""
        question = fit_context(claim.question, window, window.max_pieces // 8)
        wanted = find_terms(f"{question} {claim.text}")
        indexes = [
            ArticleIndex(article, wanted, self.max_sentence_chars, shelf)
            for article in claim.articles
        ]
        limit = window.max_pieces // 2
        fitted = fit(claim.text, split_sentences(claim.text, _MAX_PART_CHARS), limit, window)
        runs = list(_runs(fitted, limit if whole else -1))
        spans = [Span(run[0].start, run[-1].end) for run in runs]
        sentences = [as_read(claim.text, span) for span in spans]
        for run, span, sentence, earlier in zip(
            runs, spans, sentences, earlier_sentences(sentences), strict=True
        ):
            context = question + "".join(
                fit_context(text, window, window.max_pieces // 10) for text in earlier
            )
            text = context + BREAK * bool(context) + sentence
            [n_pieces] = window.count_pieces([text])
            room = self._room(n_pieces, window)
            passages = tuple(self._passages(text, indexes, room, window, ranker))
            offset = len(text) - len(sentence)
            yield Part(span, text, offset, n_pieces, passages, run, claim.speaker)

    def together(self, part: Part, window: Window) -> Part | None:
        """Give the part one passage of several articles, if each adds some of its words."""
        wanted = find_content_terms(part.text[part.offset :])
        # A pronoun with nothing to go by would be tied to another article's subject.
        held = {p: find_terms(p.text) for p in part.passages if not opens_with_pronoun(p.text)}
        chosen: list[Passage] = []
        lacking = set(wanted)
        while held and len(chosen) < _MAX_TOGETHER:
            best = max(held, key=lambda p: (len(held[p] & lacking), p.text))
            if not held[best] & lacking:
                break
            lacking -= held.pop(best)
            chosen.append(best)
        if len(chosen) < 2:
            return None
        room, terms = self._room(part.n_pieces, window) // len(chosen) - 1, sorted(wanted)

        def shortened(index: ArticleIndex) -> Passage:
            choice = Choice(index, index.candidates(terms), room)
            return make_passage(choice, terms, room, window)

        passages = [own if own.n_pieces <= room else shortened(own.index) for own in chosen]
        return replace(part, passages=(join_passages(passages),))

    def _passages(
        self,
        claim: str,
        indexes: list[ArticleIndex],
        room: int,
        window: Window,
        ranker: Ranker | None,
    ) -> Iterator[Passage]:
        terms = sorted(find_content_terms(claim))
        best = self._best_articles(indexes, terms)
        choices = [Choice(index, index.candidates(terms), room) for index in best]
        if self.skim and ranker is not None:
            groups = skim(claim, choices, ranker)
        else:
            groups = [[choice] for choice in choices]
        for group in groups:
            yield from pack([make_passage(own, terms, room, window) for own in group], room)

    def _room(self, n_claim_pieces: int, window: Window) -> int:
        return min(window.max_pieces - n_claim_pieces - _RESERVED_PIECES, self.max_pieces)

    def _best_articles(
        self, indexes: list[ArticleIndex], terms: list[str]
    ) -> list[ArticleIndex]:
        if len(indexes) <= self.max_articles:
            return indexes
        weights = {
            term: rarity(sum(index.holds(term) for index in indexes), len(indexes))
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
