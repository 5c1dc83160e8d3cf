"""What the encoder reads: the parts of a claim, and a passage from each article."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..schema.claims import Article
from .article_index import ArticleIndex
from .pieces import Window, as_read, fit, fit_context
from .sentences import Span, is_blank
from .terms import find_terms

# In a claim, this ends the context, which is not itself judged. In a passage, it stands
# for skipped sentences, so that a pronoun is not tied to the wrong subject.
BREAK = "¶ "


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
    index: ArticleIndex = field(compare=False, repr=False)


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


class Choice(NamedTuple):
    """What to read of an article."""

    article: ArticleIndex
    positions: Sequence[int]
    """Of its sentences, the most wanted first."""
    budget: int
    """In word pieces."""
    n_needed: int = 0
    """How many of the first are read in any case, if the encoder has room."""


def make_passage(choice: Choice, terms: Sequence[str], room: int, window: Window) -> Passage:
    index, positions, budget, n_needed = choice
    article, text = index.article, index.article.text
    title = fit_context(article.title, window, room // 4)
    n_pieces = window.count_pieces([title])[0]
    chosen: list[Span] = []
    for rank, span, size in _sized(index, positions, terms, room - n_pieces, window):
        # Each further sentence may need a break before it.
        if not chosen or n_pieces + size + 1 <= (
            room if rank < n_needed else min(budget, room)
        ):
            n_pieces += size + bool(chosen)
            chosen.append(span)
    passage = title
    sentences: list[Sentence] = []
    for span in sorted(chosen):
        if sentences and not is_blank(text[sentences[-1].span.end : span.start]):
            passage += BREAK
        sentences.append(Sentence(article, span, len(passage)))
        passage += as_read(text, span) + " "
    return Passage(article, passage[:-1], tuple(sentences), n_pieces, index)


def pack(passages: Sequence[Passage], room: int) -> Iterator[Passage]:
    """Join passages in turn, as far as there is room."""
    joined, *others = passages
    for passage in others:
        if joined.n_pieces + passage.n_pieces < room:
            joined = join_passages([joined, passage])
        else:
            yield joined
            joined = passage
    yield joined


def join_passages(passages: Sequence[Passage]) -> Passage:
    """Make one passage of several, giving a title once for as long as it holds."""
    text, n_pieces, title = "", -1, ""
    sentences: list[Sentence] = []
    for passage in passages:
        skipped = passage.sentences[0].offset if passage.article.title == title else 0
        text += f" {BREAK}" * bool(text)
        shift, title = len(text) - skipped, passage.article.title
        sentences += [own._replace(offset=own.offset + shift) for own in passage.sentences]
        text, n_pieces = text + passage.text[skipped:], n_pieces + passage.n_pieces + 1
    weakest = min(passages, key=lambda passage: passage.article.credibility)
    return Passage(weakest.article, text, tuple(sentences), n_pieces, weakest.index)


def _sized(
    index: ArticleIndex,
    positions: Iterable[int],
    terms: Sequence[str],
    limit: int,
    window: Window,
) -> Iterator[tuple[int, Span, int]]:
    text, wanted = index.article.text, set(terms)
    for rank, position in enumerate(positions):
        fitted = list(fit(text, [index.spans[position]], limit, window))
        # Only a sentence too long for the passage comes back in several spans.
        if len(fitted) > 1:
            fitted.sort(key=lambda own: -len(find_terms(text[slice(*own[0])]) & wanted))
        yield from ((rank, span, size) for span, size in fitted)
