"""Low-rank changes to an encoder's linear layers (Hu et al., 2021).

They are small enough to ship, and cost no time once added to the weights.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

Adapters = Mapping[str, Tensor]
"""For each changed layer, "<its name>.up" and "<its name>.down"."""


class AdaptedLinear(nn.Module):
    """A frozen layer with a trainable change, which starts at zero.

    The change is added to the layer's output, since adding it to the weight would need the
    gradient of that whole weight.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, rank: int) -> None:
        super().__init__()
        self._weight, self._bias = weight, bias
        n_out, n_in = weight.shape
        self.up = nn.Parameter(torch.zeros(n_out, rank, device=weight.device))
        self.down = nn.Parameter(torch.randn(rank, n_in, device=weight.device) * n_in**-0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        up, down = self.up.to(rows.dtype), self.down.to(rows.dtype)
        outputs = functional.linear(rows, self._weight, self._bias)
        return outputs.addmm_(rows @ down.T, up.T).unflatten(0, inputs.shape[:-1])


def adapted(layer: str, weight: Tensor, adapters: Adapters) -> Tensor:
    """Give a layer's weight with its adapter added in float32, or unchanged if it has none."""
    if f"{layer}.up" not in adapters:
        return weight
    up, down = (adapters[f"{layer}.{half}"].float() for half in ("up", "down"))
    return weight.to(torch.float32, copy=True).addmm_(up, down)
