"""The two stages that train the default model."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from rich.progress import track
from torch import Tensor

from spacy_ehian.encoders.device import fastest_dtype
from spacy_ehian.encoders.pair import PairEncoder
from spacy_ehian.network.loss import explanation_loss, summed_loss
from spacy_ehian.pipeline.model import VerifierModel, chunks, pair_sizes, save_weights
from spacy_ehian.pipeline.targets import Lesson, make_gold

from ..corpora.records import stable_hash
from . import checkpoints

# Lessons are sorted by length within pools of this size, to spare padding.
_POOL = 2048
_WARM_UP = 0.06
_N_REPORTS = 10
_CHECKPOINT_SECONDS = 300

_Groups = Sequence[tuple[Sequence[Tensor], float]]
"""Weights, with their peak learning rates."""


def resample(
    lessons: Sequence[Lesson], passes: float, balance: float, rng: Random
) -> list[Lesson]:
    """Repeat lessons `passes` times on average; a balance of 1 evens out their labels."""
    counts = Counter(lesson.label for lesson in lessons)
    weights = [counts[lesson.label] ** -balance for lesson in lessons]
    scale = passes * len(lessons) / sum(weights)
    return [
        lesson
        for lesson, weight in zip(lessons, weights, strict=True)
        for _ in range(math.floor(weight * scale + rng.random()))
    ]


def tune_reading(
    model: VerifierModel,
    lessons: Sequence[Lesson],
    rng: Random,
    folder: Path,
    *,
    rank: int,
    batch_pieces: int,
    adapter_rate: float,
    network_rate: float,
) -> None:
    """Train EHIAN's layers, together with low-rank adapters on the encoder."""
    encoder, network = model.encoder, model.network
    assert isinstance(encoder, PairEncoder)
    device = encoder.device
    in_half = fastest_dtype(device) == torch.bfloat16

    def loss(batch: Sequence[Lesson]) -> Tensor:
        parts = [part for lesson in batch for part in lesson.parts]
        with torch.autocast(device.type, torch.bfloat16, enabled=in_half):
            encoding = model.encode(parts, is_train=True)
        output = network.read(model.make_batch(parts, encoding))
        return summed_loss(network, output, make_gold(batch, encoding.claim_offsets, device))

    layers = [w for name, w in network.named_parameters() if not name.startswith("reviewer.")]
    with encoder.tuning(rank) as adapters:
        network.train()
        groups: _Groups = [(list(adapters.values()), adapter_rate), (layers, network_rate)]
        _learn(groups, loss, _batches(lessons, batch_pieces, rng), folder, model.settings)
        network.eval()
    # Half precision keeps the shipped file small; what is scored is what is shipped.
    encoder.adapt({name: tensor.detach().cpu().half() for name, tensor in adapters.items()})


def tune_review(
    model: VerifierModel,
    lessons: Sequence[Lesson],
    rng: Random,
    folder: Path,
    *,
    batch_pieces: int,
    rate: float,
) -> None:
    """Train the review of words and sentences, with all else frozen."""
    network = model.network.eval()
    reviewer = network.get_submodule("reviewer").train()

    def loss(batch: Sequence[Lesson]) -> Tensor:
        parts = [part for lesson in batch for part in lesson.parts]
        with torch.no_grad():
            encoding = model.encode(parts, is_train=False)
            inputs = model.make_batch(parts, encoding)
            output = network.read(inputs)
        gold = make_gold(batch, encoding.claim_offsets, inputs.states.device)
        return explanation_loss(reviewer(output, inputs), gold)

    groups = [(list(reviewer.parameters()), rate)]
    frozen = save_weights(network.get_submodule("task"))
    _learn(groups, loss, _batches(lessons, batch_pieces, rng), folder, frozen)
    reviewer.eval()


def _learn(
    groups: _Groups,
    find_loss: Callable[[Sequence[Lesson]], Tensor],
    batches: list[list[Lesson]],
    folder: Path,
    setting: object,
) -> None:
    """Learn each batch once, going on from any checkpoint in `folder`.

    setting: What else tells this run from others.
    """
    # Named for the run, so that one with other settings or data never resumes from it.
    shapes = [([w.shape for w in own], rate) for own, rate in groups]
    checkpoint = (
        folder / f"{stable_hash((setting, shapes, _outline(batches)))[:16]}.safetensors"
    )
    optimizer = torch.optim.AdamW([{"params": own} for own, _ in groups], fused=True)
    n_done = checkpoints.restore(checkpoint, optimizer) if checkpoint.exists() else 0
    losses, saved_at = [], time.monotonic()
    for step in track(range(n_done + 1, len(batches) + 1), "Training", transient=True):
        for group, (_, rate) in zip(optimizer.param_groups, groups, strict=True):
            group["lr"] = rate * _rate_share(step / len(batches))
        loss = find_loss(batches[step - 1]) / len(batches[step - 1])
        loss.backward()
        torch.nn.utils.clip_grad_norm_([w for own, _ in groups for w in own], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        if step % math.ceil(len(batches) / _N_REPORTS) == 0:
            print(f"Step {step} of {len(batches)}: loss {torch.stack(losses).mean():.3f}")
            losses = []
        if step == len(batches) or time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
            checkpoints.save(checkpoint, optimizer, step)
            saved_at = time.monotonic()


def _outline(batches: list[list[Lesson]]) -> list[tuple[object, ...]]:
    return [(x.parts[0].text, x.label) for batch in batches for x in batch]


def _rate_share(progress: float) -> float:
    return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))


def _batches(lessons: Sequence[Lesson], n_pieces: int, rng: Random) -> list[list[Lesson]]:
    shuffled, batches = rng.sample(lessons, len(lessons)), []
    for start in range(0, len(shuffled), _POOL):
        pool = sorted(shuffled[start : start + _POOL], key=lambda x: max(pair_sizes(x.parts)))
        batches += list(chunks(pool, lambda lesson: lesson.parts, n_pieces))
    rng.shuffle(batches)
    return batches
