"""Recurrent layers, which the systems before EHIAN are built on."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .layers import Tokens, group, pool


def recur(rnn: nn.RNNBase, tokens: Tokens) -> Tokens:
    """Run a recurrent layer so that it never reads padding."""
    lengths = tokens.mask.sum(1).long().clamp(min=1).cpu()
    packed = pack_padded_sequence(tokens.states, lengths, True, enforce_sorted=False)
    states, _ = pad_packed_sequence(rnn(packed)[0], True, total_length=tokens.mask.shape[1])
    return Tokens(states, tokens.mask)


def both_ways(kind: type[nn.GRU | nn.LSTM], width: int) -> nn.RNNBase:
    """A bidirectional layer whose two halves add up to `width`."""
    if width % 2:
        raise ValueError(f"The width, {width}, must be even.")
    return kind(width, width // 2, bidirectional=True)


class Sentences(NamedTuple):
    vectors: Tensor
    """(n_sentences, width), row after row."""
    present: Tensor
    """(n, S): which sentences each row has."""
    attention: Tensor
    """(n, length): each token's weight within its sentence."""

    def spread(self, values: Tensor) -> Tensor:
        """Put (n_sentences,) values in their (n, S) places."""
        return values.new_zeros(self.present.shape).masked_scatter(self.present, values)


class WordEncoder(nn.Module):
    """A bidirectional GRU over words, pooled by additive attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = both_ways(nn.GRU, width)
        self.score = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        return pool(self.score, recur(self.gru, tokens))

    def by_sentence(self, tokens: Tokens, sentence_ids: Tensor) -> Sentences:
        """Encode each sentence alone. A title joins the first."""
        is_token, ids = tokens.mask > 0, sentence_ids.clamp(min=0)
        lengths = ids.new_zeros(len(ids), int(ids.max()) + 1).scatter_add(
            1, ids, is_token.long()
        )
        sentences = group(tokens.states[is_token], lengths[lengths > 0])
        vectors, weights = self(sentences)
        attention = torch.zeros_like(tokens.mask).masked_scatter(
            is_token, weights[sentences.mask > 0]
        )
        return Sentences(vectors, lengths > 0, attention)
