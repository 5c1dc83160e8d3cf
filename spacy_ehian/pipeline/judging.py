"""Run the model on the parts of many claims, in shared passes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import torch

from ..text.passages import Part
from .explain import PartVerdict, explain
from .model import VerifierModel, chunks

Owned = tuple[int, Part]
"""A part, with a number that says whose it is."""


@torch.inference_mode()
def judge(model: VerifierModel, parts: Iterable[Owned]) -> dict[int, list[PartVerdict]]:
    """Give verdicts by owner. If no article settles a part alone, some are read together."""
    owners, unsettled = [], []
    verdicts: list[PartVerdict] = []
    for owner, part, verdict in _read(model, parts):
        is_unsettled = verdict.is_open and verdict.is_statement
        if is_unsettled and (together := model.selector.together(part, model.encoder)):
            unsettled.append((len(verdicts), together))
        owners.append(owner)
        verdicts.append(verdict)
    for index, _, verdict in _read(model, unsettled):
        if not verdict.is_open:
            verdicts[index] = verdict
    found = defaultdict(list)
    for owner, verdict in zip(owners, verdicts, strict=True):
        found[owner].append(verdict)
    return found


def _read(
    model: VerifierModel, parts: Iterable[Owned]
) -> Iterator[tuple[int, Part, PartVerdict]]:
    for chunk in chunks(parts, lambda owned: [owned[1]]):
        owners, own = zip(*chunk, strict=True)
        yield from zip(owners, own, explain(model.predict(own)), strict=True)
