"""Linear layers for a model that will not learn, which on a CPU need less time."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from .device import fastest_dtype

# Only a hint for laying a weight out: a pass may have any number of word pieces.
_USUAL_ROWS = 512


class FrozenLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight, self._bias = weight, bias

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self._weight, self._bias)


class PackedLinear(nn.Module):
    """Uses oneDNN, with the weight laid out once. These operators are private to torch.

    In bfloat16, torch would lay the weight out again in every pass. In float32 it would use
    MKL, which is slow on AMD's processors.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            inputs, self._weight, self._bias, "none", [], ""
        )


def frozen_linear(weight: Tensor, bias: Tensor | None) -> nn.Module:
    is_native = weight.dtype in (torch.float32, fastest_dtype(weight.device))
    is_packed = weight.is_cpu and is_native and can_pack(weight.dtype)
    return (PackedLinear if is_packed else FrozenLinear)(weight, bias)


@cache
def can_pack(dtype: torch.dtype) -> bool:
    """Whether this torch has the private operators, and they agree with the public one."""
    weight, inputs = (torch.arange(n * 32).sin().view(n, 32).to(dtype) for n in (48, 5))
    bias = weight[:, 0].contiguous()
    try:
        found = PackedLinear(weight, bias)(inputs)
        return torch.allclose(found, FrozenLinear(weight, bias)(inputs), rtol=0.02, atol=0.02)
    except AttributeError, RuntimeError, TypeError:
        return False
