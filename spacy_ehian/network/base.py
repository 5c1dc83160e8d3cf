"""What every classifier shares: its input layer, and the last steps of its verdict."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from .layers import Tokens, pad, safe_log
from .settings import Settings
from .types import Batch, Output, Sizes


class Network(nn.Module):
    """The base class of the classifiers. A system implements `read`."""

    reads_articles: ClassVar[bool] = True
    reads_whole_claims: ClassVar[bool] = False
    """Whether a claim's sentences are read together, not each as a part."""
    embeds_names: ClassVar[bool] = False
    """Whether domains and speakers have vectors of their own."""

    temperature: Tensor
    neural_scale: float = 1.0
    """The weight of its own logits, if a linear model's are added to them."""

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        self.temperature = nn.Buffer(torch.ones(1))

    def forward(self, batch: Batch) -> Output:
        return self.calibrate(self.add_ngrams(self.read(batch), batch))

    def read(self, batch: Batch) -> Output:
        """Run the system's own layers."""
        raise NotImplementedError

    def add_ngrams(self, output: Output, batch: Batch) -> Output:
        """Add the linear model's logits, if the system has one."""
        if batch.ngram_logits is None:
            return output
        logits = batch.ngram_logits + self.neural_scale * safe_log(output.probs)
        return output._replace(probs=logits.softmax(-1), own_probs=output.probs)

    def calibrate(self, output: Output) -> Output:
        return output._replace(probs=(safe_log(output.probs) / self.temperature).softmax(-1))


class Embedding(nn.Module):
    """Project the encoder's states, and cut them into claims and articles."""

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        self.projection = nn.Linear(sizes.input_width, settings.width)
        self.norm = nn.LayerNorm(settings.width)
        self.match_vector = nn.Parameter(torch.randn(settings.width) / 2)
        self.dropout = nn.Dropout(settings.dropout)
        self.claim_dropout = nn.Dropout(settings.claim_dropout)
        self.article_dropout = nn.Dropout(settings.article_dropout)

    def forward(self, batch: Batch) -> tuple[Tokens, Tokens]:
        """Give the claim's tokens and the article's, with one padded row for each passage."""
        states = self.dropout(batch.by_token(self.norm(self.projection(batch.states))))
        states = states + batch.matches[:, None] * self.match_vector
        starts = batch.starts
        claim = pad(states, starts, batch.claim_lengths)
        article = pad(states, starts + batch.claim_lengths, batch.passage_lengths)
        return _drop_tokens(claim, self.claim_dropout), _drop_tokens(
            article, self.article_dropout
        )


def _drop_tokens(tokens: Tokens, dropout: nn.Dropout) -> Tokens:
    """In training, set the states of randomly chosen tokens to zero."""
    if not (dropout.training and dropout.p):
        return tokens
    return Tokens(tokens.states * (dropout(tokens.mask) > 0)[..., None], tokens.mask)
