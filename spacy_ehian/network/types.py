"""What a classifier takes and gives: the paper's EHIAN, and every baseline.

Shapes use P for passages, C and A for the most tokens in a claim and in a passage,
and S for the most sentences in a passage. A part is one sentence of a claim.
"""

from typing import NamedTuple

from torch import Tensor


class Sizes(NamedTuple):
    """The sizes of a network that depend on its encoder and its training data."""

    input_width: int
    source_width: int
    n_labels: int
    n_domains: int = 0
    n_speakers: int = 0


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
    """(P,): the number of each passage's part, from 0. Every part has a passage."""
    sources: Tensor
    """(P, source_width): zeros for a network that does not use sources."""
    credibility: Tensor
    """(P,)"""
    state_rows: Tensor | None = None
    """(n_tokens,): if equal tokens share one row of `states`, each token's row."""
    summaries: Tensor | None = None
    """(P, width): the encoder's state for the pair as a whole."""
    stances: Tensor | None = None
    """(P, 3): the encoder's own logits for supports, refutes and neither."""
    claim_sentence_ids: Tensor | None = None
    """(n_parts, C): each token's sentence, where a part is a whole claim."""
    domains: Tensor | None = None
    """(P,): the id of each passage's domain, or 0 for a rare or unknown one."""
    speakers: Tensor | None = None
    """(n_parts,): the id of each part's speaker, or 0 for a rare or unknown one."""
    ngram_logits: Tensor | None = None
    """(n_parts, n_labels): from the linear model."""

    def by_token(self, values: Tensor) -> Tensor:
        """Expand values that have a row for each row of `states` to a row for each token."""
        return values if self.state_rows is None else values.index_select(0, self.state_rows)

    @property
    def passages_per_part(self) -> Tensor:
        return self.part_ids.bincount()

    @property
    def first_passages(self) -> Tensor:
        """(n_parts,): the row of each part's first passage."""
        return self.passages_per_part.cumsum(0) - self.passages_per_part

    @property
    def n_parts(self) -> int:
        return int(self.part_ids.max()) + 1

    @property
    def starts(self) -> Tensor:
        """(P,): the token at which each pair starts."""
        lengths = self.claim_lengths + self.passage_lengths
        return lengths.cumsum(0) - lengths


class Output(NamedTuple):
    """A classifier's scores. A field that the network does not score is None."""

    probs: Tensor
    """(n_parts, n_labels)"""
    passage_weights: Tensor | None = None
    """(P,): how much each passage counts, from 0 to 1."""
    sentence_logits: Tensor | None = None
    """(P, S): which of a passage's sentences matter."""
    passage_attention: Tensor | None = None
    """(P, A)"""
    claim_attention: Tensor | None = None
    """(P, C)"""
    claim_sentence_weights: Tensor | None = None
    """(n_parts, S): which sentences of a whole claim matter."""
    passage_probs: Tensor | None = None
    """(P, n_labels): from a network that learns from each pair apart."""
    own_probs: Tensor | None = None
    """(n_parts, n_labels): the neural layers' probabilities, before n-grams were added."""
