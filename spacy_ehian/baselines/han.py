"""Hierarchical attention networks (Ma et al., ACL 2019). https://aclanthology.org/P19-1244"""

import torch
from torch import Tensor, nn

from ..network.base import Embedding, Network
from ..network.layers import Tokens, group, mask_bias, pool, safe_log, sum_by
from ..network.settings import Settings
from ..network.types import Batch, Output, Sizes
from .recurrent import WordEncoder


class GatedCoherence(nn.Module):
    """Score pairs of sentences, each first blended with the claim."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_sentence = nn.Linear(width, width)
        self.from_claim = nn.Linear(width, width, bias=False)
        self.pairs = nn.Linear(width, width, bias=False)

    def forward(self, sentences: Tensor, claim: Tensor) -> Tensor:
        gate = (self.from_sentence(sentences) + self.from_claim(claim)).sigmoid()
        return self.pairs(gate * sentences + (1 - gate) * claim) @ sentences.mT


class BiaffineCoherence(nn.Module):
    """Score pairs of sentences. It takes the claim only to match `GatedCoherence`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # The score is s_j' W s_i + u' s_j. This layer's weight is W, and its bias is u.
        self.pairs = nn.Linear(width, width)

    def forward(self, sentences: Tensor, claim: Tensor) -> Tensor:
        return self.pairs(sentences) @ sentences.mT


class HAN(Network):
    coherence_type: type[GatedCoherence | BiaffineCoherence] = GatedCoherence

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        width = settings.width
        self.embedding = Embedding(settings, sizes)
        self.words = WordEncoder(width)
        self.coherence = self.coherence_type(width)
        self.with_context = nn.Linear(2 * width, width)
        self.entailment = nn.Linear(4 * width, width)
        self.score = nn.Linear(width, 1)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(width, sizes.n_labels)

    def read(self, batch: Batch) -> Output:
        claim_tokens, article_tokens = self.embedding(batch)
        claim, claim_attention = self.words(claim_tokens.take(batch.first_passages))
        encoded = self.words.by_sentence(article_tokens, batch.sentence_ids)
        sentences, mask = group(
            encoded.vectors, sum_by(encoded.present.sum(1), batch.part_ids, batch.n_parts)
        )
        claim = claim[:, None].expand_as(sentences)
        agreement = (self.coherence(sentences, claim) + mask_bias(mask)[:, None]).softmax(-1)
        in_context = self.with_context(torch.cat([sentences, agreement @ sentences], -1)).tanh()
        matched = torch.cat(
            [claim, in_context, claim * in_context, (claim - in_context).abs()], -1
        )
        pooled, weights = pool(self.score, Tokens(self.entailment(matched).tanh(), mask))
        by_sentence = encoded.spread(weights[mask > 0])
        return Output(
            self.classifier(self.dropout(pooled)).softmax(-1),
            passage_weights=by_sentence.amax(1),
            sentence_logits=safe_log(by_sentence),
            passage_attention=encoded.attention,
            claim_attention=claim_attention[batch.part_ids],
        )


class BiaffineHAN(HAN):
    """HAN-ba: HAN with biaffine attention in place of its gate."""

    coherence_type = BiaffineCoherence
