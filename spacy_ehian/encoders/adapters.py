"""Low-rank changes to an encoder's linear layers (Hu et al., 2021).

They are small enough to ship, and cost no time once added to the weights.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

Adapters = Mapping[str, Tensor]
"""For each changed layer, "<its name>.up" and "<its name>.down"."""


class _LowRank(nn.Module):
    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        n_out, n_in = weight.shape
        self.up = nn.Parameter(weight.new_zeros(n_out, rank))
        self.down = nn.Parameter(weight.new_empty(rank, n_in).normal_(std=n_in**-0.5))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


def add_adapters(model: nn.Module, rank: int) -> Adapters:
    """Give each linear layer a trainable change, which starts at nothing."""
    layers = {name: m for name, m in model.named_modules() if isinstance(m, nn.Linear)}
    adapters: dict[str, Tensor] = {}
    for name, layer in layers.items():
        change = _LowRank(layer.weight, rank)
        parametrize.register_parametrization(layer, "weight", change)
        adapters.update(change.named_parameters(name))
    return adapters


def adapted(layer: str, weight: Tensor, adapters: Adapters) -> Tensor:
    """Give a layer's weight with any change to it, summed in float32."""
    if f"{layer}.up" not in adapters:
        return weight
    up, down = (adapters[f"{layer}.{half}"].float() for half in ("up", "down"))
    return weight.to(torch.float32, copy=True).addmm_(up, down)
