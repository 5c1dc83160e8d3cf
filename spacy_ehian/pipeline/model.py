"""The thinc model: an encoder, and the network as a wrapped PyTorch layer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import safetensors.numpy
import safetensors.torch
import torch
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3
from torch import Tensor, nn

from ..baselines.ngrams import NgramModel
from ..baselines.simple import SVM, Linear
from ..baselines.vocabulary import Vocabulary
from ..encoders.base import Encoder, Encoding, Offsets, Pair, Pieces
from ..encoders.cache import StateCache
from ..encoders.pair import PairEncoder
from ..network.base import Network
from ..network.ehian import EHIANSettings
from ..network.types import Batch, Output, Settings, Sizes
from ..schema.claims import Article, Claim
from ..schema.sources import SOURCE_WIDTH, UNKNOWN_CREDIBILITY, SourceFacts
from ..text.article_index import Shelf
from ..text.passage_selection import Selector
from ..text.passages import Part
from ..text.ranker import Ranker
from ..text.sentences import is_blank
from .features import make_batch

Item = TypeVar("Item")
Gradients = dict[str, Tensor]
"""By the name of the `Output` field that each belongs to."""

# Bounds the memory of one pass, in word pieces with padding.
_CHUNK_PIECES = 16_384
# Stands in for the articles of a system that reads none.
_BLANK = Article(0, "", "", None, UNKNOWN_CREDIBILITY)


@dataclass
class Scores:
    """The network's output for some parts, with the offsets that place it in text."""

    parts: Sequence[Part]
    output: Output
    claim_offsets: list[Offsets]
    passage_offsets: list[Offsets]


@dataclass
class Memory:
    """What has been read so far. Models that select and encode alike can share one."""

    folder: Path
    parts: dict[Claim, list[Part]] = field(default_factory=dict)
    pieces: dict[str, Pieces] = field(default_factory=dict)
    states: StateCache | None = None


class VerifierModel(Model[Sequence[Part], Any]):
    """Has no network until `build`, when the encoder's width and the labels are known."""

    def __init__(
        self, encoder: Encoder, selector: Selector, system: type[Network], settings: Settings
    ) -> None:
        super().__init__("ehian", _forward, layers=encoder.layers, refs={"network": None})
        self.encoder = encoder
        self.selector = selector
        self.system = system
        self.settings = settings
        self.facts = SourceFacts()
        self.vocabulary = Vocabulary()
        self.ngrams = NgramModel()
        self.ranker: Ranker | None = None
        self._shelf = Shelf()
        self._states: StateCache | None = None
        self._parts: dict[Claim, list[Part]] | None = None

    @property
    def is_built(self) -> bool:
        return bool(self.has_ref("network"))

    @property
    def reads_stances(self) -> bool:
        return isinstance(self.settings, EHIANSettings) and self.settings.task == "stance"

    @property
    def has_layers(self) -> bool:
        return not issubclass(self.system, Linear)

    @property
    def network(self) -> Network:
        return self.get_ref("network").shims[0]._model

    def remember(self, memory: Memory) -> None:
        """From now on select and encode each claim once, for training in several passes."""
        self._parts, self.encoder.known_pieces = memory.parts, memory.pieces
        if self.encoder.is_worth_caching:
            memory.states = self._states = memory.states or StateCache(
                self.encoder, memory.folder
            )

    def prepare(self, labelled: Iterable[tuple[Part, int]], weights: Sequence[float]) -> None:
        """Learn what is counted or solved, not trained, if the system has any of that."""
        if not (self.settings.ngrams or self.system.embeds_names):
            return
        pairs = list(labelled)
        parts, labels = [part for part, _ in pairs], [label for _, label in pairs]
        if self.system.embeds_names:
            self.vocabulary = Vocabulary.learn(parts, self.settings)
        if self.settings.ngrams:
            is_svm = self.system is SVM
            self.ngrams = NgramModel.fit(parts, labels, weights, self.settings, is_svm)

    def select(self, claim: Claim) -> Iterable[Part]:
        if not self.system.reads_articles:
            claim = replace(claim, articles=(_BLANK,))
        if not claim.articles or is_blank(claim.text):
            return ()
        whole = self.system.reads_whole_claims
        parts = self.selector(claim, self.encoder, whole, self.ranker, self._shelf)
        if self._parts is None:
            return parts
        if claim not in self._parts:
            self._parts[claim] = list(parts)
        return self._parts[claim]

    def load_ranker(self, weights: bytes) -> None:
        assert isinstance(self.encoder, PairEncoder)
        self.ranker = Ranker(safetensors.numpy.load(weights), self.encoder)

    def encode(self, parts: Sequence[Part], *, is_train: bool) -> Encoding:
        if self._states is not None:
            return self._states.encode(pairs_of(parts))
        return self.encoder.encode(pairs_of(parts), is_train=is_train)

    def make_batch(self, parts: Sequence[Part], encoding: Encoding) -> Batch:
        return make_batch(
            parts,
            encoding,
            self.vocabulary,
            self.ngrams,
            facts=self.facts if self.settings.use_sources else None,
            with_cues=self.reads_stances,
            device=self.network.temperature.device,
        )

    def build(self, n_labels: int, weights: Mapping[str, Tensor] | None = None) -> None:
        names = len(self.vocabulary.domains), len(self.vocabulary.speakers)
        sizes = Sizes(self.encoder.width, SOURCE_WIDTH, n_labels, *names)
        network = self.system(self.settings, sizes)
        if weights is not None:
            network.load_state_dict(weights)
        layer = PyTorchWrapper_v3(
            network,
            convert_inputs=_convert_inputs,
            convert_outputs=_convert_outputs,
            serialize_model=save_weights,
            deserialize_model=_load_weights,
        )
        self.layers[:] = [*self.encoder.layers, layer]
        self.set_ref("network", layer)


def chunks(
    items: Iterable[Item],
    parts_of: Callable[[Item], Sequence[Part]],
    budget: int = _CHUNK_PIECES,
) -> Iterator[list[Item]]:
    """Group a stream into runs that are small enough for one pass."""
    chunk: list[Item] = []
    n_passages = longest = 0
    for item in items:
        sizes = pair_sizes(parts_of(item))
        n_passages, longest = n_passages + len(sizes), max(longest, *sizes)
        if chunk and n_passages * longest > budget:
            yield chunk
            chunk, n_passages, longest = [], len(sizes), max(sizes)
        chunk.append(item)
    if chunk:
        yield chunk


def pairs_of(parts: Sequence[Part]) -> list[Pair]:
    return [Pair(part.text, passage.text) for part in parts for passage in part.passages]


def pair_sizes(parts: Sequence[Part]) -> list[int]:
    return [part.n_pieces + passage.n_pieces for part in parts for passage in part.passages]


def save_weights(network: nn.Module) -> bytes:
    return safetensors.torch.save({k: v.cpu() for k, v in network.state_dict().items()})


def _load_weights(network: nn.Module, weights: bytes, device: torch.device) -> nn.Module:
    network.load_state_dict(safetensors.torch.load(weights))
    return network.to(device)


def _forward(
    model: VerifierModel, parts: Sequence[Part], is_train: bool
) -> tuple[Scores, Callable[[Gradients], None]]:
    encoding = model.encode(parts, is_train=is_train)
    batch = model.make_batch(parts, encoding)
    if encoding.backprop is not None:
        batch.states.requires_grad_()
    output, backprop_network = model.get_ref("network")(batch, is_train)

    def backprop(gradients: Gradients) -> None:
        backprop_network(gradients)
        if encoding.backprop is not None and batch.states.grad is not None:
            encoding.backprop(batch.states.grad)

    return Scores(parts, output, encoding.claim_offsets, encoding.passage_offsets), backprop


def _convert_inputs(
    model: Model, batch: Batch, is_train: bool
) -> tuple[ArgsKwargs, Callable[[Any], None]]:
    return ArgsKwargs(args=(batch,), kwargs={}), lambda d_inputs: None


def _convert_outputs(
    model: Model, batch_and_output: tuple[Batch, Output], is_train: bool
) -> tuple[Output, Callable[[Gradients], ArgsKwargs]]:
    _, output = batch_and_output

    def backprop(gradients: Gradients) -> ArgsKwargs:
        tensors = [getattr(output, name) for name in gradients]
        return ArgsKwargs(args=(tensors,), kwargs={"grad_tensors": list(gradients.values())})

    return output, backprop
