"""The fields of the linear model, each a way to turn a part and its passages into terms."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..network.settings import Settings
from ..text.terms import is_content
from .passages import Part
from .prefixes import WORD
from .vocabulary import domains_of, speaker_of

_BLANK = "_"
_STEM_LENGTH = 5
# A word is "nearby" if _MIN_NEAR of the claim's words stand within _REACH words of it.
_MIN_NEAR, _REACH = 2, 4


class Field(NamedTuple):
    terms: Callable[[Part], list[str]]
    scale: float
    """The length of its feature vector. At 1, a short field would drown out the articles."""
    weighs_by_label: bool = False
    """Whether terms are weighted by how well they predict the label, instead of by rarity."""


def field_names(settings: Settings) -> list[str]:
    return [
        *settings.ngrams,
        *["domains", "count"] * settings.use_sources,
        *["speaker"] * settings.use_speaker,
    ]


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _ngrams(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def _blanked(part: Part) -> Iterator[list[str]]:
    """Yield each passage's words, with those that the claim also has replaced by blanks.

    A phrase such as "no _ _" then means the same for every claim.
    """
    stems = {word[:_STEM_LENGTH] for word in _words(part.text) if is_content(word)}
    for passage in part.passages:
        yield [_BLANK if w[:_STEM_LENGTH] in stems else w for w in _words(passage.text)]


def _articles(part: Part) -> list[str]:
    return [term for passage in part.passages for term in _ngrams(_words(passage.text))]


def _frames(part: Part) -> list[str]:
    return [term for words in _blanked(part) for term in dict.fromkeys(_ngrams(words))]


def _nearby(part: Part) -> list[str]:
    terms = []
    for words in filter(None, _blanked(part)):
        blanks = np.convolve([word == _BLANK for word in words], np.ones(2 * _REACH + 1))
        near = (blanks[_REACH:-_REACH] >= _MIN_NEAR).tolist()
        terms += [w for w, is_near in zip(words, near, strict=True) if is_near and w != _BLANK]
    return terms


FIELDS = {
    "articles": Field(_articles, 1.0, weighs_by_label=True),
    "frames": Field(_frames, 1.0, weighs_by_label=True),
    "nearby": Field(_nearby, 0.55, weighs_by_label=True),
    "claim": Field(lambda part: _ngrams(_words(part.text)), 0.45),
    "domains": Field(lambda part: list(filter(None, domains_of(part))), 0.45),
    "count": Field(lambda part: [str(len(part.passages).bit_length())], 0.2),
    "speaker": Field(lambda part: list(filter(None, [speaker_of(part)])), 0.45),
}
