"""Align gold labels and evidence with what the network read, and find the loss."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ..encoders.base import Offsets
from ..network.base import Network
from ..network.loss import summed_loss
from ..network.rule import NEITHER, SUPPORTS
from ..network.types import UNKNOWN, Gold
from ..schema.claims import STANCES
from ..text.passages import Part, Passage
from ..text.sentences import Span
from .features import last_chars
from .model import Gradients, Scores, pair_sizes

_TRAINED_FIELDS = (
    "probs",
    "passage_probs",
    "own_probs",
    "stance_logits",
    "sentence_logits",
    "doubt_logits",
    "statement_logits",
)


class Lesson(NamedTuple):
    """A training claim, as it is read."""

    parts: list[Part]
    label: int
    gold: Mapping[str, Any]
    weight: float
    """Of its verdict in the loss."""


def loss_and_gradients(
    network: Network, lessons: Sequence[Lesson], scores: Scores
) -> tuple[float, Gradients]:
    """Give the loss summed over claims, and its gradient for the network's output."""
    leaves = {
        name: tensor.detach().requires_grad_()
        for name in _TRAINED_FIELDS
        if (tensor := getattr(scores.output, name)) is not None
    }
    gold = make_gold(lessons, scores.claim_offsets, scores.output.probs.device)
    loss = summed_loss(network, scores.output._replace(**leaves), gold)
    loss.backward()
    return loss.item(), {n: leaf.grad for n, leaf in leaves.items() if leaf.grad is not None}


def make_gold(
    lessons: Sequence[Lesson], claim_offsets: Sequence[Offsets], device: torch.device
) -> Gold:
    rows = [
        (x, part, passage) for x in lessons for part in x.parts for passage in part.passages
    ]
    n_sentences = max(1, *(len(passage.sentences) for *_, passage in rows))
    sentences = np.full((len(rows), n_sentences), UNKNOWN, np.float32)
    doubts = np.full((len(rows), max(1, *map(len, claim_offsets))), UNKNOWN, np.float32)
    stances = []
    for row, ((parts, _, gold, _), part, passage) in enumerate(rows):
        # Gold evidence does not say which of several parts it bears on.
        evidence = gold["evidence"] if len(parts) == 1 else None
        stance, marks = passage_targets(passage, evidence)
        stances.append(stance)
        sentences[row, : len(marks)] = marks
        # Gold spans do not say which of several silent articles lacks them.
        is_cited = evidence is not None and stance != NEITHER
        if gold["questioned"] is not None and (is_cited or len(part.passages) == 1):
            offsets = claim_offsets[row]
            spans = () if stance == SUPPORTS else gold["questioned"]
            doubts[row, : len(offsets)] = _token_marks(part, offsets, spans)
    statements = [float(x.gold["is_statement"] is not False) for x in lessons for _ in x.parts]

    def tensor(values: object) -> torch.Tensor:
        return torch.as_tensor(values, device=device)

    return Gold(
        labels=tensor([lesson.label for lesson in lessons]),
        weights=tensor([lesson.weight for lesson in lessons]),
        parts_per_claim=[len(lesson.parts) for lesson in lessons],
        passages_per_claim=[len(pair_sizes(lesson.parts)) for lesson in lessons],
        stances=tensor(stances),
        sentences=tensor(sentences),
        doubts=tensor(doubts),
        statements=tensor(statements),
    )


def _token_marks(
    part: Part, offsets: Offsets, spans: Sequence[Mapping[str, int]]
) -> NDArray[np.int64]:
    places = last_chars(offsets) - part.offset + part.span.start
    marks = np.where(places < part.span.start, UNKNOWN, 0)
    for span in spans:
        marks[(max(span["start"], part.span.start) <= places) & (places < span["end"])] = 1
    return marks


def passage_targets(
    passage: Passage, evidence: Sequence[Mapping[str, Any]] | None
) -> tuple[int, list[bool]]:
    """Give a passage's stance and, if only some of its sentences are gold, which."""
    if evidence is None:
        return UNKNOWN, []
    articles = {sentence.article.index for sentence in passage.sentences}
    spans = [span for span in evidence if span["article"] in articles]
    if not spans:
        return NEITHER, []
    marks = [is_marked(spans, article.index, span) for article, span, _ in passage.sentences]
    if not any(marks):
        return UNKNOWN, []
    stance, *others = {span["stance"] for span in spans}
    known = stance is not None and not others
    return STANCES.index(stance) if known else UNKNOWN, [] if all(marks) else marks


def is_marked(evidence: Sequence[Mapping[str, Any]], article: int, sentence: Span) -> bool:
    spans = (own for own in evidence if own["article"] == article)
    return any(own["start"] < sentence.end and sentence.start < own["end"] for own in spans)
