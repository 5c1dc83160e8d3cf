"""Low-rank changes to an encoder's linear layers (Hu et al., 2021).

They are small enough to ship, and cost no time once added to the weights.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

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


@contextmanager
def tuning(model: nn.Module, rank: int) -> Iterator[Adapters]:
    """Give trainable adapters for a frozen model, and leave it as it was."""
    layers = {name: m for name, m in model.named_modules() if isinstance(m, nn.Linear)}
    adapters: dict[str, Tensor] = {}
    for name, layer in layers.items():
        change = _LowRank(layer.weight, rank)
        parametrize.register_parametrization(layer, "weight", change)
        adapters.update(change.named_parameters(name))
    model.train()
    try:
        yield adapters
    finally:
        model.eval()
        for layer in layers.values():
            parametrize.remove_parametrizations(layer, "weight", leave_parametrized=False)


def adapted(weights: Mapping[str, Tensor], adapters: Adapters) -> Iterator[tuple[str, Tensor]]:
    """Yield each changed weight by name, summed in float32."""
    for layer in (name.removesuffix(".up") for name in adapters if name.endswith(".up")):
        name = f"{layer}.weight"
        up, down = (adapters[f"{layer}.{half}"].float() for half in ("up", "down"))
        yield name, torch.addmm(weights[name].float(), up, down)
