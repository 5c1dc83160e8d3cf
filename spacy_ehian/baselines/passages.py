"""What a classifier reads: the parts of a claim, and a passage from each article."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..schema.claims import Article
from ..text.pieces import PieceCounter, as_read, fit, fit_context
from ..text.sentences import Span, is_blank
from ..text.windows import BREAK
from .article_index import ArticleIndex
from .prefixes import find_terms


class Sentence(NamedTuple):
    article: Article
    span: Span
    """Where it stands in the article."""
    offset: int
    """Where it starts in the passage."""


@dataclass(frozen=True)
class Passage:
    """The title and the chosen sentences of one article, in the article's order."""

    article: Article
    text: str
    sentences: tuple[Sentence, ...]
    n_pieces: int


@dataclass(frozen=True)
class Part:
    """A sentence of a claim, or a run of them, with the passages chosen for it."""

    span: Span
    text: str
    """What a classifier reads: its context, if it has any, then the sentence."""
    offset: int
    """Where the sentence starts in `text`."""
    n_pieces: int
    passages: tuple[Passage, ...]
    sentences: tuple[Span, ...]
    """Where each of its sentences stands in the claim."""
    speaker: str


def make_passage(
    index: ArticleIndex, terms: Sequence[str], room: int, counter: PieceCounter
) -> Passage:
    """Take the article's title, and as many of its best sentences as fit in `room` pieces."""
    article, text, positions = index.article, index.article.text, index.candidates(terms)
    title = fit_context(article.title, counter, room // 4)
    n_pieces = counter.count_pieces([title])[0]
    chosen: list[Span] = []
    for span, size in _spans_with_sizes(index, positions, terms, room - n_pieces, counter):
        # Each further sentence may need a break before it.
        if not chosen or n_pieces + size + 1 <= room:
            n_pieces += size + bool(chosen)
            chosen.append(span)
    passage = title
    sentences: list[Sentence] = []
    for span in sorted(chosen):
        if sentences and not is_blank(text[sentences[-1].span.end : span.start]):
            passage += BREAK
        sentences.append(Sentence(article, span, len(passage)))
        passage += as_read(text, span) + " "
    return Passage(article, passage[:-1], tuple(sentences), n_pieces)


def _spans_with_sizes(
    index: ArticleIndex,
    positions: Iterable[int],
    terms: Sequence[str],
    limit: int,
    counter: PieceCounter,
) -> Iterator[tuple[Span, int]]:
    """Yield the sentences at these positions, each with its size in word pieces."""
    text, wanted = index.article.text, set(terms)
    for position in positions:
        fitted = list(fit(text, [index.spans[position]], limit, counter))
        # A sentence that is too long was cut. Its spans with the most terms come first.
        if len(fitted) > 1:
            fitted.sort(key=lambda sized: -len(find_terms(text[slice(*sized[0])]) & wanted))
        yield from fitted
