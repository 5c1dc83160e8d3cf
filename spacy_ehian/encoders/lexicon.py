"""What an encoder's table of word pieces says of words, without running its layers."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

_KEPT_WORDS = 30_000
_MAX_WORD_CHARS = 40
_WORD_START = "▁"
# The log of the rank of the last word that is too common to say anything.
_COMMON = 5


class Lexicon:
    """For a vocabulary that is in order of frequency, as SentencePiece's is."""

    def __init__(self, tokenizer: Tokenizer, weights: Mapping[str, Tensor]) -> None:
        self._weights = weights
        # A word's start can be a piece of its own, as before every Chinese character. It
        # means nothing, and would make all such words alike.
        start = tokenizer.token_to_id(_WORD_START)

        def pieces(word: str) -> list[int]:
            ids = tokenizer.encode(word, add_special_tokens=False).ids
            return [piece for piece in ids if piece != start] or [0]

        self._pieces = lru_cache(_KEPT_WORDS)(pieces)

    def embed(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Give each word a vector of length 1, and a rarity."""
        pieces = [self._pieces(word[:_MAX_WORD_CHARS]) for word in words]
        rows = self._table[torch.tensor(list(chain(*pieces)))].float() - self._centre
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        sums = functional.embedding_bag(torch.arange(len(rows)), rows, starts, mode="sum")
        ranks = torch.tensor([(max(ids) + 1.0, len(ids) > 1) for ids in pieces])
        rarities = ranks[:, 0].log() + ranks[:, 1] - _COMMON
        return functional.normalize(sums), rarities.clamp(min=0.5)

    @cached_property
    def _table(self) -> Tensor:
        weights = self._weights.items()
        [table] = (
            tensor for name, tensor in weights if name.endswith("word_embeddings.weight")
        )
        return table

    @cached_property
    def _centre(self) -> Tensor:
        """All rows share a direction, which would make any two words alike."""
        return self._table[::64].float().mean(0)
