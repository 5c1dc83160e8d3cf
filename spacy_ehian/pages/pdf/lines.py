"""Gather a PDF page's words into lines, and split the lines at wide gaps."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from unicodedata import bidirectional

from ..inline import Run, Style
from .words import UNREADABLE, Word

BULLET = re.compile(f"[•◦▪■□●○‣∙·*➢✓{UNREADABLE}]")
NUMBERING = re.compile(r"\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[.)]")
_STOP = re.compile(r"[.!?:。！？][\"'”’)\]]*\Z")
# These two are in units of the font's size, as are all the distances in this package.
_SPACE = 0.1
WIDE_GAP = 0.7


class Line:
    """Words that stand side by side, from left to right."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].left, max(word.right for word in words)
        plain = [word for word in words if word.style is Style.PLAIN] or words
        typical = sorted(plain, key=lambda word: word.size)[len(plain) // 2]
        self.size, self.baseline = typical.size, typical.baseline

    @property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def start(self) -> int:
        return min(word.start for word in self.words)

    @cached_property
    def runs(self) -> list[Run]:
        parts = [[Run(self.words[0].text, self.words[0].style)]]
        for before, word in pairwise(self.words):
            is_one_style = before.style is word.style
            # The box of an italic letter may reach across the space after it.
            is_spaced = word.follows_space and is_one_style
            if is_spaced or word.left - before.right > _SPACE * word.size:
                parts.append([Run(" ", word.style if is_one_style else Style.PLAIN)])
            parts.append([Run(word.text, word.style)])
        n_backwards = sum(bidirectional(word.text[0]) in ("R", "AL") for word in self.words)
        ordered = reversed(parts) if 2 * n_backwards > len(self.words) else parts
        return [run for part in ordered for run in part]

    @cached_property
    def text(self) -> str:
        """Its words, without the raised ones, which may follow a full stop."""
        return "".join(run.text for run in self.runs if run.style is not Style.RAISED).strip()

    @property
    def has_stop(self) -> bool:
        return bool(_STOP.search(self.text[-6:]))

    @cached_property
    def pieces(self) -> list[Line]:
        """The parts between its wide gaps, which may be cells or lines of columns."""
        return self.split(index for index, gap in enumerate(self.gaps, 1) if gap > WIDE_GAP)

    @cached_property
    def gaps(self) -> list[float]:
        return [(b.left - a.right) / _smaller_size(a, b) for a, b in pairwise(self.words)]

    def split(self, starts: Iterable[int]) -> list[Line]:
        """Cut the line into parts.

        starts: The indexes of the words that start a new part.
        """
        cuts = [0, *sorted(starts), len(self.words)]
        return [Line(self.words[a:b]) for a, b in pairwise(cuts)] if cuts[2:] else [self]


def find_lines(words: Iterable[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    anchor = None
    for word in sorted(words, key=lambda word: word.baseline):
        if not anchor or word.baseline - anchor.baseline > 0.75 * min(word.size, anchor.size):
            groups.append([])
            anchor = word
        elif word.size > 1.1 * anchor.size:
            anchor = word
        groups[-1].append(word)
    return [Line(_mark_scripts(sorted(group, key=lambda word: word.left))) for group in groups]


def continues(line: Line, following: Line) -> bool:
    """Say whether a sentence plainly runs on from one line to the next."""
    end, start = line.text[-1:], following.text[:1]
    is_open = len(line.words) >= 3 and (end.islower() or end in (",", "-") or end.isdigit())
    return is_open and (start.islower() or (start.isdigit() and not end.isdigit()))


def _smaller_size(first: Word, second: Word) -> float:
    """Give the font size by which the gap between two words is measured.

    A heading may stand beside the next column. A raised word has its base's spaces.
    """
    is_plain = first.style is second.style is Style.PLAIN
    return (min if is_plain else max)(first.size, second.size)


def _mark_scripts(words: list[Word]) -> list[Word]:
    """Set the style of the words that stand above or below their neighbours."""
    base = None
    for index, word in enumerate(words):
        word.style = Style.PLAIN
        if base and word.left - words[index - 1].right < WIDE_GAP * base.size:
            word.style = _script(word, base, is_touching=word.left - base.right < word.size / 8)
        elif index + 1 < len(words) and _may_be_label(word, words[index + 1]):
            word.style = _script(word, words[index + 1], is_touching=False)
        base = word if word.style is Style.PLAIN else base
    return words


def _may_be_label(word: Word, following: Word) -> bool:
    """Say whether a word could be a footnote's label, which stands just before its text."""
    is_word = word.text.isalpha() and len(word.text) > 1
    return not is_word and following.left - word.right < 1.5 * word.size


def _script(word: Word, base: Word, is_touching: bool) -> Style:
    rise, ratio = (base.baseline - word.baseline) / base.size, word.size / base.size
    if rise > 0.18 and (ratio < 0.92 or (is_touching and ratio < 1.05)):
        return Style.RAISED
    return Style.LOWERED if rise < -0.08 and ratio < 0.92 else Style.PLAIN
