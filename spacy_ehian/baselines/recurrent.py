"""The recurrent layers that the baselines are built on."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..network.layers import Tokens, group, pool


def recur(rnn: nn.RNNBase, tokens: Tokens) -> Tokens:
    """Run an RNN over padded rows. The padding comes last, so it affects no token's state."""
    states, _ = rnn(tokens.states.transpose(0, 1))
    return Tokens(states.transpose(0, 1) * tokens.mask[..., None], tokens.mask)


class BothWays(nn.Module):
    """A bidirectional RNN whose two directions each give half of `width`.

    torch's bidirectional RNN needs packed rows, whose gradient is several times slower on a
    CPU.
    """

    def __init__(self, kind: type[nn.GRU | nn.LSTM], width: int) -> None:
        super().__init__()
        if width % 2:
            raise ValueError(f"The width, {width}, must be even.")
        self.onward, self.back = kind(width, width // 2), kind(width, width // 2)

    def forward(self, tokens: Tokens) -> Tokens:
        halves = recur(self.onward, tokens), _reverse(recur(self.back, _reverse(tokens)))
        return Tokens(torch.cat([half.states for half in halves], -1), tokens.mask)


def _reverse(tokens: Tokens) -> Tokens:
    """Reverse the tokens of each row, leaving its padding last."""
    n, length = tokens.mask.shape
    places = torch.arange(n * length, device=tokens.mask.device).view(n, length)
    starts, lengths = places[:, :1], tokens.mask.sum(1, keepdim=True).long()
    rows = starts + (lengths - 1 - (places - starts)) % length
    states = tokens.states.flatten(0, 1).index_select(0, rows.flatten())
    return Tokens(states.unflatten(0, (n, length)), tokens.mask)


class Sentences(NamedTuple):
    """The encoded sentences of n rows of tokens. S is the most sentences in a row."""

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
        self.gru = BothWays(nn.GRU, width)
        self.score = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        return pool(self.score, self.gru(tokens))

    def by_sentence(self, tokens: Tokens, sentence_ids: Tensor) -> Sentences:
        """Encode each sentence alone. A title counts as part of the first sentence."""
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
