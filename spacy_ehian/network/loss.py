"""The training loss."""

import torch
from torch import Tensor
from torch.nn import functional

from .base import Network
from .rule import REFUTES, STANCES_BEHIND, SUPPORTS
from .types import UNKNOWN, Gold, Output

# The rule's probabilities reach 0, where a plain logarithm's gradient has no bound.
_RULE_FLOOR, _SOFTMAX_FLOOR = 1e-2, 1e-12


def summed_loss(network: Network, output: Output, gold: Gold) -> Tensor:
    """The loss of the verdicts (eq. 13), and the cross-entropy of all else that is known."""
    loss = _verdict_loss(network, output, gold)
    if output.stance_logits is None:
        return loss
    assert output.statement_logits is not None
    stances = _with_implied_stances(output.stance_logits.detach(), gold)
    return (
        loss
        + functional.cross_entropy(
            output.stance_logits, stances, ignore_index=UNKNOWN, reduction="sum"
        )
        + explanation_loss(output, gold)
        + _marking_loss(output.statement_logits[:, None], gold.statements[:, None])
    )


def explanation_loss(output: Output, gold: Gold) -> Tensor:
    assert output.sentence_logits is not None
    assert output.doubt_logits is not None
    sentences = _marking_loss(output.sentence_logits, gold.sentences)
    return sentences + _marking_loss(output.doubt_logits, gold.doubts)


def _verdict_loss(network: Network, output: Output, gold: Gold) -> Tensor:
    floor = _SOFTMAX_FLOOR if output.stance_logits is None else _RULE_FLOOR

    def log(probs: Tensor) -> Tensor:
        return ((probs + floor) / (1 + floor)).log()

    if output.passage_probs is not None:
        pairs = log(output.passage_probs).split(gold.passages_per_claim)
        log_probs = torch.stack([own.mean(0) for own in pairs])
    else:
        probs = output.probs if output.own_probs is None else output.own_probs
        log_probs = log(network.by_claim(probs, gold.parts_per_claim))
    return functional.nll_loss(log_probs, gold.labels, reduction="none") @ gold.weights


def _marking_loss(logits: Tensor, marks: Tensor) -> Tensor:
    # A last sentence in which the tokenizer found nothing has no logit.
    marks = marks[:, : logits.shape[1]]
    known = marks != UNKNOWN
    losses = functional.binary_cross_entropy_with_logits(
        logits, marks.clamp(min=0), reduction="none"
    )
    # Softened by length, so that a long row does not drown out the verdict.
    return ((losses * known).sum(1) / known.sum(1).clamp(min=1).sqrt()).sum()


def _with_implied_stances(logits: Tensor, gold: Gold) -> Tensor:
    """Where only the verdict is known, credit it to the passage that leans to it most.

    The rule alone has no gradient towards a side that no passage takes yet.
    """
    stances = gold.stances.to("cpu", copy=True)
    leans = (logits[:, SUPPORTS] - logits[:, REFUTES]).cpu().split(gold.passages_per_claim)
    claims = zip(
        gold.labels.tolist(), stances.split(gold.passages_per_claim), leans, strict=True
    )
    for label, own, lean in claims:
        if (own == UNKNOWN).all():
            for stance in STANCES_BEHIND.get(label, ()):
                own[lean.argmax() if stance == SUPPORTS else lean.argmin()] = stance
    return stances.to(logits.device)
