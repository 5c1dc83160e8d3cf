"""DeBERTa's attention, which scores each pair of tokens by their content and their distance.

transformers scores all 512 relative positions for every token, and gathers a score for each
pair. Here only the distances that occur are scored, and no score is gathered.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .batching import group_by_length, padding

# A block of tokens needs fewer distances than all the tokens do.
_CPU_BLOCK = 128
# Heads are taken in groups with at most this many scores, which stay in the processor's cache.
_CPU_SCORES = 4_000_000
# A GPU computes this many scores of each head in the time that it takes to start a group.
_GPU_SPARE_SCORES = 1_500_000
_STEP = 32


class Positions(NamedTuple):
    """A layer's scaled projections of the relative positions, each (heads, rows, width)."""

    queries: Tensor
    keys: Tensor
    rows: Tensor
    """The row for each distance from key to query, with distance 0 in the middle."""


class OneByOne(NamedTuple):
    """Attention within each of some sequences that lie end to end. This suits a CPU.

    A sequence's queries are those of its last tokens. Rows after the last sequence are padding.
    """

    n_queries: list[int]
    n_keys: list[int]

    def __call__(
        self, queries: Tensor, keys: Tensor, values: Tensor, positions: Positions, scale: float
    ) -> Tensor:
        """Take (heads, rows, width), and give (rows, heads, width)."""

        def split(rows: Tensor, sizes: list[int]) -> Sequence[Tensor]:
            return rows.split([*sizes, rows.shape[1] - sum(sizes)], 1)

        *asking, spare = split(queries, self.n_queries)
        sequences = zip(
            asking, split(keys, self.n_keys), split(values, self.n_keys), strict=False
        )
        attended = [_attend(*each, positions, scale) for each in sequences]
        return torch.cat([*attended, spare.transpose(0, 1)])


class InGroups:
    """The same, on padded groups of like length. Each call to a GPU costs more than padding.

    A sequence is padded at its start, with the rows before it, so that its end stays in place.
    """

    def __init__(self, n_queries: list[int], n_keys: list[int], device: torch.device) -> None:
        sizes = torch.tensor([n_queries, n_keys])
        ends = sizes.cumsum(1)
        self._groups, first = [], 0
        places = torch.zeros(len(n_keys), dtype=torch.long)
        for group in group_by_length(n_keys, _GPU_SPARE_SCORES):
            n, m = (size + padding(size, _STEP) for size in sizes[:, group].amax(1).tolist())
            before = torch.arange(-m, 0)
            queries, keys = ends[0, group, None] + before[-n:], ends[1, group, None] + before
            hidden = before < -sizes[1, group, None]
            self._groups.append(
                [t.to(device, non_blocking=True) for t in (queries.relu(), keys.relu(), hidden)]
            )
            places[group] = first + n * torch.arange(1, len(group) + 1)
            first += queries.numel()
        shifts = (places - ends[0]).repeat_interleave(sizes[0])
        self._rows = (shifts + torch.arange(len(shifts))).to(device, non_blocking=True)

    def __call__(
        self, queries: Tensor, keys: Tensor, values: Tensor, positions: Positions, scale: float
    ) -> Tensor:
        def padded(states: Tensor, rows: Tensor) -> Tensor:
            return states.index_select(1, rows.flatten()).view(-1, rows.shape[1], width)

        (n_heads, n_rows, width), attended = queries.shape, []
        for query_rows, key_rows, hidden in self._groups:
            asking, asked = padded(queries, query_rows), padded(keys, key_rows)
            by_distance = _by_distance(positions, asking.shape[1], asked.shape[1], (0, 0))
            bias = _ByDistance.apply(asking, asked, *by_distance)
            bias.detach().unflatten(0, (n_heads, -1)).masked_fill_(hidden[:, None], -math.inf)
            mixed = _mix(asking, asked, padded(values, key_rows), bias, scale)
            attended.append(mixed.view(n_heads, -1, width).transpose(0, 1))
        rows = functional.pad(self._rows, (0, n_rows - len(self._rows)))
        return torch.cat(attended).index_select(0, rows)


def _attend(
    queries: Tensor, keys: Tensor, values: Tensor, positions: Positions, scale: float
) -> Tensor:
    (n_heads, n_queries, _), n_keys = queries.shape, keys.shape[1]
    more_queries, more_keys = padding(n_queries, _STEP), padding(n_keys, _STEP)
    padded = (
        functional.pad(queries, (0, 0, 0, more_queries)).contiguous(),
        functional.pad(keys, (0, 0, 0, more_keys)).contiguous(),
        functional.pad(values, (0, 0, 0, more_keys)).contiguous(),
        *_by_distance(positions, n_queries, n_keys, (more_keys, more_queries)),
    )
    limit = _CPU_SCORES // (padded[0].shape[1] * padded[1].shape[1])
    size = next(size for size in range(max(limit, 1), 0, -1) if n_heads % size == 0)
    attended = []
    for queries, keys, values, *by_distance in zip(
        *(t.split(size) for t in padded), strict=True
    ):
        bias = _ByDistance.apply(queries, keys, *by_distance)
        bias.detach()[..., n_keys:] = -math.inf
        attended.append(_mix(queries, keys, values, bias, scale)[:, :n_queries].transpose(0, 1))
    return torch.cat(attended, 1)


def _by_distance(
    positions: Positions, n_queries: int, n_keys: int, more: tuple[int, int]
) -> tuple[Tensor, Tensor]:
    """Give the positions for `_ByDistance`, with `more` for padded keys and queries."""
    centre = len(positions.rows) // 2
    rows = positions.rows[centre - n_queries + 1 : centre + n_keys]
    # One spare at each end, since a GPU is slow to multiply matrices of an odd size.
    rows = functional.pad(rows, (more[0] + 1, more[1] + 1))
    return (
        positions.queries.index_select(1, rows[1:]),
        positions.keys.index_select(1, rows[:-1].flip(0)),
    )


def _mix(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float) -> Tensor:
    if bias.is_cpu and bias.dtype == torch.float32 and not bias.requires_grad:
        return functional.scaled_dot_product_attention(
            queries[None], keys[None], values[None], bias[None], scale=scale
        )[0]
    # On a CPU the fused kernel is no faster in bfloat16 than in float32; this is twice as fast.
    scores = bias.baddbmm_(queries, keys.mT, alpha=scale)
    in_place = scores.is_cpu and not scores.requires_grad
    return torch.softmax(scores, -1, out=scores if in_place else None) @ values


class _ByDistance(torch.autograd.Function):
    """Gives (heads, queries, keys): each token's score for the other's position, summed.

    queries, keys: If they hold several sequences, all those of one head are together.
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
            scores.mT[:, rows] = _skewed(_times(keys[:, rows], used.mT))
        for rows, used in _blocks(scores, for_queries):
            scores[:, rows].add_(_skewed(_times(queries[:, rows], used.mT)))
        return scores

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        def of_tokens(scores: Tensor, positions: Tensor) -> Iterator[Tensor]:
            for rows, used in _blocks(scores, positions):
                block = scores[:, rows]
                spread = block.new_zeros(*block.shape[:2], used.shape[1])
                _skewed(spread).copy_(block)
                yield _times(spread, used)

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
        used = positions[:, length - end : length - start + n_others].contiguous()
        yield slice(start, end), used


def _times(tokens: Tensor, positions: Tensor) -> Tensor:
    by_head = tokens.contiguous().view(len(positions), -1, tokens.shape[2])
    return torch.bmm(by_head, positions).view(*tokens.shape[:2], -1)


def _skewed(scores: Tensor) -> Tensor:
    """View each row from one column before the last row's, so that nothing is gathered."""
    n_heads, size, width = scores.shape
    shape = n_heads, size, width - size
    return scores.as_strided(shape, (size * width, width - 1, 1), size - 1)
