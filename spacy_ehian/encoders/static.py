"""Frozen word-piece embeddings, with no context: the paper's input layer."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from .base import Encoder, Encoding, Pair, as_offsets
from .hub import fetch_pretrained


class StaticEncoder(Encoder):
    """Looks up each word piece in a pretrained model's table of embeddings.

    name, revision: A model on the Hugging Face hub, or a local folder.
    width: How many principal components of its embeddings to keep.
    """

    max_pieces = 8192

    def __init__(self, name: str, revision: str | None, width: int) -> None:
        self.name = name
        self.revision = revision
        self.width = int(width)

    @property
    def is_worth_caching(self) -> bool:
        return False

    def fetch(self) -> None:
        from transformers import AutoModel

        model, tokenizer = fetch_pretrained(AutoModel, self.name, self.revision)
        self._set_tokenizer(tokenizer.backend_tokenizer.to_str())
        table = model.get_input_embeddings().weight.detach().float()
        self._set_table(_principal_components(table, self.width).half())

    def to_files(self) -> Mapping[str, bytes]:
        return {
            "tokenizer.json": self._tokenizer.to_str().encode(),
            "model.safetensors": safetensors.torch.save({"table": self._table.half()}),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self._set_tokenizer(files["tokenizer.json"].decode())
        self._set_table(safetensors.torch.load(files["model.safetensors"])["table"])

    def encode(self, pairs: Sequence[Pair], *, is_train: bool) -> Encoding:
        texts = list(chain.from_iterable(pairs))
        known = {} if self.known_pieces is None else self.known_pieces
        for text in texts:
            if text not in known:
                pieces = self._tokenize(text)
                known[text] = np.array(pieces.ids, np.int32), as_offsets(pieces.offsets)
        ids, offsets = zip(*(known[text] for text in texts), strict=True)
        distinct, rows = np.unique(np.concatenate(ids), return_inverse=True)
        return Encoding(
            states=self._table.index_select(0, torch.from_numpy(distinct)),
            state_rows=torch.from_numpy(rows),
            claim_offsets=list(offsets[::2]),
            passage_offsets=list(offsets[1::2]),
        )

    def _set_table(self, table: Tensor) -> None:
        self._table = table.float().contiguous()
        self.width = table.shape[1]


def _principal_components(table: Tensor, n_components: int) -> Tensor:
    centred = table - table.mean(0)
    _, directions = torch.linalg.eigh(centred.T @ centred)
    reduced = centred @ directions[:, -n_components:]
    return reduced / reduced.std()
