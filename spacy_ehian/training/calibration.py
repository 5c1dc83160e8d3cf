"""Set a trained network's temperature, so that held-out labels are likeliest."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ..network.types import Batch, Output
from ..pipeline.model import VerifierModel, chunks
from ..pipeline.targets import Lesson

# Annotators err, so one confident miss must not decide the temperature.
_MIN_PROBABILITY = 0.01
_MAX_STEPS = 30


def calibrate(
    model: VerifierModel,
    lessons: Sequence[Lesson],
    restrict: Callable[[Tensor], Tensor] = lambda probs: probs,
    sharpness: Tensor | None = None,
) -> Tensor:
    """Give the claims' calibrated (n_claims, n_labels) probabilities.

    restrict: Turns them into those that the labels were chosen from.
    sharpness: A buffer of the network to fit as well, which takes many claims.
    """
    network, read = model.network.eval(), _read(model, lessons)
    temperature = network.temperature
    labels = torch.tensor([[lesson.label] for lesson in lessons], device=temperature.device)
    shift = torch.zeros_like(temperature)
    fitted = [own.requires_grad_() for own in (shift, sharpness) if own is not None]
    optimizer = torch.optim.LBFGS(fitted, max_iter=_MAX_STEPS, line_search_fn="strong_wolfe")

    def find_probs() -> Tensor:
        network.temperature = temperature * shift.exp()
        probs = torch.cat([network.decide(*own).probs for own in read])
        return restrict(network.by_claim(probs, [len(lesson.parts) for lesson in lessons]))

    def surprise() -> Tensor:
        optimizer.zero_grad()
        loss = -(find_probs().gather(1, labels) + _MIN_PROBABILITY).log().sum()
        # Without a prior, a few claims that are all right would give certainty.
        loss = loss + sum(own.square().sum() for own in fitted)
        loss.backward()
        return loss

    optimizer.step(surprise)
    for own in fitted:
        own.requires_grad_(False)
    return find_probs()


@torch.no_grad()
def _read(model: VerifierModel, lessons: Sequence[Lesson]) -> list[tuple[Output, Batch]]:
    network, read = model.network, []
    for chunk in chunks(lessons, lambda lesson: lesson.parts):
        parts = [part for lesson in chunk for part in lesson.parts]
        batch = model.make_batch(parts, model.encode(parts, is_train=False))
        output = network.review(network.read(batch), batch)
        # The states are large, and play no further part.
        read.append((output, batch._replace(states=torch.empty(0))))
    return read
