"""DeBERTa's attention, which scores each pair of tokens by their content and their distance.

transformers scores all 512 relative positions for every token, and gathers a score for each
pair. Here only the distances that occur are scored, and no score is gathered.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .batching import padding

# A block of tokens needs fewer distances than all the tokens do.
_CPU_BLOCK = 128
# Heads are taken in groups with at most this many scores, which stay in the processor's cache.
_CPU_SCORES = 4_000_000
_STEP = 32


class Positions(NamedTuple):
    """A layer's scaled projections of the relative positions, each (heads, rows, width)."""

    queries: Tensor
    keys: Tensor
    rows: Tensor
    """The row for each distance from key to query, with distance 0 in the middle."""


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, positions: Positions, scale: float
) -> Tensor:
    """Take (heads, n, width), and give (n, heads, width). The queries are the last tokens'."""
    (n_heads, n_queries, _), n_keys = queries.shape, keys.shape[1]
    more_queries, more_keys = padding(n_queries, _STEP), padding(n_keys, _STEP)
    centre = len(positions.rows) // 2
    rows = positions.rows[centre - n_queries + 1 : centre + n_keys]
    rows = functional.pad(rows, (more_keys, more_queries))
    padded = (
        functional.pad(queries, (0, 0, 0, more_queries)).contiguous(),
        functional.pad(keys, (0, 0, 0, more_keys)).contiguous(),
        functional.pad(values, (0, 0, 0, more_keys)).contiguous(),
        positions.queries.index_select(1, rows),
        positions.keys.index_select(1, rows.flip(0)),
    )
    limit = _CPU_SCORES // (padded[0].shape[1] * padded[1].shape[1]) if keys.is_cpu else n_heads
    size = next(size for size in range(max(limit, 1), 0, -1) if n_heads % size == 0)
    attended = []
    for queries, keys, values, *by_distance in zip(
        *(t.split(size) for t in padded), strict=True
    ):
        bias = _ByDistance.apply(queries, keys, *by_distance)
        bias.detach()[..., n_keys:] = -math.inf
        attended.append(_mix(queries, keys, values, bias, scale)[:, :n_queries].transpose(0, 1))
    return torch.cat(attended, 1)


def _mix(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float) -> Tensor:
    if bias.is_cpu and (bias.dtype == torch.bfloat16 or bias.requires_grad):
        # The fused kernel is no faster in bfloat16 than in float32; this is twice as fast.
        scores = bias.baddbmm_(queries, keys.mT, alpha=scale)
        return torch.softmax(scores, -1, out=None if scores.requires_grad else scores) @ values
    return functional.scaled_dot_product_attention(
        queries[None], keys[None], values[None], bias[None], scale=scale
    )[0]


class _ByDistance(torch.autograd.Function):
    """Gives (heads, queries, keys): each token's score for the other's position, summed.

    for_keys: A position for each distance from key to query, in rising order.
    for_queries: The same, in falling order. Neither gets a gradient.
    """

    @staticmethod
    def forward(
        context: Any, queries: Tensor, keys: Tensor, for_keys: Tensor, for_queries: Tensor
    ) -> Tensor:
        context.save_for_backward(for_queries, for_keys)
        scores = queries.new_empty(*queries.shape[:2], keys.shape[1])
        # Adding across a transposition is several times slower than copying across it.
        for rows, used in _blocks(scores.mT, for_keys):
            scores.mT[:, rows] = _skewed(torch.bmm(keys[:, rows].contiguous(), used.mT))
        for rows, used in _blocks(scores, for_queries):
            scores[:, rows].add_(_skewed(torch.bmm(queries[:, rows].contiguous(), used.mT)))
        return scores

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        def of_tokens(scores: Tensor, positions: Tensor) -> Iterator[Tensor]:
            for rows, used in _blocks(scores, positions):
                block = scores[:, rows]
                spread = block.new_zeros(*block.shape[:2], used.shape[1])
                _skewed(spread).copy_(block)
                yield torch.bmm(spread, used)

        for_queries, for_keys = context.saved_tensors
        queries, keys = of_tokens(gradient, for_queries), of_tokens(gradient.mT, for_keys)
        return torch.cat(list(queries), 1), torch.cat(list(keys), 1), None, None


def _blocks(scores: Tensor, positions: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Yield blocks of tokens, each with the positions that it needs."""
    _, length, n_others = scores.shape
    step = _CPU_BLOCK if scores.is_cpu else length
    for start in range(0, length, step):
        end = min(start + step, length)
        # Copied by rows here, or bmm would copy it across a transposition.
        used = positions[:, length - end : length - start + n_others - 1].contiguous()
        yield slice(start, end), used


def _skewed(scores: Tensor) -> Tensor:
    """View each row from one column before the last row's, so that nothing is gathered."""
    n_heads, size, width = scores.shape
    shape = n_heads, size, width - size + 1
    return scores.as_strided(shape, (size * width, width - 1, 1), size - 1)
