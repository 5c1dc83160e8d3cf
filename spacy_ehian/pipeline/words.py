"""Turn the scores of word pieces into scores of words."""

from typing import NamedTuple

import numpy as np

from ..encoders.base import Offsets, as_offsets
from ..text.sentences import Span
from ..text.terms import WORD, is_content
from .cues import Floats
from .features import last_chars

# Scores are rounded before sorting, so that the noise of batching does not reorder ties.
SCORE_DIGITS = 5
_MAX_WORDS = 3


class ScoredSpan(NamedTuple):
    start: int
    end: int
    score: float


def score_words(
    text: str, span: Span, offsets: Offsets, piece_scores: Floats
) -> list[ScoredSpan]:
    """Score each word by its best piece, as a share of the top word's."""
    by_char = np.zeros(len(text) + 1, dtype=np.float32)
    np.maximum.at(by_char, last_chars(offsets), piece_scores[: len(offsets)])
    words = [word.span() for word in WORD.finditer(text, *span)]
    scores = np.maximum.reduceat(by_char, as_offsets(words).ravel())[::2].tolist()
    top = max(scores, default=0.0) or 1.0
    return [
        ScoredSpan(*word, round(score / top, SCORE_DIGITS))
        for word, score in zip(words, scores, strict=True)
    ]


def top_words(words: list[ScoredSpan], text: str) -> list[ScoredSpan]:
    content = [word for word in words if is_content(text[word.start : word.end])]
    return sorted(content or words, key=lambda word: -word.score)[:_MAX_WORDS]
