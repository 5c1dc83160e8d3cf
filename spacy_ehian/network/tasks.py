"""The paper's task layer, which pools the articles into one label."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .layers import Standardize, Tokens, masked_max, max_by, pool, rank_sentences, sum_by
from .settings import Settings
from .types import Batch, Output, Sizes


class Evidence(NamedTuple):
    """An article's internal interaction with the claim."""

    claim: Tokens
    """The claim's tokens after self-attention (O^c)."""
    joined: Tokens
    """The claim, the interaction and the article end to end, fused with the source (E^cred)."""

    def split(self) -> list[Tokens]:
        """Cut `joined` back into the claim, the interaction and the article."""
        length = self.claim.mask.shape[1]
        fields = (field.tensor_split([length, 2 * length], 1) for field in self.joined)
        return [Tokens(*section) for section in zip(*fields, strict=True)]


class Inference(NamedTuple):
    """The outputs of the global interaction (eq. 11)."""

    articles: Tokens
    """The output for each article (G_i)."""
    average: Tokens
    """The output for the average article (G_all)."""


class PooledTask(nn.Module):
    """Eq. 11-12, with the G_i pooled so that their number and order cannot matter.

    Each article's fused tokens are pooled beside its G_i. G_i takes its attention values from
    the average article, so from G_i alone the network would learn little but the claim.
    """

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        self.claim_score = nn.Linear(settings.width, 1)
        self.passage_score = nn.Linear(settings.width, 1)
        # Pooled tokens differ little from one article to the next, which slows learning.
        self.standardize = Standardize(2 * settings.width)
        self.article_score = nn.Linear(3 * settings.width, 1)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(4 * settings.width, sizes.n_labels)
        nn.init.zeros_(self.article_score.weight)
        nn.init.zeros_(self.classifier.weight)

    def relevance(self, evidence: Evidence, batch: Batch) -> Tensor:
        """(P,): each passage's weight in the average article."""
        return torch.ones_like(batch.credibility)

    def forward(self, evidence: Evidence, inference: Inference, batch: Batch) -> Output:
        inferred, claim_attention = pool(self.claim_score, inference.articles)
        average, _ = pool(self.claim_score, inference.average)
        *_, passage = evidence.split()
        attended, attention = pool(self.passage_score, passage)
        passage_features = self.standardize(torch.cat([attended, masked_max(*passage)], -1))
        articles = torch.cat([inferred, passage_features], -1)
        parts, n_parts = batch.part_ids, batch.n_parts
        scores = self.article_score(articles)[:, 0]
        weights = (scores - max_by(scores.detach(), parts, n_parts)[parts]).exp()
        weights = weights / sum_by(weights, parts, n_parts)[parts]
        pooled = sum_by(articles * weights[:, None], parts, n_parts)
        logits = self.classifier(self.dropout(torch.cat([pooled, average], -1)))
        return Output(
            probs=logits.softmax(-1),
            passage_weights=weights,
            sentence_logits=rank_sentences(attention, batch.sentence_ids),
            claim_attention=claim_attention,
            passage_attention=attention,
        )
