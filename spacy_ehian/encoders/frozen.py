"""Layers for a model that will not learn: they need less memory, and on a CPU less time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn
from torch.nn import functional

from .device import fastest_dtype

Item = TypeVar("Item")
Result = TypeVar("Result")

# A pass may be this much larger than its thread's share, and the threads still pay.
_MAX_IMBALANCE = 1.4
# Only a hint for laying a weight out: a pass may have any number of word pieces.
_USUAL_ROWS = 512


class FrozenLinear(nn.Module):
    """On one thread, NumPy multiplies float32, which torch does slowly on AMD's CPUs.

    On more, the two libraries' threads would take the cores from one another.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight, self._bias = weight, bias

    def forward(self, inputs: Tensor) -> Tensor:
        is_plain = inputs.is_cpu and inputs.dtype == torch.float32 and not inputs.requires_grad
        if not is_plain or torch.get_num_threads() > 1:
            return functional.linear(inputs, self._weight, self._bias)
        rows = inputs.flatten(0, -2).numpy()
        outputs = torch.from_numpy(rows @ self._weight.numpy().T)
        if self._bias is not None:
            outputs += self._bias
        return outputs.unflatten(0, inputs.shape[:-1])


class PackedLinear(nn.Module):
    """For bfloat16 on a CPU. torch would lay the weight out for oneDNN again in every pass."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            inputs, self._weight, self._bias, "none", [], ""
        )


def frozen_linear(weight: Tensor, bias: Tensor | None) -> nn.Module:
    is_packed = weight.is_cpu and weight.dtype == fastest_dtype(weight.device) == torch.bfloat16
    return (PackedLinear if is_packed else FrozenLinear)(weight, bias)


class StoredEmbedding(nn.Module):
    """Converts the rows that are asked for, not the table, which is half the model."""

    def __init__(self, table: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        self._table, self._dtype = table, dtype

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self._table).to(self._dtype)


def on_a_thread_each(
    run: Callable[[Item], Result], passes: Sequence[Item], sizes: Sequence[int]
) -> list[Result]:
    """Share torch's threads out among the passes, if that keeps them all busy."""
    n_threads = torch.get_num_threads()
    if max(sizes) * n_threads > _MAX_IMBALANCE * sum(sizes):
        return list(map(run, passes))
    # A new thread takes this setting.
    torch.set_num_threads(1)
    try:
        with (
            _libraries().limit(limits=1, user_api="blas"),
            ThreadPoolExecutor(n_threads) as pool,
        ):
            return list(pool.map(run, passes))
    finally:
        torch.set_num_threads(n_threads)


_libraries = cache(ThreadpoolController)
