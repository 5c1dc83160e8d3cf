"""DeBERTa's attention, which scores each pair of tokens by their content and their distance.

transformers scores all 512 relative positions for every token, and gathers a score for each
pair. Here only the distances that occur are scored, and no score is gathered.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# A block of tokens needs fewer distances than all the tokens do.
_CPU_BLOCK = 96


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    position_queries: Tensor,
    position_keys: Tensor,
    scale: float,
) -> Tensor:
    """All are (heads, n, width). The queries are those of the last tokens.

    position_queries: Scaled, for each distance from key to query, in rising order.
    position_keys: The same, in falling order.
    """
    queries, keys, values = queries.contiguous(), keys.contiguous(), values.contiguous()
    by_key = _ByDistance.apply(keys, position_queries)
    # Adding across a transposition is several times slower than copying across it.
    bias = _ByDistance.apply(queries, position_keys).add_(_Transposed.apply(by_key))
    if bias.is_cpu and (bias.dtype == torch.bfloat16 or bias.requires_grad):
        # The fused kernel is no faster in bfloat16 than in float32; this is twice as fast.
        return bias.baddbmm_(queries, keys.mT, alpha=scale).softmax(-1) @ values
    return functional.scaled_dot_product_attention(
        queries[None], keys[None], values[None], bias[None], scale=scale
    )[0]


class _Transposed(torch.autograd.Function):
    """A transposed copy, whose gradient is a copy too."""

    @staticmethod
    def forward(context: Any, scores: Tensor) -> Tensor:
        return scores.mT.contiguous()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return gradient.mT.contiguous()


class _ByDistance(torch.autograd.Function):
    """Gives (heads, i, j): token i's score for the position n - 1 - i + j.

    content: (heads, n, width)
    positions: (heads, n + m - 1, width). They get no gradient.
    """

    @staticmethod
    def forward(context: Any, content: Tensor, positions: Tensor) -> Tensor:
        context.save_for_backward(positions)
        n_heads, length, _ = content.shape
        scores = content.new_empty(n_heads, length, positions.shape[1] - length + 1)
        for rows, used in _blocks(scores, positions):
            found = torch.bmm(content[:, rows].contiguous(), used.mT)
            scores[:, rows] = _skewed(found)
        return scores

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        blocks = []
        for rows, used in _blocks(gradient, *context.saved_tensors):
            block = gradient[:, rows]
            spread = block.new_zeros(*block.shape[:2], used.shape[1])
            _skewed(spread).copy_(block)
            blocks.append(torch.bmm(spread, used))
        return torch.cat(blocks, 1), None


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
