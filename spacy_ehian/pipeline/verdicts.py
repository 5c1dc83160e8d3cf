"""Assemble what the component sets on a Doc."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..network.base import Network
from ..schema.labels import UNVERIFIED
from .explain import PartVerdict
from .readings import Annotation
from .words import SCORE_DIGITS


class Verdict(NamedTuple):
    veracity: Annotation
    evidence: list[Annotation]
    questioned: list[Annotation]


def abstain(labels: Sequence[str], reason: str) -> Verdict:
    probs = {**dict.fromkeys(labels, 0.0), UNVERIFIED: 1.0}
    veracity = {
        "label": UNVERIFIED,
        "score": 1.0,
        "probs": probs,
        "reason": reason,
        "parts": [],
    }
    return Verdict(veracity, [], [])


def decide(
    claim: str, parts: Sequence[PartVerdict], network: Network, labels: Sequence[str]
) -> Verdict:
    def best(probs: Tensor) -> dict[str, Any]:
        return {"label": labels[int(probs.argmax())], "score": float(probs.max())}

    if not (parts := [part for part in parts if part.is_statement]):
        return abstain(labels, "no_statement")
    probs = network.combine(torch.stack([part.probs for part in parts]))
    veracity = {
        **best(probs),
        "probs": dict(zip(labels, probs.tolist(), strict=True)),
        "reason": None,
        "parts": [{**part.span._asdict(), **best(part.probs)} for part in parts],
    }
    evidence = [{**hit, "part": i} for i, part in enumerate(parts) for hit in part.evidence]
    questioned = [
        {**span, "text": claim[span["start"] : span["end"]]}
        for part in parts
        for span in part.questioned
    ]
    return Verdict(veracity, _strongest_first(evidence), _strongest_first(questioned))


def _strongest_first(spans: list[Annotation]) -> list[Annotation]:
    rounded = [{**span, "score": round(span["score"], SCORE_DIGITS)} for span in spans]
    return sorted(rounded, key=lambda span: -span["score"])
