"""What a network takes and gives.

Shapes use P for passages, C and A for the most tokens in a claim and in a passage,
and S for the most sentences in a passage. A part is one sentence of a claim.
"""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

UNKNOWN = -1


class Batch(NamedTuple):
    """Passages, each paired with the part that it was chosen for."""

    states: Tensor
    """(n_tokens, width): each pair's claim tokens, then its passage tokens."""
    matches: Tensor
    """(n_tokens,): 1 where the token's word is also in the other text of its pair."""
    claim_lengths: Tensor
    """(P,)"""
    passage_lengths: Tensor
    """(P,)"""
    sentence_ids: Tensor
    """(P, A): each token's sentence, or -1 for titles and padding."""
    part_ids: Tensor
    """(P,): from 0, with no part left out."""
    sources: Tensor
    """(P, source_width): zeros for a network that does not use sources."""
    credibility: Tensor
    """(P,)"""
    summaries: Tensor | None = None
    """(P, width): the encoder's state for the pair as a whole."""
    stances: Tensor | None = None
    """(P, 3): the encoder's own logits for supports, refutes and neither."""

    @property
    def n_parts(self) -> int:
        return int(self.part_ids.max()) + 1

    @property
    def starts(self) -> Tensor:
        """(P,): the row of `states` at which each pair starts."""
        lengths = self.claim_lengths + self.passage_lengths
        return lengths.cumsum(0) - lengths


class Output(NamedTuple):
    probs: Tensor
    """(n_parts, n_labels)"""
    passage_weights: Tensor
    """(P,): how much each passage counts, from 0 to 1."""
    sentence_logits: Tensor
    """(P, S): which of a passage's sentences matter."""
    claim_attention: Tensor
    """(P, C)"""
    passage_attention: Tensor
    """(P, A)"""
    stance_logits: Tensor | None = None
    """(P, 3): supports, refutes and neither. None from a network that only ranks,
    as are the fields below."""
    doubt_logits: Tensor | None = None
    """(P, C): which of the claim's tokens a passage contradicts or lacks."""
    statement_logits: Tensor | None = None
    """(n_parts,): whether a part states something that could be checked."""


class Gold(NamedTuple):
    """Training targets; UNKNOWN wherever there is none."""

    labels: Tensor
    """(n_claims,)"""
    weights: Tensor
    """(n_claims,): of each verdict in the loss."""
    parts_per_claim: list[int]
    passages_per_claim: list[int]
    stances: Tensor
    """(P,)"""
    sentences: Tensor
    """(P, S): 1 for evidence, 0 for other sentences."""
    doubts: Tensor
    """(P, C): 1 for a questioned token, 0 for others."""
    statements: Tensor
    """(n_parts,): 1 for a statement, 0 for a greeting or the like."""


@dataclass(frozen=True)
class Settings:
    """
    task: "stance" reads each article's stance and weighs them by credibility.
        "pooled" is the paper's classifier, for any labels.
    width: The width of every layer.
    n_heads, n_blocks: Of the self-attention modules.
    use_sources: Whether the gated affine transformation sees the source vector.
    dropout, attention_dropout: Rates during training.
    claim_dropout: The share of a claim's tokens hidden in training, so that the network
        does not learn claims by heart.
    """

    task: str
    width: int
    n_heads: int
    n_blocks: int
    use_sources: bool
    dropout: float
    attention_dropout: float
    claim_dropout: float
