"""Align gold labels and evidence with what the network read, and find the loss."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch

from ..network.loss import summed_loss
from ..network.rule import NEITHER
from ..network.tasks import Task
from ..network.types import UNKNOWN, Gold
from ..reading.claims import STANCES
from ..reading.selection import Part, Passage
from .model import Gradients, Scores, pair_sizes

_TRAINED_FIELDS = ("probs", "stance_logits", "sentence_logits")


class Lesson(NamedTuple):
    """A training claim, as it is read."""

    parts: list[Part]
    label: int
    evidence: Sequence[Mapping[str, Any]] | None


def loss_and_gradients(
    task: Task, lessons: Sequence[Lesson], scores: Scores, label_weights: Sequence[float]
) -> tuple[float, Gradients]:
    """Give the loss summed over claims, and its gradient for the network's output."""
    leaves = {
        name: tensor.detach().requires_grad_()
        for name in _TRAINED_FIELDS
        if (tensor := getattr(scores.output, name)) is not None
    }
    gold = _make_gold(lessons, scores, label_weights)
    loss = summed_loss(task, scores.output._replace(**leaves), gold)
    loss.backward()
    return loss.item(), {n: leaf.grad for n, leaf in leaves.items() if leaf.grad is not None}


def _make_gold(
    lessons: Sequence[Lesson], scores: Scores, label_weights: Sequence[float]
) -> Gold:
    sentences = torch.full(scores.output.sentence_logits.shape, float(UNKNOWN))
    stances: list[int] = []
    for lesson in lessons:
        # Gold evidence does not say which of several parts it bears on.
        evidence = lesson.evidence if len(lesson.parts) == 1 else None
        for passage in (passage for part in lesson.parts for passage in part.passages):
            stance, marks = passage_targets(passage, evidence)
            marks = marks[: sentences.shape[1]]
            sentences[len(stances), : len(marks)] = torch.tensor(marks)
            stances.append(stance)
    device = scores.output.probs.device
    return Gold(
        labels=torch.tensor([lesson.label for lesson in lessons], device=device),
        label_weights=torch.tensor(label_weights, device=device),
        parts_per_claim=[len(lesson.parts) for lesson in lessons],
        passages_per_claim=[len(pair_sizes(lesson.parts)) for lesson in lessons],
        stances=torch.tensor(stances, device=device),
        sentences=sentences.to(device),
    )


def passage_targets(
    passage: Passage, evidence: Sequence[Mapping[str, Any]] | None
) -> tuple[int, list[bool]]:
    """Give a passage's stance and, if only some of its sentences are gold, which."""
    if evidence is None:
        return UNKNOWN, []
    spans = [span for span in evidence if span["article"] == passage.article.index]
    if not spans:
        return NEITHER, []
    marks = [
        any(span["start"] < end and start < span["end"] for span in spans)
        for (start, end), _ in passage.sentences
    ]
    if not any(marks):
        return UNKNOWN, []
    stance, *others = {span["stance"] for span in spans}
    known = stance is not None and not others
    return STANCES.index(stance) if known else UNKNOWN, [] if all(marks) else marks
