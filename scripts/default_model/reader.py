"""Train the reader's layers and heads, together with low-rank adapters on the encoder."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils.data import DataLoader

from spacy_ehian.batches import batched
from spacy_ehian.encoders.base import Encoding
from spacy_ehian.encoders.batching import share_out
from spacy_ehian.encoders.pair import PairEncoder, TokenizedPair
from spacy_ehian.encoders.threads import on_a_thread_each
from spacy_ehian.pipeline.model import LabelledClaim, Scores
from spacy_ehian.pipeline.reader.model import ReaderModel

from ..corpora.records import Record, stable_hash
from . import checkpoints
from .learner import Learner, Losses

_CHARS_PER_PIECE, _USUAL_ARTICLE_CHARS = 4.3, 2600
USUAL_PARTS = 100
# A CPU adds up a batch's gradients in passes of this cost, which bounds its memory.
_PASS_COST = 2048
# So many processes can read records as fast as a GPU learns them.
_MAX_READERS = 4
_CHECKPOINT_SECONDS = 300

Read = Callable[[Sequence[Record]], list[LabelledClaim]]


class Example(NamedTuple):
    claim: LabelledClaim
    pairs: list[TokenizedPair]


Encoded = list[tuple[list[Example], Encoding]]


@dataclass(frozen=True)
class Schedule:
    """
    first_layer: The encoder's layers below this one get no adapters, which saves time.
    n_full_layers: Above this many, only the claim's tokens are updated.
    start_batches, start_passes, start_rate: The network first learns this many batches with
        the encoder frozen, so that heads which know nothing do not undo the encoder's training.
    """

    rank: int
    first_layer: int
    n_full_layers: int
    batch_pieces: int
    start_batches: int
    start_passes: int
    start_rate: float
    adapter_rate: float
    network_rate: float


def train_reader(
    model: ReaderModel, records: Sequence[Record], read: Read, schedule: Schedule, folder: Path
) -> None:
    """Learn each record once, in order, going on from any checkpoint in `folder`.

    A model that has adapters is trained further.
    """
    encoder, network = model.encoder, model.network.train()
    assert isinstance(encoder, PairEncoder)
    batches = list(batched(records, len(records), estimate_pieces, schedule.batch_pieces))
    earlier = dict(encoder.adapters)
    # Named for the run, so that one with other settings or data never resumes from it.
    origin = [float(tensor.float().sum()) for tensor in earlier.values()]
    run = schedule, model.settings, origin, [record["claim"] for record in records]
    checkpoint = folder / f"{stable_hash(run)[:16]}.safetensors"
    if not (earlier or checkpoint.exists()):
        encoder.adapt({}, schedule.n_full_layers)
        last = batches[-schedule.start_batches :]
        train_network(model, encode_once(model, read, last), schedule)
    torch.manual_seed(len(records))
    with encoder.tuning(
        schedule.rank, schedule.first_layer, schedule.n_full_layers
    ) as adapters:
        for name, tensor in earlier.items():
            adapters[name].detach().copy_(tensor)
        groups = [
            (adapters.values(), schedule.adapter_rate),
            (network.parameters(), schedule.network_rate),
        ]
        learner = Learner(groups, len(batches))
        n_done = (
            checkpoints.restore(checkpoint, learner.optimizer) if checkpoint.exists() else 0
        )
        saved_at = time.monotonic()
        for step, batch in enumerate(_examples(model, read, batches[n_done:]), n_done + 1):
            learner.step(step, _share_among_threads(model, batch))
            if step == len(batches) or time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
                checkpoints.save(checkpoint, learner.optimizer, step)
                saved_at = time.monotonic()
    network.eval()
    # Half precision keeps the shipped file small; what is scored is what is shipped.
    halved = {name: tensor.detach().cpu().half() for name, tensor in adapters.items()}
    encoder.adapt(halved, schedule.n_full_layers)


def encode_once(model: ReaderModel, read: Read, batches: list[list[Record]]) -> Encoded:
    """Give the frozen encoder's states in half batches, at half precision to save memory."""
    encoded = []
    for batch in _examples(model, read, batches):
        for examples in filter(None, (batch[::2], batch[1::2])):
            with torch.no_grad():
                encoding = _encode(model, examples)
            encoded.append((examples, replace(encoding, states=encoding.states.half())))
    return encoded


def train_network(model: ReaderModel, encoded: Encoded, schedule: Schedule) -> None:
    """Train the layers and heads alone, in several passes over the states."""
    order = [n for _ in range(schedule.start_passes) for n in torch.randperm(len(encoded))]
    learner = Learner([(model.network.train().parameters(), schedule.start_rate)], len(order))
    for step, (examples, encoding) in enumerate((encoded[n] for n in order), 1):
        learner.step(step, [backpropagate(model, examples, encoding)])


def estimate_pieces(record: Record) -> int:
    n_chars = sum(len(article["text"]) for article in record["articles"])
    return (
        math.ceil(
            (len(record["claim"]) + min(n_chars, _USUAL_ARTICLE_CHARS)) / _CHARS_PER_PIECE
        )
        + 8
    )


def _examples(
    model: ReaderModel, read: Read, batches: list[list[Record]]
) -> Iterator[list[Example]]:
    """Read each batch, longest claim first so that little is padded."""
    encoder = model.encoder
    assert isinstance(encoder, PairEncoder)

    def prepare(records: Any) -> list[Example]:
        claims = sorted(read(records), key=lambda claim: -max(model.sizes_of(claim.inputs)))
        return [Example(c, [*map(encoder.tokenize, model.pairs_of(c.inputs))]) for c in claims]

    if encoder.device.type == "cpu":
        return map(prepare, batches)
    n_workers = min(_MAX_READERS, os.cpu_count() or 1)
    dataset: Any = batches
    # Forked, since `prepare` cannot be pickled.
    loader = DataLoader(
        dataset, None, collate_fn=prepare, num_workers=n_workers, multiprocessing_context="fork"
    )
    return iter(loader)


def _share_among_threads(model: ReaderModel, examples: list[Example]) -> list[Losses]:
    def run(rows: Iterable[int]) -> Losses:
        chosen = [examples[row] for row in rows]
        return backpropagate(model, chosen, _encode(model, chosen))

    if not model.network.temperature.is_cpu:
        return [run(range(len(examples)))]
    # Attention makes a long window cost more for each of its pieces.
    costs = [sum(n + n * n // 1500 for n in model.sizes_of(e.claim.inputs)) for e in examples]
    shares = share_out(costs, _PASS_COST, torch.get_num_threads())
    return on_a_thread_each(run, shares, [1] * len(shares))


def _encode(model: ReaderModel, examples: list[Example]) -> Encoding:
    assert isinstance(model.encoder, PairEncoder)
    return model.encoder.encode_tokenized([pair for each in examples for pair in each.pairs])


def score(model: ReaderModel, examples: list[Example], encoding: Encoding) -> Scores:
    windows = [window for each in examples for window in each.claim.inputs]
    restored = replace(encoding, states=encoding.states.float())
    output = model.network(model.make_batch(windows, restored))
    return Scores(windows, output, encoding.claim_offsets, encoding.passage_offsets)


def backpropagate(model: ReaderModel, examples: list[Example], encoding: Encoding) -> Losses:
    scores = score(model, examples, encoding)
    losses = model.losses([each.claim for each in examples], scores)
    (torch.stack(list(losses.values())).sum() / USUAL_PARTS).backward()
    counts = {"parts": len(scores.output.probs), "pieces": len(encoding.states)}
    return {**{name: loss.detach() for name, loss in losses.items()}, **counts}
