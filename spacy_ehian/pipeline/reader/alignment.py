"""Line up a window's tokens with its parts and sentences, and with the user's text."""

from collections.abc import Sequence

import numpy as np

from ...encoders.base import Offsets
from ...text.excerpts import ADDED
from ...text.windows import Placed
from ..words import ScoredSpan, last_chars


def token_owners(placed: Sequence[Placed], offsets: Offsets) -> Offsets:
    """Give the index of the part or sentence that each token is in, or -1."""
    starts = np.array([each.offset for each in placed])
    ends = starts + [len(each.excerpt.text) for each in placed]
    places = last_chars(offsets)
    owners = np.searchsorted(starts, places, side="right") - 1
    return np.where(places < ends[owners], owners, -1)


def source_offsets(placed: Placed, offsets: Offsets) -> Offsets:
    """Give where each of a part's tokens stands in the user's text, or ADDED."""
    return np.asarray(placed.excerpt.offsets)[last_chars(offsets) - placed.offset]


def in_source(placed: Placed, words: Sequence[ScoredSpan]) -> list[ScoredSpan]:
    """Move words from the window to the user's text, leaving out those that were added."""
    offsets, moved = placed.excerpt.offsets, []
    for start, end, score in words:
        first, last = offsets[start - placed.offset], offsets[end - 1 - placed.offset]
        if ADDED not in (first, last):
            moved.append(ScoredSpan(first, last + 1, score))
    return moved
