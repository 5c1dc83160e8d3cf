"""The paper's classifier: Evidence-aware Hierarchical Interactive Attention Networks.

Wu et al., IJCAI 2020. https://doi.org/10.24963/ijcai.2020/193
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from .base import Embedding, Network
from .fusions import make_fusion
from .layers import (
    AttentionBlock,
    JoinedInteraction,
    SelfAttention,
    SymmetricInteraction,
    Tokens,
    Window,
    average_article,
    join,
    sum_by,
)
from .settings import EHIANSettings
from .tasks import Evidence, Inference, PooledTask
from .types import Batch, Output, Sizes


class EHIAN(Network):
    def __init__(self, settings: EHIANSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        width, n_heads, dropout = settings.width, settings.n_heads, settings.attention_dropout
        self.settings = settings
        # If whole tokens are dropped, dropout within tokens is turned off. It would make the
        # pooled maxima differ between training and prediction.
        rate = 0.0 if settings.article_dropout else settings.dropout
        self.embedding = Embedding(replace(settings, dropout=rate), sizes)
        self.window = Window(width, settings.window) if settings.window else nn.Identity()
        if settings.without != "iil":
            self.claim_attention, self.article_attention = (
                SelfAttention(width, n_heads, settings.n_blocks, dropout) for _ in range(2)
            )
            is_joined = settings.without == "interact"
            self.interaction = (JoinedInteraction if is_joined else SymmetricInteraction)(width)
        if settings.without != "gil":
            self.fusion = make_fusion(settings.fusion, width, sizes.source_width)
            self.global_interaction = AttentionBlock(width, n_heads, dropout)
        self.task = PooledTask(settings, sizes)
        # These layers start as the identity. If they start at random, the network learns the
        # claims by heart before it learns the words.
        for module in self.modules():
            if start := getattr(module, "start_as_identity", None):
                start()

    def read(self, batch: Batch) -> Output:
        claim, article = map(self.window, self.embedding(batch))
        evidence = self._interact(claim, article, batch.sources)
        if self.settings.without == "gil":
            _, interaction, _ = evidence.split()
            nothing = Tokens(*map(torch.zeros_like, interaction.take(batch.first_passages)))
            return self.task(evidence, Inference(interaction, nothing), batch)

        weights = self.task.relevance(evidence, batch)
        groups = batch.part_ids, batch.n_parts
        average = self._interact(
            average_article(claim, weights, *groups),
            average_article(article, weights, *groups),
            sum_by(batch.sources * weights[:, None], *groups)
            / sum_by(weights, *groups)[:, None],
        )
        return self.task(evidence, self._infer(evidence, average, batch.part_ids), batch)

    def _interact(self, claim: Tokens, article: Tokens, sources: Tensor) -> Evidence:
        """Run the internal interaction layer, and fuse its result with the source vectors."""
        if self.settings.without == "iil":
            interaction = Tokens(*map(torch.zeros_like, claim))
        else:
            claim, article = self.claim_attention(claim), self.article_attention(article)
            interaction = self.interaction(claim, article)
        joined = join(claim, interaction, article)
        if self.settings.without != "gil":
            joined = Tokens(self.fusion(joined.states, sources[:, None]), joined.mask)
        return Evidence(claim, joined)

    def _infer(self, evidence: Evidence, average: Evidence, part_ids: Tensor) -> Inference:
        """Run the global interaction (eq. 11).

        The queries are the claim's tokens, the keys are each article's, and the values are the
        average article's. The "avg" ablation takes the values from each article instead.
        """
        skips_average = self.settings.without == "avg"
        values = evidence.joined if skips_average else average.joined.take(part_ids)
        return Inference(
            articles=self.global_interaction(evidence.claim, evidence.joined, values.states),
            average=self.global_interaction(
                average.claim, average.joined, average.joined.states
            ),
        )
