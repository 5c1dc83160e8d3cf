"""A Hugging Face NLI model that reads a passage and a claim as one pair."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import safetensors.torch
import tokenizers
import torch
from thinc.api import get_torch_default_device
from torch import Tensor

from .adapters import Adapters, adapted
from .base import Encoder, Encoding, Pair, as_offsets
from .batching import batch_by_length
from .deberta import shorten_attention
from .device import fastest_dtype
from .hub import fetch_pretrained, length_limit

_NLI_LABELS = ("entailment", "contradiction", "neutral")
_PRECISIONS = ("auto", "float32", "bfloat16")
_GPU_BATCH_FACTOR = 8
_CPU_MIN_FILL = 0.75


class PairEncoder(Encoder):
    """Its own weights are frozen; `adapt` adds low-rank changes to them.

    name, revision: A model on the Hugging Face hub, or a local folder.
    hidden_layers: The layers whose states are joined; -1 is the last.
    precision: "float32", "bfloat16", or "auto" for the faster of them.
    batch_pieces: How many word pieces, with padding, a CPU reads at once.
    """

    adapters: Adapters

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
        for name, weight in adapted(self._stored, adapters):
            self.model.get_parameter(name).copy_(weight)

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

    def _read(
        self, tokenized: Sequence[tokenizers.Encoding]
    ) -> tuple[Tensor, list[int], Tensor]:
        """Give all states end to end, the row where each pair starts, and the logits."""
        lengths = [len(pieces) for pieces in tokenized]
        if self.model.device.type == "cpu":
            batches = batch_by_length(lengths, self.batch_pieces, _CPU_MIN_FILL)
        else:
            # Padding costs a GPU less than another pass does.
            batches = batch_by_length(lengths, self.batch_pieces * _GPU_BATCH_FACTOR, 0)
        states, logits, order = [], [], []
        starts, n_rows = [0] * len(tokenized), 0
        for batch in batches:
            output = self.model(
                **self._inputs([tokenized[index] for index in batch]), output_hidden_states=True
            )
            joined = torch.cat([output.hidden_states[i] for i in self.hidden_layers], -1)
            states.append(joined.flatten(0, 1))
            logits.append(output.logits)
            order += batch
            for index in batch:
                starts[index] = n_rows
                n_rows += joined.shape[1]
        return (
            torch.cat(states),
            starts,
            torch.cat(logits)[np.argsort(order)][:, self._label_order],
        )

    def _inputs(self, batch: list[tokenizers.Encoding]) -> dict[str, Tensor]:
        def pad(field: str, value: int = 0) -> Tensor:
            rows = [getattr(pieces, field) for pieces in batch]
            rows = [row + [value] * (len(rows[0]) - len(row)) for row in rows]
            return torch.tensor(rows, device=self.model.device)

        inputs = {
            "input_ids": pad("ids", self.model.config.pad_token_id or 0),
            "attention_mask": pad("attention_mask"),
        }
        if self._has_type_ids:
            inputs["token_type_ids"] = pad("type_ids")
        return inputs

    def _build(self, weights: Mapping[str, Tensor]) -> None:
        from transformers import AutoConfig, AutoModelForSequenceClassification
        from transformers.initialization import no_init_weights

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
        device = get_torch_default_device()
        dtype = (
            fastest_dtype(device)
            if self.precision == "auto"
            else getattr(torch, self.precision)
        )
        with no_init_weights():
            model = AutoModelForSequenceClassification.from_config(config, dtype=dtype)
        model.load_state_dict(self._stored)
        shorten_attention(model)
        self.model = model.to(device).eval().requires_grad_(False)
        self.adapters = {}


def _fingerprint(weights: Mapping[str, Tensor], hidden_layers: list[int]) -> str:
    """Hash the signs of a sample of each tensor, which no change of precision moves."""
    digest = hashlib.sha256(str(hidden_layers).encode())
    for name in sorted(weights):
        digest.update((weights[name].flatten()[-1024:] > 0).numpy().tobytes())
    return digest.hexdigest()[:16]
