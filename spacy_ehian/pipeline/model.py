"""What every thinc model here shares: an encoder, and a network as a wrapped PyTorch layer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3
from torch import Tensor, nn

from ..batches import batched
from ..encoders.base import Encoder, Encoding, Offsets, Pair, Pieces
from ..encoders.cache import StateCache
from ..encoders.device import Placement
from ..network.settings import Settings
from ..schema.claims import Claim
from ..schema.sources import SourceFacts
from ..text.selection import Selector
from ..text.sentences import is_blank
from .verdicts import PartVerdict

Gradients = dict[str, Tensor]
"""By the name of the output's field that each belongs to."""

# Bounds the memory of one pass, in word pieces with padding.
_CHUNK_PIECES = 8192
# So many inputs are selected before any of them is encoded.
_MAX_WAITING = 256


@dataclass
class Scores[Input]:
    """The network's output for some inputs, with the offsets that place it in their text."""

    inputs: Sequence[Input]
    output: Any
    claim_offsets: list[Offsets]
    passage_offsets: list[Offsets]


class LabelledClaim(NamedTuple):
    """A training claim, as the model reads it."""

    inputs: list[Any]
    label: int
    gold: Mapping[str, Any]
    weight: float
    """Of its verdict in the loss."""


@dataclass
class TrainingCache:
    """What has been read so far. Models that select and encode alike can share one."""

    folder: Path
    inputs: dict[Claim, list[Any]] = field(default_factory=dict)
    pieces: dict[str, Pieces] = field(default_factory=dict)
    states: StateCache | None = None


class VerifierModel[Input](Model[Sequence[Input], Any]):
    """Has no network until `build`, when the encoder's width and the labels are known.

    Input: What it reads of a claim: a window for the reader, a part for a classifier.
    """

    system_name = "EHIAN"
    reads_articles = True
    reads_stances = False
    """Whether it has the four labels, and weighs credibility."""
    has_layers = True
    """Whether it has anything to train step by step."""

    def __init__(self, encoder: Encoder, selector: Selector, settings: Settings) -> None:
        super().__init__("ehian", _forward, layers=encoder.layers, refs={"network": None})
        self.encoder = encoder
        self.selector = selector
        self.settings = settings
        self.facts = SourceFacts()
        self._placement = Placement()
        self._states: StateCache | None = None
        self._inputs: dict[Claim, list[Input]] | None = None

    def read_claim(self, claim: Claim) -> Iterable[Input]:
        """Split a claim, and choose the text of its articles to read with it."""
        raise NotImplementedError

    def pairs_of(self, inputs: Sequence[Input]) -> list[Pair]:
        raise NotImplementedError

    def sizes_of(self, inputs: Sequence[Input]) -> list[int]:
        """Give each pair's size in word pieces."""
        raise NotImplementedError

    def make_network(self, n_labels: int) -> nn.Module:
        raise NotImplementedError

    def make_batch(self, inputs: Sequence[Input], encoding: Encoding) -> Any:
        raise NotImplementedError

    def decode(self, scores: Scores[Input]) -> Iterator[list[PartVerdict]]:
        """Give the verdicts on the parts of each input."""
        raise NotImplementedError

    def combine(self, probs: Tensor) -> Tensor:
        """Turn the (n_parts, n_labels) probabilities of a claim's parts into its own."""
        raise NotImplementedError

    def loss(self, claims: Sequence[LabelledClaim], scores: Scores[Input]) -> Tensor:
        """Give the loss, summed over the claims."""
        raise NotImplementedError

    def prepare(self, claims: Iterable[LabelledClaim], label_weights: Sequence[float]) -> None:
        """Learn what is counted or solved, not trained, if the system has any of that."""

    def extra_files(self) -> dict[str, bytes]:
        """Give what must be saved beside the network and the encoder."""
        return {}

    def load_extra_files(self, files: Mapping[str, bytes]) -> None:
        """Take back what `extra_files` gave."""

    @property
    def is_built(self) -> bool:
        return bool(self.has_ref("network"))

    @property
    def network(self) -> Any:
        return self.get_ref("network").shims[0]._model

    def use_cache(self, cache: TrainingCache) -> None:
        """From now on select and encode each claim once, for training in several passes."""
        self._inputs, self.encoder.known_pieces = cache.inputs, cache.pieces
        if self.encoder.is_worth_caching:
            cache.states = self._states = cache.states or StateCache(self.encoder, cache.folder)

    def select(self, claim: Claim) -> Iterable[Input]:
        if (self.reads_articles and not claim.articles) or is_blank(claim.text):
            return ()
        if self._inputs is None:
            return self.read_claim(claim)
        if claim not in self._inputs:
            self._inputs[claim] = list(self.read_claim(claim))
        return self._inputs[claim]

    def encode(self, inputs: Sequence[Input], *, is_train: bool) -> Encoding:
        if self._states is not None:
            return self._states.encode(self.pairs_of(inputs))
        return self.encoder.encode(self.pairs_of(inputs), is_train=is_train)

    def build(self, n_labels: int, weights: Mapping[str, Tensor] | None = None) -> None:
        network = self.make_network(n_labels)
        if weights is not None:
            network.load_state_dict(weights)
        layer = PyTorchWrapper_v3(
            network,
            device=self._placement.device,
            convert_inputs=_convert_inputs,
            convert_outputs=_convert_outputs,
            serialize_model=save_weights,
            deserialize_model=_load_weights,
        )
        self.layers[:] = [*self.encoder.layers, layer]
        self.set_ref("network", layer)

    def chunks[Item](
        self, items: Iterable[Item], inputs_of: Callable[[Item], Sequence[Input]]
    ) -> Iterator[list[Item]]:
        """Group a stream into runs that are small enough for one pass."""
        chunk: list[Item] = []
        n_pairs = longest = 0
        for item in items:
            sizes = self.sizes_of(inputs_of(item))
            n_pairs, longest = n_pairs + len(sizes), max(longest, *sizes)
            if chunk and n_pairs * longest > _CHUNK_PIECES:
                yield chunk
                chunk, n_pairs, longest = [], len(sizes), max(sizes)
            chunk.append(item)
        if chunk:
            yield chunk

    @torch.inference_mode()
    def judge(self, claims: Sequence[Iterable[Input]]) -> list[list[PartVerdict]]:
        """Give the verdicts on each claim's parts, reading many claims in each pass."""
        found: list[list[PartVerdict]] = [[] for _ in claims]
        numbered = ((n, each) for n, inputs in enumerate(claims) for each in inputs)
        for chunk in batched(numbered, _MAX_WAITING):
            numbers, inputs = zip(*chunk, strict=True)
            for number, parts in zip(numbers, self.judge_inputs(inputs), strict=True):
                found[number] += parts
        return found

    def judge_inputs(self, inputs: Sequence[Input]) -> Iterator[list[PartVerdict]]:
        for chunk in self.chunks(inputs, lambda each: [each]):
            yield from self.decode(self.predict(chunk))

    def loss_and_gradients(
        self, claims: Sequence[LabelledClaim], scores: Scores[Input]
    ) -> tuple[float, Gradients]:
        """Give the summed loss, and its gradient for the network's output."""
        leaves = {
            name: tensor.detach().requires_grad_()
            for name, tensor in scores.output._asdict().items()
            if tensor is not None and tensor.is_floating_point()
        }
        output = scores.output._replace(**leaves)
        loss = self.loss(claims, Scores(**{**vars(scores), "output": output}))
        loss.backward()
        return loss.item(), {
            n: leaf.grad for n, leaf in leaves.items() if leaf.grad is not None
        }


def save_weights(network: nn.Module) -> bytes:
    return safetensors.torch.save({k: v.cpu() for k, v in network.state_dict().items()})


def _load_weights(network: nn.Module, weights: bytes, device: torch.device) -> nn.Module:
    network.load_state_dict(safetensors.torch.load(weights))
    return network.to(device)


def _forward(
    model: VerifierModel, inputs: Sequence[Any], is_train: bool
) -> tuple[Scores, Callable[[Gradients], None]]:
    encoding = model.encode(inputs, is_train=is_train)
    if encoding.backprop is not None:
        encoding.states.requires_grad_()
    output, backprop_network = model.get_ref("network")(
        model.make_batch(inputs, encoding), is_train
    )

    def backprop(gradients: Gradients) -> None:
        backprop_network(gradients)
        if encoding.backprop is not None and encoding.states.grad is not None:
            encoding.backprop(encoding.states.grad)

    return Scores(inputs, output, encoding.claim_offsets, encoding.passage_offsets), backprop


def _convert_inputs(
    model: Model, batch: Any, is_train: bool
) -> tuple[ArgsKwargs, Callable[[Any], None]]:
    return ArgsKwargs(args=(batch,), kwargs={}), lambda d_inputs: None


def _convert_outputs(
    model: Model, batch_and_output: tuple[Any, Any], is_train: bool
) -> tuple[Any, Callable[[Gradients], ArgsKwargs]]:
    _, output = batch_and_output

    def backprop(gradients: Gradients) -> ArgsKwargs:
        tensors = [getattr(output, name) for name in gradients]
        return ArgsKwargs(args=(tensors,), kwargs={"grad_tensors": list(gradients.values())})

    return output, backprop
