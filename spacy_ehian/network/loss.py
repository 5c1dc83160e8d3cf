"""The training loss."""

import torch
from torch import Tensor
from torch.nn import functional

from .rule import REFUTES, STANCES_BEHIND, SUPPORTS
from .tasks import Task
from .types import UNKNOWN, Gold, Output

# The rule's probabilities reach 0, where a plain logarithm's gradient has no bound.
_RULE_FLOOR, _SOFTMAX_FLOOR = 1e-2, 1e-12


def summed_loss(task: Task, output: Output, gold: Gold) -> Tensor:
    """Cross-entropy of the verdicts (eq. 13), and of stances and evidence where known."""
    parts = output.probs.split(gold.parts_per_claim)
    probs = torch.stack([task.combine(own) for own in parts])
    floor = _SOFTMAX_FLOOR if output.stance_logits is None else _RULE_FLOOR
    log_probs = ((probs + floor) / (1 + floor)).log()
    loss = functional.nll_loss(log_probs, gold.labels, gold.label_weights, reduction="sum")
    if output.stance_logits is None:
        return loss
    stances = _with_implied_stances(output.stance_logits.detach(), gold)
    loss = loss + functional.cross_entropy(
        output.stance_logits, stances, ignore_index=UNKNOWN, reduction="sum"
    )
    known = gold.sentences != UNKNOWN
    by_sentence = functional.binary_cross_entropy_with_logits(
        output.sentence_logits, gold.sentences.clamp(min=0), reduction="none"
    )
    # Softened by length, so that a long passage does not drown out the verdict.
    by_passage = (by_sentence * known).sum(1) / known.sum(1).clamp(min=1).sqrt()
    return loss + by_passage.sum()


def _with_implied_stances(logits: Tensor, gold: Gold) -> Tensor:
    """Where only the verdict is known, credit it to the passage that leans to it most.

    The rule alone has no gradient towards a side that no passage takes yet.
    """
    stances = gold.stances.clone()
    leans = (logits[:, SUPPORTS] - logits[:, REFUTES]).split(gold.passages_per_claim)
    claims = zip(
        gold.labels.tolist(), stances.split(gold.passages_per_claim), leans, strict=True
    )
    for label, own, lean in claims:
        if (own == UNKNOWN).all():
            for stance in STANCES_BEHIND.get(label, ()):
                own[lean.argmax() if stance == SUPPORTS else lean.argmin()] = stance
    return stances
