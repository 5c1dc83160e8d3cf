"""Drop the running heads and the page numbers of a PDF file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from .drawings import Box
from .lines import Line

_MARGIN_SHARE = 0.2
_MAX_MARGIN_LINES = 3
_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:page |p\. ?)?(?:\d{1,3}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–—\s]*", re.I
)
_EDGE_NUMBER = re.compile(r"\A\d{1,4}\b|(?<=page )\d{1,4}|\b\d{1,4}(?=(?: ?/ ?\d+)?\Z)", re.I)


def without_margins(
    pages: Sequence[list[Line]], bounds: Sequence[Box], body_size: float
) -> list[list[Line]]:
    """Drop a line only if it stands apart in a margin, and repeats or counts the pages."""
    outer = [list(_margin_lines(*page, body_size)) for page in zip(pages, bounds, strict=True)]
    seen = defaultdict(set)
    for number, lines in enumerate(outer):
        for key in (key for line in lines for key in _keys(line, number)):
            seen[key].add(number)
    enough = 2 if len(pages) < 6 else 3
    kept = []
    for number, (lines, candidates) in enumerate(zip(pages, outer, strict=True)):
        dropped = [
            line
            for line in candidates
            if _PAGE_NUMBER.fullmatch(line.text)
            or any(len(seen[key]) >= enough for key in _keys(line, number))
        ]
        kept.append([line for line in lines if line not in dropped])
    return kept


def _margin_lines(lines: list[Line], bounds: Box, body_size: float) -> Iterator[Line]:
    if len(lines) < 2:
        yield from (line for line in lines if _PAGE_NUMBER.fullmatch(line.text))
        return
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    # A table's header is repeated on each page too, but is no further from its rows than they
    # are from each other.
    wide = max(1.7 * body_size, 1.25 * median(steps) * (len(steps) > 3))
    depth = _MARGIN_SHARE * (bounds.bottom - bounds.top)
    for edge, inward, gaps in (
        (bounds.top, lines, steps),
        (bounds.bottom, lines[::-1], steps[::-1]),
    ):
        waiting = []
        for line, gap in zip(inward[:_MAX_MARGIN_LINES], gaps, strict=False):
            if abs(line.baseline - edge) > depth or line.size > 1.15 * body_size:
                break
            waiting.append(line)
            if gap > wide or (line.size < 0.9 * body_size and gap > 1.5 * line.size):
                yield from waiting
                break


def _keys(line: Line, page: int) -> Iterator[tuple[object, ...]]:
    """Yield what is the same for a running head on each of its pages."""
    height, text = round(line.baseline / 3), line.text
    yield height, text
    for number in _EDGE_NUMBER.finditer(text):
        offset = int(number[0]) - page
        yield height, text[: number.start()], text[number.end() :], offset
        # Beside a page number that stands apart, the name of the chapter may change.
        ends = (line.pieces[0], line.pieces[-1]) if 1 < len(line.pieces) <= 3 else ()
        if any(piece.text == number[0] for piece in ends):
            yield height, offset
