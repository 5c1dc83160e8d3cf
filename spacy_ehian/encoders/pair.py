"""A Hugging Face NLI model that reads a passage and a claim as one pair."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from .adapters import AdaptedLinear, Adapters, adapted
from .backbone import Backbone, MakeLinear, PaddedBackbone, Tokenized
from .base import Encoder, Encoding, Offsets, Pair, as_offsets
from .batching import share_out
from .deberta import MAX_WINDOW, Deberta, is_deberta_v3
from .device import Placement, fastest_dtype
from .frozen import FrozenLinear, frozen_linear
from .hub import explaining, length_limit, locate, read_model, read_tokenizer, read_weights
from .lexicon import Lexicon
from .threads import on_a_thread_each

_NLI_LABELS = ("entailment", "contradiction", "neutral")
_PRECISIONS = ("auto", "float32", "bfloat16")
_GPU_BATCH_FACTOR = 32


class TokenizedPair(NamedTuple):
    sequence: Tokenized
    rows: Offsets
    """Where the claim's pieces stand in the sequence, and then the passage's."""
    claim_offsets: Offsets
    passage_offsets: Offsets


class PairEncoder(Encoder):
    """Its own weights are frozen; `adapt` adds low-rank changes to them.

    name, revision: A model on the Hugging Face hub, or a local folder.
    hidden_layers: The layers whose states are joined; -1 is the last.
    precision: "float32", "bfloat16", or "auto" for the fastest that the device has.
    batch_pieces: How many word pieces a CPU reads at once.
    """

    adapters: Adapters
    n_full_layers: int | None = None
    _is_tuning = False

    def __init__(
        self,
        name: str,
        revision: str | None,
        hidden_layers: Sequence[int],
        precision: str,
        batch_pieces: int,
    ) -> None:
        if precision not in _PRECISIONS:
            raise ValueError(
                f"The precision is {precision!r}. Give one of {', '.join(_PRECISIONS)}."
            )
        self.name = name
        self.revision = revision
        self.hidden_layers = list(hidden_layers)
        self.precision = precision
        self.batch_pieces = int(batch_pieces)
        self._placement = Placement()

    @property
    def max_window(self) -> int:
        # DeBERTa's positions are relative, so it can read past its stated limit.
        return MAX_WINDOW if is_deberta_v3(self._config) else self.max_pieces

    def fetch(self) -> None:
        from transformers import AutoConfig, AutoModelForSequenceClassification

        folder = locate(self.name, self.revision)
        with explaining(self.name):
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            tokenizer = read_tokenizer(folder)
            if is_deberta_v3(config):
                weights = read_weights(folder)
            else:
                weights = read_model(AutoModelForSequenceClassification, folder).state_dict()
        settings = {
            "max_pieces": length_limit(tokenizer, config),
            "type_ids": "token_type_ids" in tokenizer.model_input_names,
        }
        self._files = {
            "config.json": config.to_json_string(use_diff=False).encode(),
            "tokenizer.json": tokenizer.backend_tokenizer.to_str().encode(),
            "settings.json": json.dumps(settings).encode(),
        }
        self._build(weights)

    def adapt(self, adapters: Adapters, n_full_layers: int | None = None) -> None:
        """n_full_layers: If the adapters were trained so, the layers that passages get."""
        self.adapters, self.n_full_layers = adapters, n_full_layers
        self.model = self._frozen_model()

    @cached_property
    def model(self) -> Backbone:
        """Not built on loading, since adapters usually follow."""
        return self._frozen_model()

    @contextmanager
    def tuning(
        self, rank: int, first_layer: int, n_full_layers: int | None
    ) -> Iterator[Adapters]:
        """Read through new, trainable adapters for a while, from `first_layer` up."""
        adapters: dict[str, Tensor] = {}

        def make_linear(name: str) -> nn.Module:
            number = re.search(r"\.(\d+)\.", name)
            if number is None or int(number[1]) < first_layer:
                return FrozenLinear(*self._linear_weights(name, {}))
            layer = AdaptedLinear(*self._linear_weights(name, {}), rank)
            adapters.update(layer.named_parameters(name))
            return layer

        self.model = self._backbone(make_linear)
        self._is_tuning, self.n_full_layers = True, n_full_layers
        try:
            yield adapters
        finally:
            del self.model, self._is_tuning

    def to_files(self) -> Mapping[str, bytes]:
        return {
            **self._files,
            "reading.json": json.dumps({"n_full_layers": self.n_full_layers}).encode(),
            "model.safetensors": safetensors.torch.save(self._stored),
            "adapters.safetensors": safetensors.torch.save(dict(self.adapters)),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self._files = {k: v for k, v in files.items() if not k.endswith(".safetensors")}
        self._build(safetensors.torch.load(files["model.safetensors"]))
        adapters = safetensors.torch.load(files["adapters.safetensors"])
        self.adapt(adapters, **json.loads(files["reading.json"]))

    def __getstate__(self) -> tuple[tuple[Any, ...], Mapping[str, bytes] | None]:
        # Tensors would reach a spawned process by shared memory, which is often small.
        arguments = (
            self.name,
            self.revision,
            self.hidden_layers,
            self.precision,
            self.batch_pieces,
        )
        return arguments, self.to_files() if self.fingerprint else None

    def __setstate__(self, state: tuple[tuple[Any, ...], Mapping[str, bytes] | None]) -> None:
        arguments, files = state
        PairEncoder.__init__(self, *arguments)
        if files is not None:
            self.from_files(files)

    def encode(self, pairs: Sequence[Pair], *, is_train: bool) -> Encoding:
        return self.encode_tokenized(list(map(self.tokenize, pairs)))

    def tokenize(self, pair: Pair) -> TokenizedPair:
        # NLI models take the premise first.
        pieces = self._tokenizer.encode(self._defuse(pair.passage), self._defuse(pair.claim))
        sides, spans = np.array(pieces.sequence_ids, float), as_offsets(pieces.offsets)
        in_claim, in_passage = np.flatnonzero(sides == 1), np.flatnonzero(sides == 0)
        type_ids = pieces.type_ids if self._has_type_ids else None
        sequence = Tokenized(pieces.ids, type_ids, len(in_claim) + 2)
        rows = np.concatenate([in_claim, in_passage])
        return TokenizedPair(sequence, rows, spans[in_claim], spans[in_passage])

    def encode_tokenized(self, pairs: Sequence[TokenizedPair]) -> Encoding:
        sequences, rows, claim_offsets, passage_offsets = map(list, zip(*pairs, strict=True))
        states, starts, logits = self._read(sequences)
        kept = np.concatenate([start + row for start, row in zip(starts, rows, strict=True)])
        return Encoding(
            states=states.index_select(0, self._send(kept)).float(),
            claim_offsets=claim_offsets,
            passage_offsets=passage_offsets,
            summaries=states[self._send(starts)].detach().float(),
            stances=logits.detach().float(),
        )

    def embed_words(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        return self._lexicon.embed(words)

    def in_passes[Result](
        self, read: Callable[[list[int]], Result], sizes: Sequence[int]
    ) -> list[tuple[list[int], Result]]:
        if self._is_tuning:
            return [(batch := list(range(len(sizes))), read(batch))]
        n_threads = torch.get_num_threads() if self.device.type == "cpu" else 1
        factor = 1 if self.device.type == "cpu" else _GPU_BATCH_FACTOR
        batches = share_out(sizes, self.batch_pieces * factor, n_threads)
        totals = [sum(sizes[index] for index in batch) for batch in batches]
        found = on_a_thread_each(read, batches, totals) if n_threads > 1 else map(read, batches)
        return list(zip(batches, found, strict=True))

    def _read(self, sequences: Sequence[Tokenized]) -> tuple[Tensor, Offsets, Tensor]:
        """Give all states end to end, the row where each sequence starts, and the logits."""
        model, lengths = self.model, np.array([len(sequence.ids) for sequence in sequences])

        def read(batch: list[int]) -> tuple[Tensor, Tensor]:
            return model([sequences[i] for i in batch], self.hidden_layers, self.n_full_layers)

        batches, found = zip(*self.in_passes(read, lengths.tolist()), strict=True)
        states, logits = map(torch.cat, zip(*found, strict=True))
        order = np.concatenate(batches)
        places = np.argsort(order)
        starts = (lengths[order].cumsum() - lengths[order])[places]
        return states, starts, logits[self._send(places)][:, self._send(self._label_order)]

    def _send(self, indices: Offsets) -> Tensor:
        # A blocking copy would wait for all that a GPU has been given to do.
        return torch.from_numpy(indices).to(self.device, non_blocking=True)

    def _build(self, weights: Mapping[str, Tensor]) -> None:
        from transformers import AutoConfig

        config: Any = AutoConfig.for_model(**json.loads(self._files["config.json"]))
        labels = {name.lower(): int(index) for index, name in config.id2label.items()}
        if set(labels) != set(_NLI_LABELS):
            raise ValueError(
                f"The encoder {self.name!r} has the labels {sorted(labels)}. The pair "
                f"encoder needs an NLI model, with {', '.join(_NLI_LABELS)}."
            )
        if config.is_encoder_decoder:
            raise ValueError(
                f"The encoder {self.name!r} has a decoder too, as BART does. The pair encoder "
                "needs an NLI model without one, such as a DeBERTa, RoBERTa or BERT."
            )
        self._label_order = np.array([labels[name] for name in _NLI_LABELS])
        settings = json.loads(self._files["settings.json"])
        self.max_pieces = settings["max_pieces"]
        self._has_type_ids = settings["type_ids"]
        self.width = config.hidden_size * len(self.hidden_layers)
        self._config = config
        self._set_tokenizer(self._files["tokenizer.json"].decode())
        self._tokenizer.enable_truncation(self.max_window)

        # Saving writes these, so a pipeline saved on a bfloat16 machine loses nothing.
        self._stored = {name: tensor.contiguous() for name, tensor in weights.items()}
        self.fingerprint = _fingerprint(self._stored, self.hidden_layers)
        self.device, self.adapters, self.n_full_layers = self._placement.device, {}, None
        self.dtype = (
            fastest_dtype(self.device)
            if self.precision == "auto"
            else getattr(torch, self.precision)
        )
        self._lexicon = Lexicon(self._tokenizer, self._stored)
        vars(self).pop("model", None)

    def _frozen_model(self) -> Backbone:
        return self._backbone(
            lambda name: frozen_linear(*self._linear_weights(name, self.adapters))
        )

    def _backbone(self, make_linear: MakeLinear) -> Backbone:
        kind = Deberta if is_deberta_v3(self._config) else PaddedBackbone
        return kind(self._config, self._stored, make_linear, self.dtype, self.device)

    def _linear_weights(self, name: str, adapters: Adapters) -> tuple[Tensor, Tensor | None]:
        weight = adapted(name, self._stored[f"{name}.weight"], adapters).to(
            self.device, self.dtype
        )
        bias = self._stored.get(f"{name}.bias")
        return weight, None if bias is None else bias.to(weight)


def _fingerprint(weights: Mapping[str, Tensor], hidden_layers: list[int]) -> str:
    """Hash the signs of a sample of each tensor, which no change of precision moves."""
    digest = hashlib.sha256(str(hidden_layers).encode())
    for name in sorted(weights):
        digest.update((weights[name].flatten()[-1024:] > 0).numpy().tobytes())
    return digest.hexdigest()[:16]
