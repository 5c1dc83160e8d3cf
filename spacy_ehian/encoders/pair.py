"""A Hugging Face NLI model that reads a passage and a claim as one pair."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import safetensors.torch
import tokenizers
import torch
from thinc.api import get_torch_default_device
from torch import Tensor

from .adapters import Adapters, add_adapters
from .base import Encoder, Encoding, Pair, as_offsets
from .batching import batch_by_length
from .classifier import build_frozen, build_tunable
from .device import fastest_dtype
from .frozen import on_a_thread_each
from .hub import fetch_pretrained, length_limit
from .lexicon import Lexicon, Words

_NLI_LABELS = ("entailment", "contradiction", "neutral")
_PRECISIONS = ("auto", "float32", "bfloat16")
_GPU_BATCH_FACTOR = 8
_CPU_MIN_FILL = 0.85


class PairEncoder(Encoder):
    """Its own weights are frozen; `adapt` adds low-rank changes to them.

    name, revision: A model on the Hugging Face hub, or a local folder.
    hidden_layers: The layers whose states are joined; -1 is the last.
    precision: "float32", "bfloat16", or "auto" for the fastest that the device has.
    batch_pieces: How many word pieces, with padding, a CPU reads at once.
    """

    adapters: Adapters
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

    def fetch(self) -> None:
        from transformers import AutoModelForSequenceClassification

        model, tokenizer = fetch_pretrained(
            AutoModelForSequenceClassification, self.name, self.revision
        )
        settings = {
            "max_pieces": length_limit(tokenizer, model.config),
            "type_ids": "token_type_ids" in tokenizer.model_input_names,
        }
        self._files = {
            "config.json": model.config.to_json_string(use_diff=False).encode(),
            "tokenizer.json": tokenizer.backend_tokenizer.to_str().encode(),
            "settings.json": json.dumps(settings).encode(),
        }
        self._build(model.state_dict())

    def adapt(self, adapters: Adapters) -> None:
        self.adapters = adapters
        self.model = self._frozen_model()

    @cached_property
    def model(self) -> Any:
        """Not built on loading, since adapters usually follow."""
        return self._frozen_model()

    @contextmanager
    def tuning(self, rank: int) -> Iterator[Adapters]:
        """Read through new, trainable adapters for a while."""
        self.model = build_tunable(self._config, self._stored, self.device)
        self._is_tuning = True
        try:
            yield add_adapters(self.model.train(), rank)
        finally:
            del self.model, self._is_tuning

    def to_files(self) -> Mapping[str, bytes]:
        return {
            **self._files,
            "model.safetensors": safetensors.torch.save(self._stored),
            "adapters.safetensors": safetensors.torch.save(dict(self.adapters)),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self._files = {k: v for k, v in files.items() if not k.endswith(".safetensors")}
        self._build(safetensors.torch.load(files["model.safetensors"]))
        self.adapt(safetensors.torch.load(files["adapters.safetensors"]))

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
        # NLI models take the premise first.
        tokenized = [
            self._tokenizer.encode(self._defuse(passage), self._defuse(claim))
            for claim, passage in pairs
        ]
        states, starts, logits = self._read(tokenized)
        rows = []
        offsets: tuple[list[Any], list[Any]] = ([], [])
        for pieces, start in zip(tokenized, starts, strict=True):
            spans, sequences = as_offsets(pieces.offsets), np.array(pieces.sequence_ids, float)
            for sequence in (1, 0):
                [own] = np.nonzero(sequences == sequence)
                offsets[sequence].append(spans[own])
                rows.append(start + own)
        return Encoding(
            states=states[np.concatenate(rows)].float(),
            claim_offsets=offsets[1],
            passage_offsets=offsets[0],
            summaries=states[starts].float(),
            stances=logits.float(),
        )

    def embed_words(self, words: Sequence[str]) -> Words:
        return self._lexicon.embed(words)

    def _read(
        self, tokenized: Sequence[tokenizers.Encoding]
    ) -> tuple[Tensor, list[int], Tensor]:
        """Give all states end to end, the row where each pair starts, and the logits."""
        model, lengths = self.model, [len(pieces) for pieces in tokenized]

        def read(batch: list[int]) -> tuple[Tensor, Tensor]:
            inputs = self._inputs([tokenized[index] for index in batch])
            output = model(**inputs, output_hidden_states=True)
            layers = [output.hidden_states[i] for i in self.hidden_layers]
            return torch.cat(layers, -1).flatten(0, 1), output.logits

        is_shared_out = self.device.type == "cpu" and not self._is_tuning
        batches = self._batches(lengths, torch.get_num_threads() if is_shared_out else 1)
        sizes = [len(batch) * lengths[batch[0]] for batch in batches]
        found = on_a_thread_each(read, batches, sizes) if is_shared_out else map(read, batches)
        states, logits = map(torch.cat, zip(*found, strict=True))
        places = np.argsort(np.concatenate(batches))
        padded = np.array([lengths[batch[0]] for batch in batches for _ in batch])
        starts = (padded.cumsum() - padded)[places]
        return states, starts.tolist(), logits[places][:, self._label_order]

    def _batches(self, lengths: list[int], n_threads: int) -> list[list[int]]:
        if self.device.type != "cpu":
            # Padding costs a GPU less than another pass does.
            return list(batch_by_length(lengths, self.batch_pieces * _GPU_BATCH_FACTOR, 0))
        # As many passes for each thread, of about one size.
        n_rounds = math.ceil(sum(lengths) / (n_threads * self.batch_pieces))
        share = sum(lengths) // (n_threads * n_rounds) + max(lengths) // 2
        return list(batch_by_length(lengths, min(share, self.batch_pieces), _CPU_MIN_FILL))

    def _inputs(self, batch: list[tokenizers.Encoding]) -> dict[str, Tensor]:
        def pad(field: str, value: int = 0) -> Tensor:
            rows = [getattr(pieces, field) for pieces in batch]
            rows = [row + [value] * (len(rows[0]) - len(row)) for row in rows]
            return torch.tensor(rows, device=self.device)

        inputs = {
            "input_ids": pad("ids", self._config.pad_token_id or 0),
            "attention_mask": pad("attention_mask"),
        }
        if self._has_type_ids:
            inputs["token_type_ids"] = pad("type_ids")
        return inputs

    def _build(self, weights: Mapping[str, Tensor]) -> None:
        from transformers import AutoConfig

        config: Any = AutoConfig.for_model(**json.loads(self._files["config.json"]))
        labels = {name.lower(): int(index) for index, name in config.id2label.items()}
        if set(labels) != set(_NLI_LABELS):
            raise ValueError(
                f"The encoder {self.name!r} has the labels {sorted(labels)}. The pair "
                f"encoder needs an NLI model, with {', '.join(_NLI_LABELS)}."
            )
        self._label_order = [labels[name] for name in _NLI_LABELS]
        settings = json.loads(self._files["settings.json"])
        self.max_pieces = settings["max_pieces"]
        self._has_type_ids = settings["type_ids"]
        self.width = config.hidden_size * len(self.hidden_layers)
        self._set_tokenizer(self._files["tokenizer.json"].decode())
        self._tokenizer.enable_truncation(self.max_pieces)

        # Saving writes these, so a pipeline saved on a bfloat16 machine loses nothing.
        self._stored = {name: tensor.contiguous() for name, tensor in weights.items()}
        self.fingerprint = _fingerprint(self._stored, self.hidden_layers)
        self._config, self.device, self.adapters = config, get_torch_default_device(), {}
        self.dtype = (
            fastest_dtype(self.device)
            if self.precision == "auto"
            else getattr(torch, self.precision)
        )
        self._lexicon = Lexicon(self._tokenizer, self._stored)
        vars(self).pop("model", None)

    def _frozen_model(self) -> Any:
        return build_frozen(self._config, self._stored, self.adapters, self.dtype, self.device)


def _fingerprint(weights: Mapping[str, Tensor], hidden_layers: list[int]) -> str:
    """Hash the signs of a sample of each tensor, which no change of precision moves."""
    digest = hashlib.sha256(str(hidden_layers).encode())
    for name in sorted(weights):
        digest.update((weights[name].flatten()[-1024:] > 0).numpy().tobytes())
    return digest.hexdigest()[:16]
