"""The thinc model of a classifier, which learns any labels and ranks evidence by attention."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import torch
from thinc.api import xp2torch
from torch import Tensor, nn
from torch.nn import functional

from ...baselines.ngrams import NgramModel
from ...baselines.passage_selection import select_passages
from ...baselines.passages import Part
from ...baselines.simple import SVM, Linear
from ...baselines.vocabulary import Vocabulary
from ...batches import batched
from ...encoders.base import Encoder, Encoding, Pair
from ...encoders.static import StaticEncoder
from ...network.base import Network
from ...network.settings import Settings
from ...network.types import Sizes
from ...schema.claims import Article, Claim
from ...schema.sources import SOURCE_WIDTH, UNKNOWN_CREDIBILITY
from ...text.selection import Selector
from ..model import LabelledClaim, Scores, VerifierModel
from ..verdicts import PartVerdict
from .decoding import decode_parts
from .features import make_batch

# A system that reads no articles gets this empty one, so that every part has a passage.
_BLANK_ARTICLE = Article(0, "", "", None, UNKNOWN_CREDIBILITY)
_FLOOR = 1e-12
# A GPU's time goes on starting each pass, so with cached states it takes this many claims.
_GPU_CHUNK_SIZE = 64
# The weight of a network beside the linear model, if it reads contextual states.
_CONTEXTUAL_SCALE = 0.5


class ClassifierModel(VerifierModel[Part]):
    def __init__(
        self, encoder: Encoder, selector: Selector, system: type[Network], settings: Settings
    ) -> None:
        super().__init__(encoder, selector, settings)
        self.system, self.system_name = system, system.__name__
        self.reads_articles = system.reads_articles
        self.has_layers = not issubclass(system, Linear)
        self.vocabulary = Vocabulary()
        self.ngrams = NgramModel()

    def read_claim(self, claim: Claim) -> Iterable[Part]:
        if not self.reads_articles:
            claim = replace(claim, articles=(_BLANK_ARTICLE,))
        return select_passages(
            claim, self.selector, self.encoder, self.system.reads_whole_claims
        )

    def pairs_of(self, inputs: Sequence[Part]) -> list[Pair]:
        return [Pair(part.text, passage.text) for part in inputs for passage in part.passages]

    def sizes_of(self, inputs: Sequence[Part]) -> list[int]:
        return [
            part.n_pieces + passage.n_pieces for part in inputs for passage in part.passages
        ]

    def make_network(self, n_labels: int) -> nn.Module:
        names = len(self.vocabulary.domains), len(self.vocabulary.speakers)
        network = self.system(
            self.settings, Sizes(self.encoder.width, SOURCE_WIDTH, n_labels, *names)
        )
        network.neural_scale = self.ngrams.neural_scale
        return network

    def chunks[Item](
        self, items: Iterable[Item], inputs_of: Callable[[Item], Sequence[Part]]
    ) -> Iterator[list[Item]]:
        if self._states is not None and self._placement.device.type == "cuda":
            return batched(items, _GPU_CHUNK_SIZE)
        return super().chunks(items, inputs_of)

    def begin_update(self, inputs: Sequence[Part]) -> tuple[Any, Callable]:
        """Run the layers without the linear model, which is slow and no part of the loss."""
        ngrams, self.ngrams = self.ngrams, NgramModel()
        try:
            return super().begin_update(inputs)
        finally:
            self.ngrams = ngrams

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        """Use the optimiser's averages for a while. thinc does not, in a PyTorch layer."""
        shim = self.get_ref("network").shims[0]
        weights = {n: w for n, w in self.network.named_parameters() if (shim.id, n) in params}
        trained = {name: weight.data for name, weight in weights.items()}
        for name, weight in weights.items():
            weight.data = xp2torch(params[shim.id, name])
        try:
            yield
        finally:
            for name, weight in weights.items():
                weight.data = trained[name]

    def make_batch(self, inputs: Sequence[Part], encoding: Encoding) -> Any:
        facts = self.facts if self.settings.use_sources else None
        # The network is told which words the texts share if the encoder reads them as one.
        marks_matches = self.reads_stances or encoding.summaries is not None
        device = self.network.temperature.device
        return make_batch(
            inputs, encoding, self.vocabulary, self.ngrams, facts, marks_matches, device
        )

    def decode(self, scores: Scores[Part]) -> Iterator[list[PartVerdict]]:
        return ([verdict] for verdict in decode_parts(scores))

    def combine(self, probs: Tensor) -> Tensor:
        return probs.mean(0)

    def loss(self, claims: Sequence[LabelledClaim], scores: Scores[Part]) -> Tensor:
        """Give the weighted cross-entropy (eq. 13), summed over the claims."""
        output = scores.output
        if output.passage_probs is not None:
            sizes = [len(self.sizes_of(claim.inputs)) for claim in claims]
            log_probs = [_log(pairs).mean(0) for pairs in output.passage_probs.split(sizes)]
        else:
            probs = output.probs if output.own_probs is None else output.own_probs
            by_claim = probs.split([len(claim.inputs) for claim in claims])
            log_probs = [_log(self.combine(parts)) for parts in by_claim]
        device = output.probs.device
        labels = torch.tensor([claim.label for claim in claims], device=device)
        weights = torch.tensor([claim.weight for claim in claims], device=device)
        return functional.nll_loss(torch.stack(log_probs), labels, reduction="none") @ weights

    def prepare(self, claims: Iterable[LabelledClaim], label_weights: Sequence[float]) -> None:
        if not (self.settings.ngrams or self.system.embeds_names):
            return
        pairs = [(part, claim.label) for claim in claims for part in claim.inputs]
        parts, labels = [part for part, _ in pairs], [label for _, label in pairs]
        if self.system.embeds_names:
            self.vocabulary = Vocabulary.learn(parts, self.settings)
        if self.settings.ngrams:
            is_svm = self.system is SVM
            self.ngrams = NgramModel.fit(parts, labels, label_weights, self.settings, is_svm)
            if not isinstance(self.encoder, StaticEncoder):
                self.ngrams.neural_scale = _CONTEXTUAL_SCALE

    def extra_files(self) -> dict[str, bytes]:
        documents = {}
        if self.system.embeds_names:
            documents["vocabulary.json"] = asdict(self.vocabulary)
        if self.settings.ngrams:
            documents["ngrams.json"] = self.ngrams.to_json()
        return {name: json.dumps(value).encode() for name, value in documents.items()}

    def load_extra_files(self, files: Mapping[str, bytes]) -> None:
        if self.system.embeds_names:
            self.vocabulary = Vocabulary(**json.loads(files["vocabulary.json"]))
        if self.settings.ngrams:
            self.ngrams = NgramModel(**json.loads(files["ngrams.json"]))


def _log(probs: Tensor) -> Tensor:
    """Give log probabilities that are finite and at most 0, and still have a gradient."""
    return ((probs + _FLOOR) / (1 + _FLOOR)).log()
