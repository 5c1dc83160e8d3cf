"""How the default model turns its articles' stances into a verdict.

Each article pushes one way only, by the gap between its probabilities of supporting
and of refuting. The strongest push on each side counts, so that no number of weak or
unrelated articles adds up to a verdict. Raising an article's credibility can then
only raise the probability of the label that it leans to.
"""

import torch
from torch import Tensor

from .layers import max_by

SUPPORTED, REFUTED, MIXED, UNVERIFIED = range(4)
SUPPORTS, REFUTES, NEITHER = range(3)
STANCES_BEHIND = {SUPPORTED: [SUPPORTS], REFUTED: [REFUTES], MIXED: [SUPPORTS, REFUTES]}

# A source is believed in full from the credibility of an unknown one.
_FULL_TRUST = 0.5
# Up to this gap in credibility two sources are peers; from that one, the better decides.
_PEER_GAP, _DECIDING_GAP = 0.1, 0.4
# An unrelated article leans a little by chance, and that overrules no one.
_CHANCE_LEAN = 0.05


def weigh_stances(
    stances: Tensor, credibility: Tensor, part_ids: Tensor, n_parts: int
) -> tuple[Tensor, Tensor]:
    """Give each part's four probabilities, and how much each passage counted.

    stances: (P, 3) probabilities. A lone trusted passage gives the verdict its own.
    """
    supports, refutes = stances[:, SUPPORTS], stances[:, REFUTES]
    lean = supports - refutes
    trust = (credibility / _FULL_TRUST).clamp(max=1)

    gap = credibility[None] - credibility[:, None]
    outranked = ((gap - _PEER_GAP) / (_DECIDING_GAP - _PEER_GAP)).clamp(0, 1)
    opposed = (part_ids[None] == part_ids[:, None]) & (lean[None] * lean[:, None] < 0)
    firmness = (lean.abs() - _CHANCE_LEAN).relu() / (1 - _CHANCE_LEAN)
    weights = trust * (1 - (outranked * opposed * firmness[None]).amax(1))

    pro = max_by(weights * lean.relu(), part_ids, n_parts)
    con = max_by(weights * (-lean).relu(), part_ids, n_parts)
    # What is left of an article that takes a side, but might take either.
    torn = trust * supports.minimum(refutes) / (1 - trust * lean.abs()).clamp(min=1e-6)
    either = max_by(torn.clamp(max=0.5), part_ids, n_parts)
    undecided = (1 - pro) * (1 - con)
    probs = [
        pro * (1 - con) + undecided * either,
        con * (1 - pro) + undecided * either,
        pro * con,
        undecided * (1 - 2 * either),
    ]
    return torch.stack(probs, -1), weights


def combine_parts(probs: Tensor) -> Tensor:
    """Give a claim the label of its worst part, so that it holds only if all do.

    It is as likely to be supported as its weakest part, and to be refuted as its most
    refuted one, so that both follow credibility as they do in a single part.
    """
    if len(probs) == 1:
        return probs[0]
    labels = probs.argmax(-1)
    label = next((x for x in (REFUTED, MIXED, UNVERIFIED) if x in labels), SUPPORTED)
    own = probs[labels == label]
    worst = own[own[:, label].argmin() if label == SUPPORTED else own[:, label].argmax()]
    supported, refuted = probs[:, SUPPORTED].min(), probs[:, REFUTED].max()
    rest = worst[MIXED:] + 1e-9
    rest = rest / rest.sum() * (1 - supported - refuted).relu()
    combined = torch.cat([torch.stack([supported, refuted]), rest])
    # With a part near a tie, these could favour another label.
    return combined if combined.argmax() == label else worst
