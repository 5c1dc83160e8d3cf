"""Fit a trained network's temperature to the labels of held-out claims."""

import math
from collections.abc import Sequence

import torch
from scipy.optimize import minimize_scalar

from ..network.layers import safe_log
from ..pipeline.model import LabelledClaim, VerifierModel

# This is added to each probability, so that one wrong gold label cannot decide the temperature.
MIN_PROBABILITY = 0.01
_MAX_LOG_FACTOR = 3.0


def calibrate(model: VerifierModel, claims: Sequence[LabelledClaim]) -> None:
    labelled = []
    for claim, parts in zip(
        claims, model.judge([claim.inputs for claim in claims]), strict=True
    ):
        if stated := [part.probs for part in parts if part.is_statement]:
            labelled.append((safe_log(torch.stack(stated)), claim.label))

    def loss(log_factor: float) -> float:
        probs = (
            model.combine((log_probs / math.exp(log_factor)).softmax(-1))[label]
            for log_probs, label in labelled
        )
        # The square is a prior. Without it, a few right verdicts would make the model certain.
        return float(log_factor**2 - sum((p + MIN_PROBABILITY).log() for p in probs))

    best = minimize_scalar(loss, bounds=(-_MAX_LOG_FACTOR, _MAX_LOG_FACTOR))
    model.network.temperature *= math.exp(best.x)
