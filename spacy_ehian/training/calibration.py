"""Set a trained network's temperature, so that held-out labels are likeliest."""

import math
from collections.abc import Sequence

import torch
from scipy.optimize import minimize_scalar

from ..network.layers import safe_log
from ..pipeline.model import LabelledClaim, VerifierModel

# Annotators err, so one confident miss must not decide the temperature.
MIN_PROBABILITY = 0.01
_MAX_LOG_FACTOR = 3.0


def calibrate(model: VerifierModel, claims: Sequence[LabelledClaim]) -> None:
    found = []
    for claim, parts in zip(
        claims, model.judge([claim.inputs for claim in claims]), strict=True
    ):
        if stated := [part.probs for part in parts if part.is_statement]:
            found.append((safe_log(torch.stack(stated)), claim.label))

    def surprise(log_factor: float) -> float:
        probs = (
            model.combine((logs / math.exp(log_factor)).softmax(-1))[label]
            for logs, label in found
        )
        # Without a prior, a few claims that are all right would give certainty.
        return float(log_factor**2 - sum((p + MIN_PROBABILITY).log() for p in probs))

    best = minimize_scalar(surprise, bounds=(-_MAX_LOG_FACTOR, _MAX_LOG_FACTOR))
    model.network.temperature *= math.exp(best.x)
