"""Evidence-aware Hierarchical Interactive Attention Networks (Wu et al., IJCAI 2020).

https://doi.org/10.24963/ijcai.2020/193
"""

import torch
from torch import Tensor, nn

from .layers import (
    AttentionBlock,
    GatedAffine,
    SelfAttention,
    SymmetricInteraction,
    Tokens,
    average_article,
    join,
    pad,
    sum_by,
)
from .tasks import TASKS, Evidence, Inference
from .types import Batch, Output, Settings


class EHIAN(nn.Module):
    def __init__(
        self, settings: Settings, *, input_width: int, source_width: int, n_labels: int
    ) -> None:
        super().__init__()
        width, n_heads = settings.width, settings.n_heads
        self.claim_dropout = nn.Dropout(settings.claim_dropout)
        self.projection = nn.Linear(input_width, width)
        self.input_norm = nn.LayerNorm(width)
        self.match_vector = nn.Parameter(torch.randn(width) / 2)
        self.dropout = nn.Dropout(settings.dropout)
        self.claim_attention, self.article_attention = (
            SelfAttention(width, n_heads, settings.n_blocks, settings.attention_dropout)
            for _ in range(2)
        )
        self.interaction = SymmetricInteraction(width)
        self.gated_affine = GatedAffine(width, source_width)
        self.global_interaction = AttentionBlock(width, n_heads, settings.attention_dropout)
        self.task = TASKS[settings.task](settings, input_width, n_labels)

    def forward(self, batch: Batch) -> Output:
        claim, article = self._embed(batch)
        evidence = self._interact(claim, article, batch.sources)

        weights = self.task.relevance(evidence, batch)
        groups = batch.part_ids, batch.n_parts
        average = self._interact(
            average_article(claim, weights, *groups),
            average_article(article, weights, *groups),
            sum_by(batch.sources * weights[:, None], *groups)
            / sum_by(weights, *groups)[:, None],
        )
        return self.task(evidence, self._infer(evidence, average, batch.part_ids), batch)

    def _embed(self, batch: Batch) -> tuple[Tokens, Tokens]:
        states = self.dropout(self.input_norm(self.projection(batch.states)))
        states = states + batch.matches[:, None] * self.match_vector
        starts = batch.starts
        claim = pad(states, starts, batch.claim_lengths)
        kept = self.claim_dropout(claim.mask) > 0
        return (
            Tokens(claim.states * kept[..., None], claim.mask),
            pad(states, starts + batch.claim_lengths, batch.passage_lengths),
        )

    def _interact(self, claim: Tokens, article: Tokens, sources: Tensor) -> Evidence:
        """The internal interaction layer and the gated affine transformation."""
        claim, article = self.claim_attention(claim), self.article_attention(article)
        joined = join(claim, self.interaction(claim, article), article)
        return Evidence(claim, self.gated_affine(joined, sources))

    def _infer(self, evidence: Evidence, average: Evidence, part_ids: Tensor) -> Inference:
        """The claim asks, each article matches, and the average article answers."""
        values = average.joined.take(part_ids).states
        return Inference(
            articles=self.global_interaction(evidence.claim, evidence.joined, values),
            average=self.global_interaction(
                average.claim, average.joined, average.joined.states
            ),
        )
