"""An encoder that wraps spacy-transformers, and reads the claim and each passage separately."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from .base import Encoder, Encoding, Pair, as_offsets
from .device import Placement
from .hub import fetch_pretrained, length_limit

# This leaves room for a special token at each end, and for the positions that RoBERTa reserves.
_RESERVED_PIECES = 4
# The fingerprint is a hash of this many values from each weight.
_SAMPLE_SIZE = 1024


class TransformerEncoder(Encoder):
    """Encodes each distinct text once, with any Hugging Face transformer.

    name, revision: A model on the Hugging Face hub, or a local folder.
    fine_tune: Whether training updates the transformer too.
    """

    def __init__(self, name: str, revision: str | None, fine_tune: bool) -> None:
        from spacy_transformers.layers import TransformerModel
        from spacy_transformers.span_getters import get_doc_spans

        self.name = name
        self.fine_tune = fine_tune
        self._placement = Placement()
        self.revision = revision
        self._model: Any = TransformerModel(name, get_doc_spans)

    @property
    def layers(self) -> list[Model]:
        return [self._model]

    @property
    def is_worth_caching(self) -> bool:
        return not self.fine_tune

    def fetch(self) -> None:
        from spacy_transformers.data_classes import HFObjects
        from transformers import AutoModel

        # The layer's own loader takes no revision, and would accept pickled weights.
        transformer, tokenizer = fetch_pretrained(AutoModel, self.name, self.revision)
        transformer = transformer.to(self._placement.device, torch.float32)
        vocab_file = getattr(tokenizer, "vocab_file", None)
        vocab = Path(vocab_file).read_bytes() if vocab_file else None
        self._model.attrs["set_transformer"](
            self._model, HFObjects(tokenizer, transformer, vocab)
        )
        self._read_sizes()

    def to_files(self) -> Mapping[str, bytes]:
        return {"model": self._model.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self._model.from_bytes(files["model"])
        self._read_sizes()

    def encode(self, pairs: Sequence[Pair], *, is_train: bool) -> Encoding:
        from transformers.utils import ModelOutput

        texts = [self._defuse(text) for text in chain.from_iterable(pairs)]
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        # Only the word pieces are needed, so each Doc is one token, in a throwaway vocab.
        vocab = Vocab()
        docs = [Doc(vocab, words=[text], spaces=[False]) for text in rows]
        is_train = is_train and self.fine_tune
        output, backprop_model = self._model(docs, is_train)
        hidden = output.model_output.last_hidden_state

        length = hidden.shape[1]
        positions, offsets = [], []
        for text in texts:
            pieces = self._tokenizer.encode(text)
            kept = [i for i, s in enumerate(pieces.sequence_ids[:length]) if s is not None]
            positions += [rows[text] * length + i for i in kept]
            offsets.append(as_offsets(pieces.offsets)[kept])
        index = torch.tensor(positions, dtype=torch.long, device=hidden.device)
        flat = hidden.detach().flatten(0, 1)

        def backprop(d_states: Tensor) -> None:
            d_hidden = torch.zeros_like(flat).index_add(0, index, d_states).view_as(hidden)
            backprop_model(
                replace(output, model_output=ModelOutput(last_hidden_state=d_hidden))
            )

        return Encoding(
            states=flat[index],
            claim_offsets=offsets[::2],
            passage_offsets=offsets[1::2],
            backprop=backprop if is_train else None,
        )

    def _read_sizes(self) -> None:
        tokenizer, config = self._model.tokenizer, self._model.transformer.config
        tokenizer.padding_side = "right"
        self._set_tokenizer(tokenizer.backend_tokenizer.to_str())
        self.width = config.hidden_size
        self.max_pieces = length_limit(tokenizer, config) - _RESERVED_PIECES
        weights = self._model.transformer.parameters()
        sample = torch.cat([weight.detach().flatten()[-_SAMPLE_SIZE:] for weight in weights])
        self.fingerprint = hashlib.sha256(sample.cpu().numpy().tobytes()).hexdigest()[:16]
