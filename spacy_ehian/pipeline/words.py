"""Turn the scores of word pieces into scores of words, and words into spans."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..encoders.base import Offsets, as_offsets
from ..text.sentences import Span
from ..text.terms import WORD, is_content

Floats = NDArray[np.float32]

# Scores are rounded before sorting, so that the noise of batching does not reorder ties.
SCORE_DIGITS = 5
_MAX_WORDS, _MAX_SPANS = 3, 5


class ScoredSpan(NamedTuple):
    start: int
    end: int
    score: float

    def shifted(self, distance: int) -> ScoredSpan:
        return ScoredSpan(self.start + distance, self.end + distance, self.score)


def last_chars(offsets: Offsets) -> Offsets:
    """Place each token by its last character: its first may be the space before it."""
    return np.maximum(offsets[:, 1] - 1, 0)


def score_words(
    text: str, span: Span, offsets: Offsets, piece_scores: Floats, word: re.Pattern[str] = WORD
) -> list[ScoredSpan]:
    """Score each word by its best piece, as a share of the top word's."""
    by_char = np.zeros(len(text) + 1, dtype=np.float32)
    np.maximum.at(by_char, last_chars(offsets), piece_scores[: len(offsets)])
    words = [match.span() for match in word.finditer(text, *span)]
    scores = np.maximum.reduceat(by_char, as_offsets(words).ravel())[::2].tolist()
    top = max(scores, default=0.0) or 1.0
    return [
        ScoredSpan(*place, round(score / top, SCORE_DIGITS))
        for place, score in zip(words, scores, strict=True)
    ]


def top_words(words: list[ScoredSpan], text: str) -> list[ScoredSpan]:
    content = [word for word in words if is_content(text[word.start : word.end])]
    return sorted(content or words, key=lambda word: -word.score)[:_MAX_WORDS]


def join_runs(words: Sequence[ScoredSpan], min_score: float) -> list[ScoredSpan]:
    """Join neighbouring words that score this much, and give the best spans first."""
    spans: list[ScoredSpan] = []
    is_open = False
    for word in words:
        is_marked = word.score >= min_score
        if is_marked and is_open:
            start, _, score = spans.pop()
            word = ScoredSpan(start, word.end, max(score, word.score))
        if is_open := is_marked:
            spans.append(word)
    return sorted(spans, key=lambda span: -span.score)[:_MAX_SPANS]
