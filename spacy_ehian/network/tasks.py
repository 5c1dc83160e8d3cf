"""The task layers: the paper's classifier, and the default model's stance reader."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .layers import (
    Standardize,
    Tokens,
    attend,
    masked_max,
    masked_mean,
    max_by,
    pad,
    pool,
    rank_sentences,
    sum_by,
    sum_by_sentence,
)
from .rule import NEITHER, weigh_stances
from .types import Batch, Output, Settings, Sizes

# How far the other articles can move one's logits. With no bound the network learns to
# side with the majority, and a crowd of doubtful sources silences a credible one.
_MAX_SWAY = 0.25
# Until it learns better, the network doubts the words that a passage lacks.
_DOUBT_OF_LACKING = 2.0


class Evidence(NamedTuple):
    """An article's internal interaction with the claim."""

    claim: Tokens
    """O^c"""
    joined: Tokens
    """E^cred: the claim, the interaction and the article, end to end."""

    def split(self) -> list[Tokens]:
        length = self.claim.mask.shape[1]
        fields = (field.tensor_split([length, 2 * length], 1) for field in self.joined)
        return [Tokens(*section) for section in zip(*fields, strict=True)]


class Inference(NamedTuple):
    """The outputs of the global interaction (eq. 11)."""

    articles: Tokens
    """G_i"""
    average: Tokens
    """G_all"""


class Task(nn.Module, ABC):
    @abstractmethod
    def relevance(self, evidence: Evidence, batch: Batch) -> Tensor:
        """(P,): each passage's weight in the average article."""


class PooledTask(Task):
    """Eq. 11-12, with the G_i pooled so that their number and order cannot matter.

    An article's own gated tokens are pooled beside its G_i. The values of G_i are the
    average article's, so through it alone the network learns little but the claim.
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
        return torch.ones_like(batch.credibility)

    def forward(self, evidence: Evidence, inference: Inference, batch: Batch) -> Output:
        inferred, claim_attention = pool(self.claim_score, inference.articles)
        average, _ = pool(self.claim_score, inference.average)
        *_, passage = evidence.split()
        attended, attention = pool(self.passage_score, passage)
        own = self.standardize(torch.cat([attended, masked_max(*passage)], -1))
        articles = torch.cat([inferred, own], -1)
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


class StanceTask(Task):
    """Read each article's stance, as a correction to the encoder's own logits."""

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        width = settings.width
        self.dropout = nn.Dropout(settings.dropout)
        self.claim_score = nn.Linear(width, 1)
        self.passage_score = nn.Linear(width, 1)
        self.hidden = nn.Linear(3 * width, width)
        self.encoder_scale = nn.Parameter(torch.ones(1))
        self.from_summary = nn.Linear(sizes.input_width, 3, bias=False)
        self.from_evidence = nn.Linear(width, 3)
        self.from_inference = nn.Linear(width, 3, bias=False)
        self.doubt = nn.Linear(2 * width, 1)
        self.statement = nn.Linear(width, 1)
        # Training then starts from a model that already reads.
        corrections = self.from_summary, self.from_evidence, self.from_inference
        for layer in (*corrections, self.doubt, self.statement):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    @torch.no_grad()
    def relevance(self, evidence: Evidence, batch: Batch) -> Tensor:
        logits, *_ = self._read_alone(evidence, batch)
        return (1 - logits.softmax(-1)[:, NEITHER]).clamp(min=1e-6)

    def forward(self, evidence: Evidence, inference: Inference, batch: Batch) -> Output:
        logits, token_logits, claim_attention, passage_attention = self._read_alone(
            evidence, batch
        )
        in_context = self.from_inference(self.dropout(masked_mean(*inference.articles)))
        logits = logits + _MAX_SWAY * in_context.tanh()
        probs, weights = weigh_stances(
            logits.softmax(-1), batch.credibility, batch.part_ids, batch.n_parts
        )
        sizes = sum_by_sentence(torch.ones_like(token_logits), batch.sentence_ids).clamp(min=1)
        return Output(
            probs=probs,
            passage_weights=weights,
            sentence_logits=sum_by_sentence(token_logits, batch.sentence_ids) / sizes,
            claim_attention=claim_attention,
            passage_attention=passage_attention,
            stance_logits=logits,
            doubt_logits=self._doubts(evidence, batch),
            statement_logits=self._statements(evidence, batch),
        )

    def _doubts(self, evidence: Evidence, batch: Batch) -> Tensor:
        claim, interaction, _ = evidence.split()
        learned = self.doubt(torch.cat([claim.states, interaction.states], -1))
        matches = pad(batch.matches[:, None], batch.starts, batch.claim_lengths).states
        return (learned - _DOUBT_OF_LACKING * matches)[..., 0]

    def _statements(self, evidence: Evidence, batch: Batch) -> Tensor:
        logits = self.statement(masked_mean(*evidence.claim))[:, 0]
        groups = batch.part_ids, batch.n_parts
        return sum_by(logits, *groups) / sum_by(torch.ones_like(logits), *groups)

    def _read_alone(self, evidence: Evidence, batch: Batch) -> tuple[Tensor, ...]:
        claim, interaction, passage = evidence.split()
        token_logits = self.passage_score(passage.states)[..., 0]
        pooled_passage, passage_attention = attend(token_logits, passage)
        pooled_claim, claim_attention = pool(self.claim_score, claim)
        pooled = torch.cat([pooled_claim, masked_mean(*interaction), pooled_passage], -1)
        logits = self.from_evidence(self.hidden(self.dropout(pooled)).tanh())
        if batch.summaries is not None and batch.stances is not None:
            # Scaled so that one learning rate suits this wide layer and the others.
            summaries = batch.summaries * batch.summaries.shape[-1] ** -0.25
            logits = logits + self.from_summary(self.dropout(summaries))
            logits = logits + self.encoder_scale * batch.stances
        return logits, token_logits, claim_attention, passage_attention


TASKS: dict[str, type[PooledTask | StanceTask]] = {"stance": StanceTask, "pooled": PooledTask}
