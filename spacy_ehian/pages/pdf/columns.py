"""Split a PDF page into regions of one column each, in the order in which they are read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from .drawings import Box
from .lines import Line, continues, find_lines

_MAX_GUTTERS_TRIED = 16
_MAX_SPLITS = 12
_MIN_COLUMN_WIDTH = 6
# More lines than this side by side are columns, and not one row of a table.
_MAX_CELL_LINES = 6


class _Split(NamedTuple):
    first: int
    end: int
    """These two give the lines that stand in columns."""
    gutter: float


def find_regions(lines: list[Line], rules: Sequence[Box], depth: int = 0) -> list[list[Line]]:
    splits = _splits(lines, rules) if lines and depth < _MAX_SPLITS else ()
    best = max(splits, key=lambda s: (s.end - s.first, -s.gutter), default=None)
    if best is None:
        return [lines] if lines else []
    words = [word for line in lines[best.first : best.end] for word in line.words]
    # Lines are found again, since those of two columns need not be level.
    parts = (
        lines[: best.first],
        find_lines(word for word in words if word.left < best.gutter),
        find_lines(word for word in words if word.left >= best.gutter),
        lines[best.end :],
    )
    return [region for part in parts for region in find_regions(part, rules, depth + 1)]


def _splits(lines: list[Line], rules: Sequence[Box]) -> Iterator[_Split]:
    """Try a gutter just left of each place where text starts."""
    margin = min(line.left + _MIN_COLUMN_WIDTH * line.size for line in lines)
    starts = Counter(round(p.left) for line in lines for p in line.pieces if p.left > margin)
    for start, _ in starts.most_common(_MAX_GUTTERS_TRIED):
        gutter, first = start - 2, 0
        is_clear = (
            not any(p.left < gutter < p.right + 2 for p in line.pieces) for line in lines
        )
        for clear, group in groupby(is_clear):
            end = first + len(list(group))
            run = _Split(first, end, gutter)
            if clear and end - first > 1 and (split := _find_columns(lines, run, rules)):
                yield split
            first = end


def _find_columns(lines: list[Line], run: _Split, rules: Sequence[Box]) -> _Split | None:
    """Tell columns of text from a table, among lines that all leave a gutter clear."""
    pieces = sorted(
        (piece.start, piece.left >= run.gutter, number)
        for number in range(run.first, run.end)
        for piece in lines[number].pieces
    )
    # A file draws the whole of one column before the next, but a table row by row.
    visits = [{n for _, _, n in group} for _, group in groupby(pieces, lambda piece: piece[1])]
    if len(visits) < 2:
        return None
    if len(visits) > 3 and _is_ruled(lines[run.first : run.end], run.gutter, rules):
        return None
    pairs = (
        a | b for a, b in pairwise(visits) if min(a) <= max(b) + 1 and min(b) <= max(a) + 1
    )
    numbers = max(pairs, key=len, default=set())
    if len(numbers) > _MAX_CELL_LINES or (numbers and len(visits) <= 3):
        split = run if len(visits) <= 3 else _Split(min(numbers), max(numbers) + 1, run.gutter)
        sides = _sides(lines, split)
        shorter, longer = sorted(sides, key=len)
        if len(shorter) > 1:
            is_prose = any(_is_wordy(side) or _flows(side) for side in sides)
        else:
            # A text may end on the first line of its last column.
            is_at_top = bool(shorter) and shorter[0].baseline < longer[0].baseline + 1
            is_prose = is_at_top and len(longer) > 3 and _is_wordy(shorter) and _flows(longer)
        return _trim(lines, split) if is_prose else None
    # Some programs draw each line across all the columns.
    is_line_by_line = len(visits) > 1.3 * (run.end - run.first)
    return run if is_line_by_line and all(map(_flows, _sides(lines, run))) else None


def _sides(lines: list[Line], split: _Split) -> list[list[Line]]:
    sides: list[list[Line]] = [[], []]
    for line in lines[split.first : split.end]:
        for is_right, words in groupby(line.words, lambda word: word.left >= split.gutter):
            sides[is_right].append(Line(list(words)))
    return sides


def _is_wordy(lines: list[Line]) -> bool:
    return median(max(len(piece.words) for piece in line.pieces) for line in lines) >= 4


def _flows(lines: list[Line]) -> bool:
    n_continued = sum(continues(*pair) for pair in pairwise(lines))
    has_sentences = any(line.has_stop or ". " in line.text for line in lines)
    return has_sentences and n_continued >= max(0.3 * (len(lines) - 1), 1)


def _is_ruled(lines: list[Line], gutter: float, rules: Sequence[Box]) -> bool:
    """Say whether lines are drawn between the rows, on both sides of the gutter."""
    inside = [rule for rule in rules if lines[0].baseline < rule.middle < lines[-1].baseline]
    left = {round(rule.middle) for rule in inside if rule.left < gutter}
    right = {round(rule.middle) for rule in inside if rule.right > gutter}
    return len(left & right) >= max(len(lines) / (2 * _MAX_CELL_LINES), 2)


def _trim(lines: list[Line], split: _Split) -> _Split:
    """Leave out a short heading that belongs to the text across the page below."""
    for end in (split.end - 1, split.end - 2) if split.end < len(lines) else ():
        is_left = all(line.right < split.gutter for line in lines[end : split.end])
        gap = lines[end].baseline - lines[end - 1].baseline
        if is_left and end > split.first + 1 and gap > 1.7 * lines[end - 1].size:
            return split._replace(end=end)
    return split
