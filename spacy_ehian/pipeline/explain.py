"""Turn the network's scores into evidence and questioned spans, in the user's text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..encoders.base import Offsets, as_offsets
from ..network.rule import MIXED, NEITHER, REFUTED, REFUTES, STANCES_BEHIND, SUPPORTED
from ..reading.claims import STANCES
from ..reading.selection import Part, Passage, Sentence
from ..reading.sentences import Span
from ..reading.terms import WORD, is_content
from .features import last_chars
from .model import Scores
from .questioned import ScoredSpan, doubted_spans

Floats = NDArray[np.float32]
Annotation = dict[str, Any]

# Scores are rounded before sorting, so that the noise of batching does not reorder ties.
SCORE_DIGITS = 5
_MAX_SENTENCES_PER_ARTICLE = 3
_MAX_WORDS = 3
# A model that only ranks shows a further sentence if it scores this share of the best.
_MIN_SENTENCE_SHARE = 0.6
# One that reads stances shows a sentence that is this likely to be evidence.
_MIN_EVIDENCE = 0.4
# Skipping a false statement could make a claim supported, so this needs odds of 9 to 1.
_MIN_STATEMENT_LOGIT = -2.2


class PartVerdict(NamedTuple):
    span: Span
    probs: Tensor
    evidence: list[Annotation]
    questioned: list[Annotation]
    is_statement: bool
    is_open: bool
    """Whether every passage takes neither side, whatever its credibility."""


@dataclass
class _Reading:
    """The scores of one passage."""

    passage: Passage
    weight: float
    relevance: float
    stances: Floats | None
    sentence_logits: Floats
    claim_tokens: tuple[Offsets, Floats] | None
    """Scored by doubt, or by attention in a model that only ranks."""
    passage_tokens: tuple[Offsets, Floats]

    @property
    def side(self) -> int | None:
        assert self.stances is not None
        return None if (side := int(self.stances.argmax())) == NEITHER else side

    def best_sentences(self) -> Iterator[tuple[Sentence, float, float]]:
        """Yield sentences, each with its probability, and that as a share of the best one's."""
        log_probs = -np.logaddexp(0, -self.sentence_logits)
        shares = np.exp(log_probs - log_probs.max()).round(SCORE_DIGITS)
        for i in np.argsort(-shares, kind="stable")[:_MAX_SENTENCES_PER_ARTICLE]:
            yield self.passage.sentences[i], float(np.exp(log_probs[i])), float(shares[i])


def explain(scores: Scores) -> Iterator[PartVerdict]:
    output, readings = scores.output, _readings(scores)
    statements, sentence_weights = map(
        _as_array, (output.statement_logits, output.claim_sentence_weights)
    )
    for row, (part, probs) in enumerate(zip(scores.parts, output.probs.cpu(), strict=True)):
        own = list(islice(readings, len(part.passages)))
        if output.stance_logits is not None:
            evidence, questioned = _explain_stances(part, own, probs.numpy())
        else:
            evidence = [hit for reading in own for hit in _ranked_evidence(reading)]
            questioned = (
                _salient_words(part, own)
                if sentence_weights is None
                else _salient_sentences(part, sentence_weights[row])
            )
        is_open = output.stance_logits is not None and all(r.side is None for r in own)
        is_statement = statements is None or bool(statements[row] > _MIN_STATEMENT_LOGIT)
        yield PartVerdict(part.span, probs, evidence, questioned, is_statement, is_open)


def _as_array(tensor: Tensor | None) -> Any:
    return None if tensor is None else tensor.cpu().numpy()


def _readings(scores: Scores) -> Iterator[_Reading]:
    """Yield nothing for a network that has no attention."""
    output = scores.output
    logits, doubts = output.stance_logits, output.doubt_logits
    weights, relevance, stances, sentences, claim_scores, passage_attention = map(
        _as_array,
        (
            output.passage_weights,
            output.passage_weights if output.relevance is None else output.relevance,
            None if logits is None else logits.softmax(-1),
            output.sentence_logits,
            output.claim_attention if doubts is None else doubts.sigmoid(),
            output.passage_attention,
        ),
    )
    passages = (passage for part in scores.parts for passage in part.passages)
    for row, passage in enumerate(() if weights is None else passages):
        yield _Reading(
            passage,
            float(weights[row]),
            float(relevance[row]),
            None if stances is None else stances[row],
            sentences[row, : len(passage.sentences)],
            None if claim_scores is None else (scores.claim_offsets[row], claim_scores[row]),
            (scores.passage_offsets[row], passage_attention[row]),
        )


def _salient_words(part: Part, readings: list[_Reading]) -> list[Annotation]:
    if not readings:
        return []
    strongest = max(readings, key=lambda reading: reading.weight)
    return _questioned(part, _top_words(_claim_words(part, strongest), part.text), "salient", 1)


def _salient_sentences(part: Part, weights: Floats) -> list[Annotation]:
    return [
        {**span._asdict(), "score": float(weight), "kind": "salient"}
        for span, weight in zip(part.sentences, weights, strict=False)
    ]


def _explain_stances(
    part: Part, readings: list[_Reading], probs: Floats
) -> tuple[list[Annotation], list[Annotation]]:
    label = int(probs.argmax())
    stances = np.array([reading.stances for reading in readings])
    strengths = stances * np.array([reading.weight for reading in readings])[:, None]
    sides = {row: r.side for row, r in enumerate(readings) if r.side is not None}
    for side in STANCES_BEHIND.get(label, []):
        sides[int(strengths[:, side].argmax())] = side
    evidence = [
        hit
        for row, reading in enumerate(readings)
        for hit in _stance_evidence(reading, sides.get(row))
    ]
    if label == SUPPORTED:
        return evidence, []

    if label in (REFUTED, MIXED):
        kind, reading = "contradicted", readings[int(strengths[:, REFUTES].argmax())]
    else:
        kind, reading = "unsupported", max(readings, key=lambda r: r.relevance)
    spans = doubted_spans(_claim_words(part, reading))
    return evidence, _questioned(part, spans, kind, float(probs[label]))


def _ranked_evidence(reading: _Reading) -> Iterator[Annotation]:
    for sentence, _, share in reading.best_sentences():
        if share >= _MIN_SENTENCE_SHARE:
            yield _evidence(reading, sentence, reading.weight * share, None)


def _stance_evidence(reading: _Reading, side: int | None) -> Iterator[Annotation]:
    """side: The one that the article takes, if any. Its best sentence is then always shown."""
    assert reading.stances is not None
    leaning = int(reading.stances[:NEITHER].argmax()) if side is None else side
    strength = reading.weight * float(reading.stances[leaning])
    for sentence, probability, share in reading.best_sentences():
        is_likely = probability * (1 - reading.stances[NEITHER]) >= _MIN_EVIDENCE
        if is_likely or (side is not None and share == 1):
            yield _evidence(reading, sentence, strength * share, STANCES[leaning])


def _evidence(
    reading: _Reading, sentence: Sentence, score: float, stance: str | None
) -> Annotation:
    article, (start, end), offset = sentence
    text, shift = reading.passage.text, start - offset
    words = _score_words(text, Span(offset, offset + end - start), *reading.passage_tokens)
    return {
        "article": article.index,
        "start": start,
        "end": end,
        "text": article.text[start:end],
        "source": article.source,
        "credibility": article.credibility,
        "score": score,
        "stance": stance,
        "words": [
            {"start": word.start + shift, "end": word.end + shift, "score": word.score}
            for word in _top_words(words, text)
        ],
    }


def _questioned(
    part: Part, spans: Sequence[ScoredSpan], kind: str, strength: float
) -> list[Annotation]:
    shift = part.span.start - part.offset
    return [
        {"start": start + shift, "end": end + shift, "score": strength * score, "kind": kind}
        for start, end, score in spans
    ]


def _claim_words(part: Part, reading: _Reading) -> list[ScoredSpan]:
    if reading.claim_tokens is None:
        return []
    return _score_words(part.text, Span(part.offset, len(part.text)), *reading.claim_tokens)


def _score_words(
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


def _top_words(words: list[ScoredSpan], text: str) -> list[ScoredSpan]:
    content = [word for word in words if is_content(text[word.start : word.end])]
    return sorted(content or words, key=lambda word: -word.score)[:_MAX_WORDS]
