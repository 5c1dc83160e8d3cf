"""Find which words of a PDF page a person can see, and which are struck out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from .drawings import Box, turn
from .words import PageText, Word

_MAX_SIDE_PIXELS = 2500
_MIN_CONTRAST = 12
_MIN_SIZE_POINTS = 1.5
_PAPER_GREY = 200


class Picture:
    """A page as it is displayed, in grey."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._left, _, _, self._top = page.get_bbox()
        self._scale = min(1.0, _MAX_SIDE_PIXELS / max(page.get_size()))
        bitmap = page.render(self._scale, grayscale=True, draw_annots=False)
        self._pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).astype(np.int16)
        bitmap.close()

    @property
    def looks_like_print(self) -> bool:
        """Say whether it is mostly paper with some ink, which a photograph is not."""
        return bool(0.7 < (self._pixels > _PAPER_GREY).mean() < 0.9995)

    def shows(self, words: Sequence[Word]) -> NDArray[np.bool_]:
        """Say for each word whether there is any contrast where it stands.

        This one test finds text that is white, covered, clipped or off the page.
        """
        height, width = self._pixels.shape
        # With these sums, the count of the edges in any box takes four look-ups.
        sums = np.zeros((height + 1, width + 1), np.int32)
        is_edge = np.abs(np.diff(self._pixels)) > _MIN_CONTRAST
        sums[1:, 2:] = is_edge.cumsum(0, np.int32).cumsum(1)
        corners = np.array([_inner_corners(word) for word in words]).reshape(-1, 2, 2)
        corners = (corners - (self._left, self._top)) * (self._scale, -self._scale)
        x0, y0 = np.floor(corners.min(1)).clip(0, (width, height)).astype(int).T
        x1, y1 = np.ceil(corners.max(1)).clip(0, (width, height)).astype(int).T
        has_ink = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] > 0
        return has_ink & (np.array([word.size for word in words]) >= _MIN_SIZE_POINTS)


def _inner_corners(word: Word) -> tuple[tuple[float, float], ...]:
    """Leave out a word's edges, where its neighbours' ink or a covering box's border lies."""
    inset = min(0.25 * word.size, 0.2 * (word.right - word.left)) * (len(word.text) > 1)
    # Signs such as a quotation mark lie above or below the middle of the line.
    low, high = (0.1, 0.5) if any(map(str.isalnum, word.text)) else (-0.25, 0.75)
    return (
        turn(word.left + inset, word.baseline - low * word.size, word.direction),
        turn(word.right - inset, word.baseline - high * word.size, word.direction),
    )


def without_struck(words: list[Word], rules: Sequence[Box], text: PageText) -> Iterator[Word]:
    """Yield the words, without the parts that a drawn line strikes out.

    rules: In order from the top of the page.
    """
    middles = [rule.middle for rule in rules]
    crossing = {word.start: _rules_through(word, rules, middles) for word in words}
    covered: dict[Box, float] = defaultdict(float)
    for word in words:
        for rule in crossing[word.start]:
            covered[rule] += min(rule.right, word.right) - max(rule.left, word.left)
    for word in words:
        # A chart's grid line also crosses words, but most of it runs through empty space.
        strikes = [r for r in crossing[word.start] if covered[r] > 0.6 * (r.right - r.left)]
        yield from _unstruck_parts(word, strikes, text) if strikes else [word]


def _rules_through(word: Word, rules: Sequence[Box], middles: list[float]) -> list[Box]:
    first, last = (
        bisect_left(middles, word.baseline - word.size * height) for height in (0.45, 0.15)
    )
    near = rules[first : min(last, first + 200)]
    return [rule for rule in near if rule.left < word.right and rule.right > word.left]


def _unstruck_parts(word: Word, strikes: list[Box], text: PageText) -> Iterator[Word]:
    """Yield what is left of a word, since a tracked change may strike only a part of it."""

    def is_struck(index: int) -> bool:
        centre = sum(text.edges(index, word.direction)) / 2
        return any(rule.left < centre < rule.right for rule in strikes)

    for struck, group in groupby(range(word.start, word.end), is_struck):
        indexes = list(group)
        if not struck and (part := text.word(indexes[0], indexes[-1] + 1)):
            yield part
