"""The layers of EHIAN. Equation numbers are those of Wu et al. (2020)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# This logit vanishes in a softmax, but is finite so that a row of padding does not give NaN.
_MASKED_LOGIT = -1e9
_MOMENTUM, _MIN_VARIANCE = 0.1, 0.01


class Tokens(NamedTuple):
    states: Tensor
    """(n, length, width)"""
    mask: Tensor
    """(n, length): 0 for padding, 1 for a token, and a fraction for one that counts less."""

    def take(self, rows: Tensor) -> Tokens:
        return Tokens(self.states.index_select(0, rows), self.mask[rows])


def pad(states: Tensor, starts: Tensor, lengths: Tensor) -> Tokens:
    """Cut (n_tokens, width) states into rows of one length."""
    positions = torch.arange(max(int(lengths.max()), 1), device=states.device)
    mask = positions < lengths[:, None]
    rows = (starts[:, None] + positions) * mask
    padded = states.index_select(0, rows.flatten()).unflatten(0, rows.shape)
    return Tokens(padded.mul_(mask[..., None]), mask.to(states.dtype))


def group(rows: Tensor, sizes: Tensor) -> Tokens:
    """Gather consecutive (n, width) rows into padded groups of these sizes."""
    return pad(rows, sizes.cumsum(0) - sizes, sizes)


def mask_bias(mask: Tensor) -> Tensor:
    """Give the bias to add to logits, so that a softmax weighs each position by its mask."""
    return mask.log().clamp(min=_MASKED_LOGIT)


def attend(logits: Tensor, tokens: Tokens) -> tuple[Tensor, Tensor]:
    """Pool tokens by a softmax of (n, length) logits; give the weights too."""
    weights = (logits + mask_bias(tokens.mask)).softmax(-1)
    return (weights[:, None] @ tokens.states)[:, 0], weights


def pool(score: nn.Module, tokens: Tokens) -> tuple[Tensor, Tensor]:
    """Pool tokens by the one logit that `score` gives each."""
    return attend(score(tokens.states)[..., 0], tokens)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """Average (n, length, width) values over their length."""
    return (mask[:, None] @ values)[:, 0] / mask.sum(1, keepdim=True).clamp(min=1e-6)


def masked_max(values: Tensor, mask: Tensor) -> Tensor:
    """Give the maximum of (n, length, width) values over the length; 0 for an empty row."""
    return (values + mask_bias(mask)[..., None]).amax(1) * mask.amax(1, keepdim=True)


def sum_by(values: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """Sum the rows of `values` by group. `groups` holds each row's group number."""
    return values.new_zeros(n_groups, *values.shape[1:]).index_add(0, groups, values)


def max_by(values: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """Give the largest of each group's values. `groups` holds each value's group number."""
    return values.new_zeros(n_groups).scatter_reduce(
        0, groups, values, "amax", include_self=False
    )


def safe_log(probs: Tensor) -> Tensor:
    return probs.clamp(min=1e-12).log()


def sentence_members(sentence_ids: Tensor) -> Tensor:
    """Turn (P, A) sentence ids into (P, A, S), with 1 where a token is in a sentence."""
    n_sentences = max(int(sentence_ids.max()) + 1, 1)
    return functional.one_hot(sentence_ids + 1, n_sentences + 1)[..., 1:]


def sum_by_sentence(values: Tensor, sentence_ids: Tensor) -> Tensor:
    """Sum (P, A) values into (P, S)."""
    return (values[:, None] @ sentence_members(sentence_ids).to(values))[:, 0]


def rank_sentences(attention: Tensor, sentence_ids: Tensor) -> Tensor:
    """Give each sentence a logit: the log of its tokens' summed attention."""
    return safe_log(sum_by_sentence(attention, sentence_ids))


def average_article(tokens: Tokens, weights: Tensor, groups: Tensor, n_groups: int) -> Tokens:
    """Give the weighted mean of each group's articles, position by position (section 3.1).

    A position that only lightly weighted articles reach is masked in proportion.
    """
    weights = weights / max_by(weights, groups, n_groups)[groups]
    shares = tokens.mask * weights[:, None]
    totals = sum_by(shares, groups, n_groups)
    sums = sum_by(tokens.states * shares[..., None], groups, n_groups)
    return Tokens(sums / totals[..., None].clamp(min=1e-12), totals.clamp(max=1))


class Standardize(nn.Module):
    """Centre and scale (n, width) rows by running statistics.

    Unlike batch normalisation, it works on a batch that holds one claim.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            self.mean.lerp_(rows.detach().mean(0), _MOMENTUM)
            self.variance.lerp_((rows.detach() - self.mean).square().mean(0), _MOMENTUM)
        return (rows - self.mean) * (self.variance + _MIN_VARIANCE).rsqrt()


class Window(nn.Module):
    """Add a convolution over each token's neighbours, since attention ignores word order."""

    def __init__(self, width: int, length: int) -> None:
        super().__init__()
        self.length = length
        self.filter = nn.Linear(length * width, width)

    def forward(self, tokens: Tokens) -> Tokens:
        states, mask = tokens
        half = self.length // 2
        padded = functional.pad(states * mask[..., None], (0, 0, half, half))
        shifted = [padded.narrow(1, start, states.shape[1]) for start in range(self.length)]
        return Tokens(states + self.filter(torch.cat(shifted, -1)).relu(), mask)


class MultiHeadAttention(nn.Module):
    """Scaled dot-product attention with several heads (eq. 1-3)."""

    def __init__(self, width: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.dropout = dropout
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, queries: Tensor, keys: Tokens, values: Tensor) -> Tensor:
        heads = functional.scaled_dot_product_attention(
            self._split(self.query(queries)),
            self._split(self.key(keys.states)),
            self._split(self.value(values)),
            # The mask may have a row for each query.
            attn_mask=mask_bias(keys.mask).view(len(queries), 1, -1, keys.mask.shape[-1]),
            dropout_p=self.dropout if self.training else 0.0,
        )
        return self.output(heads.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.n_heads, -1)).transpose(1, 2)


class AttentionBlock(nn.Module):
    """Attention, then a feed-forward layer, each added to its input and normalised."""

    def __init__(self, width: int, n_heads: int, attention_dropout: float) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(width, n_heads, attention_dropout)
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.output_norm = nn.LayerNorm(width)

    def start_as_identity(self) -> None:
        for layer in (self.attention.output, self.feed_forward[-1]):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    def forward(self, queries: Tokens, keys: Tokens, values: Tensor) -> Tokens:
        attended = self.attention(queries.states, keys, values)
        states = self.attention_norm(queries.states + attended)
        return Tokens(self.output_norm(states + self.feed_forward(states)), queries.mask)


class SelfAttention(nn.Module):
    def __init__(self, width: int, n_heads: int, n_blocks: int, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            AttentionBlock(width, n_heads, dropout) for _ in range(n_blocks)
        )

    def forward(self, tokens: Tokens) -> Tokens:
        for block in self.blocks:
            tokens = block(tokens, tokens, tokens.states)
        return tokens


class SymmetricInteraction(nn.Module):
    """Eq. 4-5: for each token of the claim, the article's tokens that match it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, width, bias=False)
        self.diagonal = nn.Parameter(torch.full((width,), width**-0.5))

    def forward(self, claim: Tokens, article: Tokens) -> Tokens:
        queries = self.projection(claim.states).relu() * self.diagonal
        keys = self.projection(article.states).relu()
        logits = queries @ keys.mT + mask_bias(article.mask)[:, None]
        return Tokens(logits.softmax(-1) @ article.states, claim.mask)


class JoinedInteraction(nn.Module):
    """The ablation of eq. 4-5: each token of the claim is combined with the article's mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_claim = nn.Linear(width, width)
        self.from_article = nn.Linear(width, width, bias=False)

    def forward(self, claim: Tokens, article: Tokens) -> Tokens:
        mean = self.from_article(masked_mean(*article))
        return Tokens(self.from_claim(claim.states) + mean[:, None], claim.mask)


def join(*sequences: Tokens) -> Tokens:
    """Concatenate sequences along the token axis (eq. 6)."""
    return Tokens(*(torch.cat(field, 1) for field in zip(*sequences, strict=True)))
