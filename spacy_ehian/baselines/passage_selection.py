"""Choose what a classifier reads: for each part, a passage from each of the best articles."""

import heapq
from collections.abc import Iterable, Iterator

from ..schema.claims import Claim
from ..text.pieces import PieceCounter, as_read, fit, fit_context
from ..text.selection import Selector
from ..text.sentence_index import rarity
from ..text.sentences import Span, split_sentences
from ..text.windows import BREAK
from .article_index import ArticleIndex
from .context import earlier_sentences
from .passages import Part, make_passage
from .prefixes import find_content_terms, find_terms

_MAX_PART_CHARS = 1000
# This leaves room for the encoder's special tokens, and for a full stop after a title or claim.
_RESERVED_PIECES = 8


def select_passages(
    claim: Claim, selector: Selector, counter: PieceCounter, is_whole: bool
) -> Iterator[Part]:
    """Split a claim into parts, and yield each with its passages.

    is_whole: Whether a part takes as many sentences as fit, instead of one.
    """
    question = fit_context(claim.question, counter, counter.max_pieces // 8)
    wanted = find_terms(f"{question} {claim.text}")
    indexes = [
        ArticleIndex(article, wanted, selector.max_sentence_chars) for article in claim.articles
    ]
    limit = counter.max_pieces // 2
    fitted = fit(claim.text, split_sentences(claim.text, _MAX_PART_CHARS), limit, counter)
    runs = list(_group_sentences(fitted, limit if is_whole else -1))
    spans = [Span(run[0].start, run[-1].end) for run in runs]
    sentences = [as_read(claim.text, span) for span in spans]
    for run, span, sentence, earlier in zip(
        runs, spans, sentences, earlier_sentences(sentences), strict=True
    ):
        context = question + "".join(
            fit_context(text, counter, counter.max_pieces // 10) for text in earlier
        )
        text = context + BREAK * bool(context) + sentence
        [n_pieces] = counter.count_pieces([text])
        room = min(counter.max_pieces - n_pieces - _RESERVED_PIECES, selector.max_pieces)
        terms = sorted(find_content_terms(text))
        best = _best_articles(indexes, terms, selector.max_articles)
        passages = tuple(make_passage(index, terms, room, counter) for index in best)
        yield Part(
            span, text, len(text) - len(sentence), n_pieces, passages, run, claim.speaker
        )


def _best_articles(
    indexes: list[ArticleIndex], terms: list[str], count: int
) -> list[ArticleIndex]:
    if len(indexes) <= count:
        return indexes
    weights = {
        term: rarity(sum(index.holds(term) for index in indexes), len(indexes))
        for term in terms
    }
    return heapq.nlargest(
        count,
        indexes,
        key=lambda index: (index.relevance(weights), index.article.text, index.article.title),
    )


def _group_sentences(
    sized: Iterable[tuple[Span, int]], limit: int
) -> Iterator[tuple[Span, ...]]:
    """Group sentences into runs of at most `limit` pieces, with at least one in each."""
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
