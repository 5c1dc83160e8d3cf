"""The interface that every encoder has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tokenizers
from numpy.typing import NDArray
from thinc.api import Model
from tokenizers import Tokenizer
from torch import Tensor

from .batching import share_out

_USUAL_WINDOW, _USUAL_PASS = 512, 4096

Offsets = NDArray[np.int64]
Pieces = tuple[NDArray[np.int32], Offsets]
"""A text's word pieces: their ids, and where they stand."""


class Pair(NamedTuple):
    claim: str
    passage: str


@dataclass
class Encoding:
    """The token states of some pairs, without padding.

    states: (n_tokens, width). Each pair's claim tokens, then its passage tokens.
    claim_offsets, passage_offsets: For each pair, its tokens' (start, end).
    summaries: (n_pairs, width). One state for each pair, if a pair is encoded as one text.
    stances: (n_pairs, 3). An NLI model's logits: supports, refutes, neither.
    state_rows: (n_tokens,). If equal tokens share one row of `states`, each token's row.
    backprop: Takes the gradient of `states`, if the encoder is being trained.
    """

    states: Tensor
    claim_offsets: list[Offsets]
    passage_offsets: list[Offsets]
    summaries: Tensor | None = None
    stances: Tensor | None = None
    state_rows: Tensor | None = None
    backprop: Callable[[Tensor], None] | None = None


class Encoder(ABC):
    """Turns pairs of texts into token states.

    It holds no weights until `fetch` or `from_files` is called, so building one costs nothing.
    """

    name: str
    width: int
    max_pieces: int
    fingerprint: str | None = None
    """Identifies frozen weights, wherever they were loaded from."""
    known_pieces: dict[str, Pieces] | None = None
    """A cache of tokenized texts, which is set in training. Only the static encoder uses it."""
    _tokenizer: Tokenizer

    @property
    def max_window(self) -> int:
        """How many word pieces a window may have."""
        return min(self.max_pieces, _USUAL_WINDOW)

    @property
    def layers(self) -> list[Model]:
        """The thinc layers that the optimiser should update."""
        return []

    @property
    def is_worth_caching(self) -> bool:
        """Whether its states are slow to compute, and stay the same in training."""
        return True

    @abstractmethod
    def fetch(self) -> None:
        """Load the pretrained model that the config names."""

    @abstractmethod
    def to_files(self) -> Mapping[str, bytes]:
        """Give all that `from_files` needs, by file name."""

    @abstractmethod
    def from_files(self, files: Mapping[str, bytes]) -> None:
        """Load a saved encoder, with no download."""

    @abstractmethod
    def encode(self, pairs: Sequence[Pair], *, is_train: bool) -> Encoding:
        """Encode one pair or more."""

    def in_passes[Result](
        self, read: Callable[[list[int]], Result], sizes: Sequence[int]
    ) -> list[tuple[list[int], Result]]:
        """Share sequences of these sizes among passes, and give each's indices and result."""
        return [(batch, read(batch)) for batch in share_out(sizes, _USUAL_PASS, 1)]

    def count_pieces(self, texts: Sequence[str]) -> list[int]:
        return [len(self._tokenize(text)) for text in texts]

    def _tokenize(self, text: str) -> tokenizers.Encoding:
        return self._tokenizer.encode(self._defuse(text), add_special_tokens=False)

    def _set_tokenizer(self, serialized: str) -> None:
        self._tokenizer = Tokenizer.from_str(serialized)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        added = self._tokenizer.get_added_tokens_decoder().values()
        patterns = [re.escape(token.content) for token in added if token.special]
        self._special_tokens = re.compile("|".join(patterns) or "(?!)")

    def _defuse(self, text: str) -> str:
        """Keep a user's "[SEP]" from being read as the special token, and keep all offsets."""
        return self._special_tokens.sub(lambda token: f" {token.group()[1:-1]} ", text)


def as_offsets(offsets: Sequence[tuple[int, int]]) -> Offsets:
    return np.array(offsets, dtype=np.int64).reshape(-1, 2)
