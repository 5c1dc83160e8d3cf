"""The optimizer of a training run, with its schedule and its reports."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

_WARM_UP = 0.04
_REPORT_STEPS = 100

Losses = dict[str, Any]


class Learner:
    """AdamW, with a rate that rises quickly to each group's peak and then falls to nothing."""

    def __init__(self, groups: Sequence[tuple[Iterable[Tensor], float]], n_steps: int) -> None:
        settings = [{"params": list(weights), "peak": rate} for weights, rate in groups]
        self.optimizer = torch.optim.AdamW(settings, fused=True)
        self._n_steps, self._reported_at = n_steps, time.monotonic()
        self._totals: Counter[str] = Counter()

    def step(self, number: int, losses: Iterable[Losses]) -> None:
        """losses: Of the passes whose gradients have been added up."""
        for each in losses:
            self._totals.update(each)
        groups, progress = self.optimizer.param_groups, number / (self._n_steps + 1)
        for group in groups:
            group["lr"] = group["peak"] * min(
                progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)
            )
        weights = [each for group in groups for each in group["params"]]
        torch.nn.utils.clip_grad_norm_(weights, 1.0, error_if_nonfinite=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        if number % _REPORT_STEPS == 0:
            self._report(number)

    def _report(self, number: int) -> None:
        n_parts, n_pieces = self._totals.pop("parts"), self._totals.pop("pieces")
        losses = ", ".join(
            f"{name} {total / n_parts:.3f}" for name, total in self._totals.items()
        )
        pace = f"{n_pieces:,} pieces in {time.monotonic() - self._reported_at:.0f} s"
        print(f"Step {number} of {self._n_steps}: {losses}; {pace}", flush=True)
        self._totals, self._reported_at = Counter(), time.monotonic()
