"""Find the marks by which a text cites its articles, such as [2] or "passage 2"."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .sentences import Span

_SOURCE = r"(?:passage|source|document|doc|context)s? ?#?"
_NUMBERS = rf"\d{{1,3}}(?:(?:[,;&–-]|,? and| &) ?(?:{_SOURCE})?\d{{1,3}})*"
BRACKETED = re.compile(
    rf" ?(?:\[\^?{_NUMBERS}\]|[\[(](?:see |from )?{_SOURCE}{_NUMBERS}[\])]|【[^】]{{1,30}}】)",
    re.I,
)
"""These are not words of the text. A "passage 2" that stands in a sentence is."""

_CODE = r"```.*?(?:```|\Z)|`[^`\n]+`"
_ANY = re.compile(
    rf"(?P<code>{_CODE})|{BRACKETED.pattern}|\b{_SOURCE}{_NUMBERS}\b", re.I | re.S
)
_NUMBER_OR_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")
_MAX_RANGE = 20


class Citation(NamedTuple):
    start: int
    end: int
    number: int
    """As it is written, so from 1."""


def find_citations(text: str, sentences: Sequence[Span]) -> list[list[Citation]]:
    """Give each sentence the marks that stand in it, just after it, or just before it."""
    found: list[list[Citation]] = [[] for _ in sentences]
    starts, reached = [span.start for span in sentences], [span.end for span in sentences]
    for mark in _ANY.finditer(text):
        if mark["code"] or "【" in mark[0]:
            continue
        start, end = mark.start() + mark[0].startswith(" "), mark.end()
        row = bisect_right(starts, start) - 1
        if row < 0 or not _is_gap(text, reached[row], start):
            row += 1
            if row == len(sentences) or not _is_gap(text, end, starts[row]):
                continue
        reached[row] = max(reached[row], end)
        found[row] += (Citation(start, end, number) for number in _numbers(mark[0]))
    return found


def _is_gap(text: str, start: int, end: int) -> bool:
    return end - start < 5 and not text[start:end].strip(" .,:|*_")


def _numbers(mark: str) -> Iterator[int]:
    for first, last in _NUMBER_OR_RANGE.findall(mark):
        is_range = last and 0 < int(last) - int(first) <= _MAX_RANGE
        yield from range(int(first), int(last if is_range else first) + 1)
