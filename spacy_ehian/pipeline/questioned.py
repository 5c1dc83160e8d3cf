"""Turn the network's scores for a claim's words or sentences into its questioned spans."""

from collections.abc import Sequence

from ..text.passages import Part
from ..text.sentences import Span
from .cues import Floats
from .readings import Annotation, Reading
from .words import ScoredSpan, score_words, top_words

_MAX_SPANS = 5
# A word is questioned if it scores this share of the most doubted one.
_MIN_SHARE = 0.5


def doubted_words(part: Part, reading: Reading, kind: str, strength: float) -> list[Annotation]:
    return _questioned(part, _doubted_spans(_claim_words(part, reading)), kind, strength)


def salient_words(part: Part, readings: list[Reading]) -> list[Annotation]:
    if not readings:
        return []
    strongest = max(readings, key=lambda reading: reading.weight)
    return _questioned(part, top_words(_claim_words(part, strongest), part.text), "salient", 1)


def salient_sentences(part: Part, weights: Floats) -> list[Annotation]:
    return [
        {**span._asdict(), "score": float(weight), "kind": "salient"}
        for span, weight in zip(part.sentences, weights, strict=False)
    ]


def _doubted_spans(words: Sequence[ScoredSpan]) -> list[ScoredSpan]:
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


def _questioned(
    part: Part, spans: Sequence[ScoredSpan], kind: str, strength: float
) -> list[Annotation]:
    shift = part.span.start - part.offset
    return [
        {"start": start + shift, "end": end + shift, "score": strength * score, "kind": kind}
        for start, end, score in spans
    ]


def _claim_words(part: Part, reading: Reading) -> list[ScoredSpan]:
    if reading.claim_tokens is None:
        return []
    return score_words(part.text, Span(part.offset, len(part.text)), *reading.claim_tokens)
