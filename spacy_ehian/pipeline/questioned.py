"""Turn the network's doubt about each word of a claim into spans."""

from collections.abc import Sequence
from typing import NamedTuple

_MAX_SPANS = 5
# A word is questioned if it scores this share of the most doubted one.
_MIN_SHARE = 0.5


class ScoredSpan(NamedTuple):
    start: int
    end: int
    score: float


def doubted_spans(words: Sequence[ScoredSpan]) -> list[ScoredSpan]:
    """Join runs of doubted words, best first.

    words: Every word of the claim in order, scored as a share of the top one.
    """
    spans: list[ScoredSpan] = []
    is_open = False
    for word in words:
        is_doubted = word.score >= _MIN_SHARE
        if is_doubted and is_open:
            start, _, score = spans.pop()
            word = ScoredSpan(start, word.end, max(score, word.score))
        if is_open := is_doubted:
            spans.append(word)
    return sorted(spans, key=lambda span: -span.score)[:_MAX_SPANS]
