"""Give each part's verdict, with the evidence and the questioned spans that go with it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..network.rule import MIXED, REFUTED, REFUTES, STANCES_BEHIND, SUPPORTED
from ..text.passages import Part
from ..text.sentences import Span
from .cues import Floats
from .evidence import ranked_evidence, stance_evidence
from .model import Scores
from .questioned import doubted_words, salient_sentences, salient_words
from .readings import Annotation, Reading, as_array, read_scores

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


def explain(scores: Scores) -> Iterator[PartVerdict]:
    output, readings = scores.output, read_scores(scores)
    statements, sentence_weights = map(
        as_array, (output.statement_logits, output.claim_sentence_weights)
    )
    for row, (part, probs) in enumerate(zip(scores.parts, output.probs.cpu(), strict=True)):
        own = list(islice(readings, len(part.passages)))
        if output.stance_logits is not None:
            evidence, questioned = _explain_stances(part, own, probs.numpy())
        else:
            evidence = [hit for reading in own for hit in ranked_evidence(reading)]
            questioned = (
                salient_words(part, own)
                if sentence_weights is None
                else salient_sentences(part, sentence_weights[row])
            )
        is_open = output.stance_logits is not None and all(r.side is None for r in own)
        is_statement = statements is None or bool(statements[row] > _MIN_STATEMENT_LOGIT)
        yield PartVerdict(part.span, probs, evidence, questioned, is_statement, is_open)


def _explain_stances(
    part: Part, readings: list[Reading], probs: Floats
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
        for hit in stance_evidence(reading, sides.get(row))
    ]
    if label == SUPPORTED:
        return evidence, []

    if label in (REFUTED, MIXED):
        kind, reading = "contradicted", readings[int(strengths[:, REFUTES].argmax())]
    else:
        kind, reading = "unsupported", max(readings, key=lambda r: r.relevance)
    return evidence, doubted_words(part, reading, kind, float(probs[label]))
