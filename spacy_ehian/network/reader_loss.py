"""The reader's loss. A target is the set of outcomes that the gold allows."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .reader import ReaderOutput
from .rule import UNVERIFIED

NO_STATEMENT = 4
"""The fifth outcome of a part, after the four labels."""

_FLOOR = 1e-7
# If a greeting is taken for a statement after all, it must not be called supported.
_NO_STATEMENT_WEIGHT = 0.1


class ReaderTargets(NamedTuple):
    """In the order of the `ReaderOutput`. A weight of 0 means that nothing is known."""

    outcomes: Tensor
    """(P, 5): the allowed ones."""
    part_weights: Tensor
    articles: Tensor
    """(P * N, 4)"""
    article_weights: Tensor
    sentences: Tensor
    """(P * S, 3)"""
    sentence_weights: Tensor
    doubts: Tensor
    """(C,): 1 for a questioned token."""
    doubt_weights: Tensor


def reader_losses(output: ReaderOutput, targets: ReaderTargets) -> dict[str, Tensor]:
    """Give each head's loss, summed over the windows."""
    logits = output.statement_logits[:, None]
    outcomes = torch.cat([output.probs * logits.sigmoid(), (-logits).sigmoid()], -1)
    states_nothing = targets.outcomes[:, :NO_STATEMENT].sum(-1) == 0
    as_unverified = (
        -(output.unweighted[:, UNVERIFIED] + _FLOOR).log()
        * states_nothing
        * _NO_STATEMENT_WEIGHT
    )
    doubts = functional.binary_cross_entropy_with_logits(
        output.doubt_logits, targets.doubts, reduction="none"
    )
    articles = _surprise(output.article_logits.softmax(-1), targets.articles)
    sentences = _surprise(output.sentence_logits.softmax(-1), targets.sentences)
    return {
        "verdicts": (_surprise(outcomes, targets.outcomes) + as_unverified)
        @ targets.part_weights,
        "articles": articles @ targets.article_weights,
        "sentences": sentences @ targets.sentence_weights,
        "doubts": doubts @ targets.doubt_weights,
    }


def _surprise(probs: Tensor, allowed: Tensor) -> Tensor:
    return -((probs * allowed).sum(-1) + _FLOOR).log()
