"""A window is what the encoder reads in one pass: a run of parts, and the chosen sentences."""

from collections.abc import Iterable
from typing import NamedTuple

from ..schema.claims import Article
from .excerpts import Excerpt
from .sentence_index import SentenceIndex
from .sentences import Span

# In a claim, this ends the context, which is not itself judged. Among the sentences, it
# stands for those that were skipped, so that a pronoun is not tied to the wrong subject.
BREAK = "¶ "
_ARTICLE, _TITLE_END = "◆ ", " » "


class Placed(NamedTuple):
    """A part of the claim, or a sentence of an article."""

    span: Span
    """Where it stands in the user's text."""
    excerpt: Excerpt
    offset: int
    """Where the excerpt starts on its side of the window."""
    article: int = 0
    """For a sentence, the index in the window's `articles`."""


class Sized(NamedTuple):
    """A sentence that may be chosen."""

    excerpt: Excerpt
    context: str
    n_pieces: int
    """With its context, and the break that may come before it."""


class Window(NamedTuple):
    claim_text: str
    parts: tuple[Placed, ...]
    article_text: str
    sentences: tuple[Placed, ...]
    articles: tuple[Article, ...]
    n_pieces: int


def lay_out_parts(
    context: str, parts: Iterable[tuple[Span, Excerpt]]
) -> tuple[str, tuple[Placed, ...]]:
    text, placed = context + BREAK * bool(context), []
    for span, excerpt in parts:
        placed.append(Placed(span, excerpt, len(text)))
        text += excerpt.text + " "
    return text[:-1], tuple(placed)


def lay_out_sentences(
    index: SentenceIndex, chosen: dict[int, Sized], titles: dict[int, str]
) -> tuple[str, tuple[Placed, ...], tuple[Article, ...]]:
    """chosen: By position in the index. titles: By article, cut to size."""
    text, title, context, previous = "", "", "", -2
    placed: list[Placed] = []
    articles: list[Article] = []
    for position, (excerpt, lead, _) in sorted(chosen.items()):
        owner, segment = int(index.owners[position]), index.segments[position]
        if not articles or articles[-1] is not index.articles[owner]:
            articles.append(index.articles[owner])
            # Articles with one title are neighbours, so it is given once.
            text += _ARTICLE + (titles[owner] + _TITLE_END) * (titles[owner] != title)
            title, context, previous = titles[owner], "", int(index.starts[owner]) - 1
        if position != previous + 1:
            is_known = lead in ("", context) or text[:-2].endswith(lead[:-1])
            text += BREAK + f"{lead} " * (not is_known)
        span = Span(segment.start, segment.end)
        placed.append(Placed(span, excerpt, len(text), len(articles) - 1))
        text += excerpt.text + " "
        context, previous = lead, position
    return text[:-1], tuple(placed), tuple(articles)
