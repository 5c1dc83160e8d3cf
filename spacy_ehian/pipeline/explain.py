"""Turn the network's scores into evidence and questioned spans, in the user's text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..encoders.base import Offsets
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
# A further sentence of an article is shown if it scores this share of the best one.
_MIN_SENTENCE_SHARE = 0.6
# An article that takes neither side is still shown if it is this likely to take one.
_MIN_STANCE = 0.5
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
    stances: Floats | None
    sentence_logits: Floats
    claim_tokens: tuple[Offsets, Floats]
    """Scored by doubt, or by attention in a model that only ranks."""
    passage_tokens: tuple[Offsets, Floats]

    def doubt(self, part: Part) -> float:
        """How much of the part, without its context, the passage does not bear out."""
        offsets, scores = self.claim_tokens
        return float(scores[: len(offsets)][last_chars(offsets) >= part.offset].sum())

    def best_sentences(self) -> list[tuple[Sentence, float]]:
        """The sentences to show, each with its score as a share of the best one's."""
        log_probs = -np.logaddexp(0, -self.sentence_logits)
        shares = np.exp(log_probs - log_probs.max()).round(SCORE_DIGITS)
        best = np.argsort(-shares, kind="stable")[:_MAX_SENTENCES_PER_ARTICLE]
        return [
            (self.passage.sentences[i], float(shares[i]))
            for i in best
            if shares[i] >= _MIN_SENTENCE_SHARE
        ]


def explain(scores: Scores) -> Iterator[PartVerdict]:
    output, readings = scores.output, _readings(scores)
    logits = output.statement_logits
    statements = [0.0] * len(scores.parts) if logits is None else logits.tolist()
    for part, probs, statement in zip(
        scores.parts, output.probs.cpu(), statements, strict=True
    ):
        own = [next(readings) for _ in part.passages]
        if output.stance_logits is None:
            evidence, questioned = _explain_ranking(part, own)
        else:
            evidence, questioned = _explain_stances(part, own, probs.numpy())
        is_open = all(r.stances is not None and r.stances.argmax() == NEITHER for r in own)
        is_statement = statement > _MIN_STATEMENT_LOGIT
        yield PartVerdict(part.span, probs, evidence, questioned, is_statement, is_open)


def _readings(scores: Scores) -> Iterator[_Reading]:
    output = scores.output
    weights, sentences, claim_scores, passage_attention = (
        tensor.cpu().numpy()
        for tensor in (
            output.passage_weights,
            output.sentence_logits,
            output.claim_attention
            if output.doubt_logits is None
            else output.doubt_logits.sigmoid(),
            output.passage_attention,
        )
    )
    logits = output.stance_logits
    stances = None if logits is None else logits.softmax(-1).cpu().numpy()
    passages = (passage for part in scores.parts for passage in part.passages)
    for row, passage in enumerate(passages):
        yield _Reading(
            passage,
            float(weights[row]),
            None if stances is None else stances[row],
            sentences[row, : len(passage.sentences)],
            (scores.claim_offsets[row], claim_scores[row]),
            (scores.passage_offsets[row], passage_attention[row]),
        )


def _explain_ranking(
    part: Part, readings: list[_Reading]
) -> tuple[list[Annotation], list[Annotation]]:
    evidence = [hit for r in readings for hit in _evidence(r, r.weight, None)]
    strongest = max(readings, key=lambda reading: reading.weight)
    salient = _top_words(_claim_words(part, strongest), part.text)
    return evidence, _questioned(part, salient, "salient", 1.0)


def _explain_stances(
    part: Part, readings: list[_Reading], probs: Floats
) -> tuple[list[Annotation], list[Annotation]]:
    label = int(probs.argmax())
    stances = np.array([reading.stances for reading in readings])
    strengths = stances * np.array([reading.weight for reading in readings])[:, None]
    # Every article that takes a side is shown, and the best one behind the verdict.
    sides = {
        row: int(own[:NEITHER].argmax())
        for row, own in enumerate(stances)
        if own[:NEITHER].max() >= min(own[NEITHER], _MIN_STANCE)
    }
    for side in STANCES_BEHIND.get(label, []):
        sides[int(strengths[:, side].argmax())] = side
    evidence = [
        hit
        for row, side in sides.items()
        for hit in _evidence(readings[row], float(strengths[row, side]), STANCES[side])
    ]
    if label == SUPPORTED:
        return evidence, []

    if label in (REFUTED, MIXED):
        kind, reading = "contradicted", readings[int(strengths[:, REFUTES].argmax())]
    else:
        kind, reading = "unsupported", min(readings, key=lambda r: r.doubt(part))
    spans = doubted_spans(_claim_words(part, reading))
    return evidence, _questioned(part, spans, kind, float(probs[label]))


def _evidence(reading: _Reading, strength: float, stance: str | None) -> Iterator[Annotation]:
    passage = reading.passage
    for (article, (start, end), offset), share in reading.best_sentences():
        words = _score_words(
            passage.text, Span(offset, offset + end - start), *reading.passage_tokens
        )
        shift = start - offset
        yield {
            "article": article.index,
            "start": start,
            "end": end,
            "text": article.text[start:end],
            "source": article.source,
            "credibility": article.credibility,
            "score": strength * share,
            "stance": stance,
            "words": [
                {"start": word.start + shift, "end": word.end + shift, "score": word.score}
                for word in _top_words(words, passage.text)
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
    return _score_words(part.text, Span(part.offset, len(part.text)), *reading.claim_tokens)


def _score_words(
    text: str, span: Span, offsets: Offsets, piece_scores: Floats
) -> list[ScoredSpan]:
    """Score each word by its best piece, as a share of the top word's."""
    by_char = np.zeros(len(text), dtype=np.float32)
    np.maximum.at(by_char, last_chars(offsets), piece_scores[: len(offsets)])
    words = [word.span() for word in WORD.finditer(text, *span)]
    scores = [float(by_char[start:end].max()) for start, end in words]
    top = max(scores, default=0.0) or 1.0
    return [
        ScoredSpan(*word, round(score / top, SCORE_DIGITS))
        for word, score in zip(words, scores, strict=True)
    ]


def _top_words(words: list[ScoredSpan], text: str) -> list[ScoredSpan]:
    content = [word for word in words if is_content(text[word.start : word.end])]
    return sorted(content or words, key=lambda word: -word.score)[:_MAX_WORDS]
