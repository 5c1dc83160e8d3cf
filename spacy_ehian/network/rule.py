"""The fixed rule that weighs each side of a verdict by credibility, and joins a claim's parts.

The network says what the articles say, whoever wrote them. Each side then counts at the
credibility of the best article that takes it. So raising an article's credibility can only
raise the probability of its side, and no crowd of doubtful articles adds up to a verdict.
"""

import torch
from torch import Tensor

SUPPORTED, REFUTED, MIXED, UNVERIFIED = range(4)
SUPPORTS, REFUTES, NEITHER = range(3)
STANCES_BEHIND = {SUPPORTED: [SUPPORTS], REFUTED: [REFUTES], MIXED: [SUPPORTS, REFUTES]}

# A source is believed in full from the credibility of an unknown one.
_FULL_TRUST = 0.5
# Up to this gap in credibility two sources are peers; from that one, the better decides.
_PEER_GAP, _DECIDING_GAP = 0.1, 0.4
# By this much a claim's label is kept ahead of the others.
_MARGIN = 1e-4


def trust(credibility: Tensor) -> Tensor:
    return (credibility / _FULL_TRUST).clamp(max=1)


def overruled(gap: Tensor) -> Tensor:
    """How far a source gives way to an opposing one that is this much more credible."""
    return ((gap - _PEER_GAP) / (_DECIDING_GAP - _PEER_GAP)).clamp(0, 1)


def sides_of(probs: Tensor) -> Tensor:
    """Turn (..., 4) probabilities into those of supporting and of refuting."""
    return probs[..., :MIXED] + probs[..., MIXED, None]


def find_backers(article_probs: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor]:
    """Say which articles take each side alone, and which hold evidence for it.

    article_probs: (..., n_articles, 4)
    evidence: (..., n_articles, 2). The probability of each article's best sentence.
    """
    takes_side = sides_of(article_probs) > 0.5
    eligible = evidence * (takes_side | ~takes_side.flip(-1))
    return takes_side, (eligible > 0) & (2 * eligible >= eligible.amax(-2, keepdim=True))


def side_credibility(takes_side: Tensor, has_evidence: Tensor, credibility: Tensor) -> Tensor:
    """Give (..., 2). What articles say only together counts as the least credible of them."""
    credibility = credibility[..., None]
    alone = torch.where(takes_side, credibility, -1).amax(-2)
    together = torch.where(has_evidence, credibility, 2).amin(-2)
    found = torch.where(takes_side.any(-2), alone, together)
    # If every article takes the other side, any doubt is about those same articles.
    return torch.where(found > 1, found.flip(-1), found)


def weigh(probs: Tensor, credibility: Tensor) -> Tensor:
    """Turn what the articles say into a verdict, given the credibility of its two sides."""
    believed = trust(credibility)
    opposed = believed * (1 - overruled(credibility.flip(-1) - credibility))
    both, mixed = opposed.amin(-1, keepdim=True), probs[..., MIXED, None]
    one_side = probs[..., :MIXED] * believed + mixed * (opposed - both)
    lost = (probs[..., :MIXED] * (1 - believed)).sum(-1) + mixed[..., 0] * (
        1 - opposed.amax(-1)
    )
    return torch.cat([one_side, mixed * both, (probs[..., UNVERIFIED] + lost)[..., None]], -1)


def combine_parts(probs: Tensor) -> Tensor:
    """Give a claim the label of its worst part, so that it holds only if all its parts do.

    It is as likely to be supported as its weakest part, and to be refuted as its most
    refuted one, so that both follow credibility as they do in a single part.
    """
    if len(probs) == 1:
        return probs[0]
    labels = probs.argmax(-1)
    label = next((x for x in (REFUTED, MIXED, UNVERIFIED) if x in labels), SUPPORTED)
    decided = torch.stack([probs[:, SUPPORTED].min(), probs[:, REFUTED].max()])
    rest, undecided = (1 - decided.sum()).relu(), probs[:, MIXED:].amax(0) + _MARGIN
    mixed = rest * undecided[0] / undecided.sum()
    # `mixed` and `unverified` share what is left, in a way that keeps the claim's label on top.
    if label in (SUPPORTED, REFUTED):
        upper = (decided[label] - _MARGIN).clamp(min=rest / 2)
        mixed = mixed.clamp(rest - upper, upper)
    else:
        lower = (decided.max().clamp(min=rest / 2) + _MARGIN).clamp(max=rest)
        mixed = mixed.clamp(min=lower) if label == MIXED else mixed.clamp(max=rest - lower)
    combined = torch.cat([decided, mixed[None], (rest - mixed)[None]])
    if combined.argmax() == label:
        return combined
    # Near a three-way tie another label can still be ahead. It is then evened with this one.
    is_level = combined >= combined[label]
    level = combined.where(~is_level, combined[is_level].mean() - _MARGIN / 4)
    return level.index_add(0, labels.new_tensor([label]), (1 - level.sum())[None])
