"""Train the network together with low-rank adapters on its encoder."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from rich.progress import track
from torch import Tensor

from ..encoders.adapters import tuning
from ..encoders.device import fastest_dtype
from ..encoders.pair import PairEncoder
from ..network.loss import summed_loss
from ..pipeline.model import Scores, VerifierModel, chunks, pair_sizes, pairs_of
from ..pipeline.targets import Lesson, make_gold
from . import checkpoints
from .corpora.records import stable_hash

# Lessons are sorted by length within pools of this size, to spare padding.
_POOL = 2048
_WARM_UP = 0.06
_N_REPORTS = 10
_CHECKPOINT_SECONDS = 300


@dataclass(frozen=True)
class Schedule:
    """
    rank: Of the adapters.
    batch_pieces: The word pieces of one step, with padding.
    adapter_rate, network_rate: The peak learning rates.
    """

    rank: int
    batch_pieces: int
    adapter_rate: float
    network_rate: float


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


def tune(
    model: VerifierModel,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    rng: Random,
    folder: Path,
) -> None:
    """Learn each lesson once, in a random order, from any checkpoint in `folder`."""
    encoder, network = model.encoder, model.network
    assert isinstance(encoder, PairEncoder)
    batches = list(_batches(lessons, schedule.batch_pieces, rng))
    rng.shuffle(batches)
    # Named for the run, so that one with other settings or data never resumes from it.
    checkpoint = (
        folder
        / f"{stable_hash((model.settings, schedule, _outline(batches)))[:16]}.safetensors"
    )
    with tuning(encoder.model, schedule.rank) as adapters:
        weights = list(adapters.values()), list(network.parameters())
        optimizer = torch.optim.AdamW([{"params": own} for own in weights], fused=True)
        n_done = checkpoints.restore(checkpoint, optimizer) if checkpoint.exists() else 0
        network.train()
        losses, saved_at = [], time.monotonic()
        for step in track(range(n_done + 1, len(batches) + 1), "Training", transient=True):
            rates = schedule.adapter_rate, schedule.network_rate
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * _rate_share(step / len(batches))
            loss = _loss(model, encoder, batches[step - 1]) / len(batches[step - 1])
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*adapters.values(), *network.parameters()], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.detach())
            if step % math.ceil(len(batches) / _N_REPORTS) == 0:
                print(f"Step {step} of {len(batches)}: loss {torch.stack(losses).mean():.3f}")
                losses = []
            if time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
                checkpoints.save(checkpoint, optimizer, step)
                saved_at = time.monotonic()
        network.eval()
    # Half precision keeps the shipped file small; what is scored is what is shipped.
    encoder.adapt({name: tensor.detach().cpu().half() for name, tensor in adapters.items()})


def _outline(batches: list[list[Lesson]]) -> list[tuple[object, ...]]:
    return [(x.parts[0].text, x.label) for batch in batches for x in batch]


def _rate_share(progress: float) -> float:
    return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))


def _batches(lessons: Sequence[Lesson], n_pieces: int, rng: Random) -> Iterator[list[Lesson]]:
    shuffled = rng.sample(lessons, len(lessons))
    for start in range(0, len(shuffled), _POOL):
        pool = sorted(shuffled[start : start + _POOL], key=lambda x: max(pair_sizes(x.parts)))
        yield from chunks(pool, lambda lesson: lesson.parts, n_pieces)


def _loss(model: VerifierModel, encoder: PairEncoder, lessons: Sequence[Lesson]) -> Tensor:
    parts = [part for lesson in lessons for part in lesson.parts]
    device = encoder.model.device
    dtype = fastest_dtype(device)
    with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        encoding = encoder.encode(pairs_of(parts), is_train=True)
    output = model.network(model.make_batch(parts, encoding))
    scores = Scores(parts, output, encoding.claim_offsets, encoding.passage_offsets)
    gold = make_gold(lessons, scores)
    return summed_loss(model.network.task, output, gold)
