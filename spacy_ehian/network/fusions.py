"""Ways to fuse an article's tokens with its source vector: eq. 7-10, and alternatives.

Each takes (n, length, width) evidence and (n, 1, source_width) sources.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class GatedAffine(nn.Module):
    """The gated affine transformation (eq. 7-10). As in eq. 10, alpha takes the source."""

    def __init__(self, width: int, source_width: int) -> None:
        super().__init__()
        self.alpha = nn.Linear(source_width, width)
        self.beta = nn.Linear(width, width)
        self.gamma = nn.Linear(width, width)

    def start_as_identity(self) -> None:
        nn.init.zeros_(self.alpha.weight)
        nn.init.eye_(self.gamma.weight)

    def forward(self, evidence: Tensor, sources: Tensor) -> Tensor:
        return self.beta(evidence).sigmoid() * self.alpha(sources) + self.gamma(evidence)


class _AlternativeFusion(nn.Module):
    """One of the fusions that the paper compares with the gated affine transformation.

    It maps the source to `n_maps` vectors, and combines them with the evidence. If that gives
    several tensors, they are concatenated and projected back to the width.
    """

    def __init__(self, width: int, source_width: int, fusion: str) -> None:
        super().__init__()
        self.fusion = fusion
        self.n_maps, n_joined, _ = _ALTERNATIVES[fusion]
        self.source = nn.Linear(source_width, self.n_maps * width)
        self.output = nn.Linear(n_joined * width, width) if n_joined > 1 else nn.Identity()

    def start_as_identity(self) -> None:
        nn.init.zeros_(self.source.weight)
        if self.fusion == "affine":
            nn.init.ones_(self.source.bias.chunk(2)[0])
        if isinstance(self.output, nn.Linear):
            nn.init.eye_(self.output.weight)

    def forward(self, evidence: Tensor, sources: Tensor) -> Tensor:
        *_, fuse = _ALTERNATIVES[self.fusion]
        sections = fuse(evidence, *self.source(sources).chunk(self.n_maps, -1))
        return self.output(torch.cat(torch.broadcast_tensors(*sections), -1))


# Each entry has the number of source vectors, the number of tensors to concatenate, and a
# function that makes those tensors from the evidence `e` and the source vectors.
_ALTERNATIVES: dict[str, tuple[int, int, Callable[..., list[Tensor]]]] = {
    "concatenation": (1, 2, lambda e, a: [e, a]),
    "addition": (1, 1, lambda e, a: [e + a]),
    "heuristics": (1, 4, lambda e, a: [e, a, e * a, e - a]),
    "affine": (2, 1, lambda e, scale, shift: [scale * e + shift]),
    "gate": (1, 1, lambda e, gate: [gate.sigmoid() * e]),
    "gate-concatenation": (2, 2, lambda e, gate, a: [gate.sigmoid() * e, a]),
}
GATED_AFFINE = "gated-affine"
FUSIONS = (GATED_AFFINE, *_ALTERNATIVES)


def make_fusion(name: str, width: int, source_width: int) -> nn.Module:
    if name == GATED_AFFINE:
        return GatedAffine(width, source_width)
    return _AlternativeFusion(width, source_width, name)
