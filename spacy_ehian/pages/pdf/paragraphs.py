"""Join a PDF region's lines into paragraphs, headings and the items of lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..blocks import ITEM, Paragraph, heading
from ..inline import Run, Style, plain_text
from .hyphens import Joiner
from .lines import BULLET, NUMBERING, Line
from .tables import Grid

_MAX_HEADING_CHARS = 200
# Small print that starts with a number and a capital is a footnote.
_NOTE_NUMBER = re.compile(r"(\d{1,3})[.)]? ?(?=[A-Z](?:[a-z]| ))")


class Body(NamedTuple):
    """How most of a document's text is set."""

    size: float
    step: float
    """From one baseline to the next."""


@dataclass
class Passage:
    """A paragraph, or the part of one that lies in one column."""

    runs: list[Run]
    first: Line
    last: Line
    prefix: str

    @property
    def paragraph(self) -> Paragraph:
        return Paragraph(self.runs, self.prefix)


def measure_body(regions: Sequence[list[Line]]) -> Body:
    sizes = sorted(word.size for lines in regions for line in lines for word in line.words)
    size = sizes[len(sizes) // 2] if sizes else 1.0
    steps = sorted(
        (below.baseline - above.baseline) / size
        for lines in regions
        for above, below in pairwise(lines)
        if is_same_size(above.size, size) and is_same_size(below.size, size)
    )
    # The smaller steps are those within paragraphs. Double spacing is about 2.3.
    return Body(size, min(steps[len(steps) // 4], 2.4) if steps else 1.2)


def is_same_size(first: float, second: float) -> bool:
    return abs(first - second) < 0.08 * max(first, second)


def find_passages(
    items: Iterable[Line | Grid], region: list[Line], body: Body, joiner: Joiner
) -> Iterator[Passage | Grid]:
    right = max(line.right for line in region)
    lines: list[Line] = []
    for item in items:
        if lines and (isinstance(item, Grid) or _starts_paragraph(item, lines, right, body)):
            yield _passage(lines, body, joiner)
            lines = []
        if isinstance(item, Grid):
            yield item
        else:
            lines.append(item)
    if lines:
        yield _passage(lines, body, joiner)


def _starts_paragraph(line: Line, above: list[Line], right: float, body: Body) -> bool:
    """Say whether a line starts a new paragraph after the lines above it.

    A line with no full stop goes on in the next, unless the layout plainly parts them.
    """
    last, first_word = above[-1], line.words[0]
    step = (line.baseline - last.baseline) / line.size
    is_lower_case = line.text[:1].islower()
    # In a full line, the next word would not have fitted.
    is_full = last.right + (first_word.right - first_word.left) + last.size > right
    if _has_bullet(line) or (first_word.style is Style.RAISED and line.size < 0.95 * body.size):
        return True
    is_numbered = NUMBERING.fullmatch(first_word.text) and len(line.words) > 1
    is_in_list = NUMBERING.fullmatch(above[0].words[0].text)
    if is_numbered and (last.has_stop or not is_full or is_in_list):
        return True
    if is_lower_case and not last.has_stop:
        return step > 3 * body.step
    if not is_same_size(line.size, last.size) or (_is_bold(last) and not _is_bold(line)):
        return True
    is_apart = step > 1.25 * max(body.step, 1.1)
    if last.has_stop:
        is_indented = line.left > last.left + line.size / 2 and not _has_bullet(last)
        return is_apart or is_indented or not is_full
    is_after_item = _has_bullet(above[0]) and line.left < above[0].left + line.size / 2
    is_title = len(above) == 1 and not any(word.text[0].islower() for word in last.words)
    return is_apart or ((is_after_item or is_title) and not is_full)


def _has_bullet(line: Line) -> bool:
    mark = line.words[0].text
    return bool(BULLET.fullmatch(mark) and line.words[1:]) or (mark[0] == "•" and mark != "•")


def _is_bold(line: Line) -> bool:
    return all(word.is_bold for word in line.words)


def _without_start(runs: list[Run], n_chars: int) -> list[Run]:
    while n_chars >= len(runs[0].text) and runs[1:]:
        n_chars, runs = n_chars - len(runs[0].text), runs[1:]
    return [runs[0]._replace(text=runs[0].text[n_chars:]), *runs[1:]]


def _passage(lines: list[Line], body: Body, joiner: Joiner) -> Passage:
    first, last, prefix = lines[0], lines[-1], ""
    runs = joiner.join(lines)
    opening = "".join(run.text for run in runs[:4])
    if _has_bullet(first):
        runs, prefix = _without_start(runs, 1), ITEM
    elif first.size < 0.95 * body.size and (note := _NOTE_NUMBER.match(opening)):
        runs = [Run(note[1], Style.RAISED), *_without_start(runs, note.end())]
    stands_out = first.size > 1.12 * body.size or all(map(_is_bold, lines))
    is_title = (
        not last.text.endswith((".", ":")) and len(plain_text(runs)) <= _MAX_HEADING_CHARS
    )
    if stands_out and is_title and not prefix:
        prefix = heading(1 if first.size > 1.4 * body.size else 2)
    return Passage(runs, first, last, prefix)
