"""Find the tables among a PDF region's lines, by the gaps that line up."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ..blocks import Row
from ..inline import Runs
from ..tables import is_number, is_year
from .borders import MAX_COLUMNS, split_at_borders
from .drawings import Box
from .hyphens import Joiner
from .lines import Line, continues

_MAX_ROW_STEP = 3.5
_MAX_LINE_STEP = 1.5


class Grid(NamedTuple):
    rows: list[Row]


@dataclass
class _Column:
    left: float
    right: float
    lines: set[int] = field(default_factory=set)
    is_spill: bool = True
    """Whether it holds only the later words of justified cells, with no name above them."""


@dataclass
class _Cell:
    columns: range
    lines: list[Line]


def find_tables(
    lines: list[Line], rules: Sequence[Box], joiner: Joiner
) -> Iterator[Line | Grid]:
    """Yield the lines, with a grid in place of those of each table."""
    parts = split_at_borders(lines)
    start = 0
    while start < len(lines):
        end = _end_of_table(lines, parts, start)
        columns = _find_columns(parts[start:end]) if end - start > 1 else []
        if len(columns) > 1 and not _is_prose(lines[start:end], parts[start:end], columns):
            pieces = [_split_at_columns(line_parts, columns) for line_parts in parts[start:end]]
            yield Grid(_rows(_find_cells(pieces, columns, rules), columns, joiner))
        else:
            yield from lines[start:end]
        start = end


def _overlaps(piece: Line, other: Line | _Column) -> bool:
    return piece.left < other.right and other.left < piece.right


def _end_of_table(lines: list[Line], parts: list[list[Line]], start: int) -> int:
    fullest, end = parts[start], start + 1
    for index in range(start + 1, len(lines)) if len(fullest) > 1 else ():
        line, pieces = lines[index], parts[index]
        step = (line.baseline - lines[index - 1].baseline) / line.size
        # A line of prose below the table runs across all its gaps.
        gaps = [(a.right, b.left) for a, b in pairwise(fullest)]
        if step > _MAX_ROW_STEP or all(
            any(piece.left < left and right < piece.right for piece in pieces)
            for left, right in gaps
        ):
            break
        is_wrapped = line.left > fullest[0].right or line.text[:1].islower()
        if len(pieces) > 1 or (is_wrapped and step < _MAX_LINE_STEP and index == end):
            end = index + 1
        elif step > _MAX_LINE_STEP and line.size > 1.1 * lines[start].size:
            break
        fullest = max(fullest, pieces, key=len)
    return end if sum(len(pieces) > 1 for pieces in parts[start:end]) > 1 else start + 1


def _is_prose(lines: list[Line], parts: list[list[Line]], columns: list[_Column]) -> bool:
    """Say whether lines that seem to form a table are really running text.

    The stretched spaces of justified text may line up by chance.
    """
    n_spanning = sum(
        any(len(_columns_under(piece, columns)) > 1 for piece in pieces) for pieces in parts[1:]
    )
    # A sentence that goes on from the last column into the first is not in a table.
    n_running_on = sum(
        continues(above, below)
        and above.right > columns[-1].right - above.size
        and below.left < columns[0].left + below.size
        for above, below in pairwise(lines)
    )
    is_tight = max(gap for line in lines for gap in line.gaps) < 2
    return 3 * max(n_spanning, n_running_on * is_tight) >= len(lines) - 1


def _find_columns(parts: list[list[Line]]) -> list[_Column]:
    columns: list[_Column] = []
    numbered = ((piece, number) for number, pieces in enumerate(parts) for piece in pieces)
    # The narrow pieces come first, so that one which spans two columns does not join them.
    for piece, number in sorted(numbered, key=lambda pair: pair[0].width):
        touched = [column for column in columns if _overlaps(piece, column)]
        if not touched and len(columns) < MAX_COLUMNS:
            columns += (touched := [_Column(piece.left, piece.right)])
        if len(touched) == 1:
            [column] = touched
            column.left, column.right = (
                min(column.left, piece.left),
                max(column.right, piece.right),
            )
            column.lines.add(number)
            column.is_spill &= number > 0 and piece.text[:1].islower()
    merged: list[_Column] = []
    # A name on the left and its numbers on the right are one column: no line has both.
    for column in sorted(columns, key=lambda column: -column.left):
        if merged and (merged[-1].lines.isdisjoint(column.lines) or merged[-1].is_spill):
            merged[-1].left, merged[-1].is_spill = column.left, column.is_spill
            merged[-1].lines |= column.lines
        else:
            merged.append(column)
    return merged[::-1]


def _split_at_columns(pieces: list[Line], columns: list[_Column]) -> list[Line]:
    """Part two cells that are only a space apart, where the second is flush with its column."""

    def starts(piece: Line) -> Iterator[int]:
        for column in (columns[index] for index in _columns_under(piece, columns)[1:]):
            for index, (before, word) in enumerate(pairwise(piece.words), 1):
                distance = min(abs(word.left - column.left), abs(piece.right - column.right))
                if before.right < column.left < word.right and distance < 0.5:
                    yield index

    return [part for piece in pieces for part in piece.split(set(starts(piece)))]


def _columns_under(piece: Line, columns: list[_Column]) -> range:
    indexes = [index for index, column in enumerate(columns) if _overlaps(piece, column)]
    indexes = indexes or [min(range(len(columns)), key=lambda i: _distance(piece, columns[i]))]
    return range(indexes[0], indexes[-1] + 1)


def _distance(piece: Line, column: _Column) -> float:
    return abs(piece.left + piece.right - column.left - column.right)


def _find_cells(
    parts: list[list[Line]], columns: list[_Column], rules: Sequence[Box]
) -> list[_Cell]:
    """Join the lines of a wrapped cell, which the file draws one after the other."""
    cells: list[_Cell] = []
    lowest: dict[int, _Cell] = {}
    numbered = ((piece, number) for number, pieces in enumerate(parts) for piece in pieces)
    drawn = sorted(numbered, key=lambda pair: pair[0].start)
    # In a file that draws column by column, that order says nothing about cells.
    n_down = sum(a.left < b.right and b.left < a.right for (a, _), (b, _) in pairwise(drawn))
    is_by_rows = n_down < len(drawn) - len(columns)
    for index, (piece, number) in enumerate(drawn):
        spanned = _columns_under(piece, columns)
        above = lowest.get(spanned.start)
        if above and number == drawn[index - 1][1] and drawn[index - 1][0] is above.lines[-1]:
            above.lines.append(piece)
            continue
        if above and _is_close_below(piece, above.lines[-1], rules):
            is_next_drawn = is_by_rows and drawn[index - 1][0] is above.lines[-1]
            is_lower_case = piece.text[:1].islower()
            # A section's label alone on its line does not run on into the first row below it.
            is_label = len(parts[drawn[index - 1][1]]) == 1 and len(parts[number]) > 1
            has_first_cell = parts[number][0].left < columns[0].right
            if (is_next_drawn and (is_lower_case or spanned.start or not is_label)) or (
                is_lower_case and not has_first_cell
            ):
                above.lines.append(piece)
                continue
        cells.append(_Cell(spanned, [piece]))
        lowest[spanned.start] = cells[-1]
    return cells


def _is_close_below(piece: Line, above: Line, rules: Sequence[Box]) -> bool:
    if not 0.5 < (piece.baseline - above.baseline) / piece.size < _MAX_LINE_STEP:
        return False
    top, bottom = above.baseline + 0.2 * above.size, piece.baseline - 0.5 * piece.size
    first, last = (bisect_left(rules, y, key=lambda rule: rule.middle) for y in (top, bottom))
    return not any(rule.left <= piece.left < rule.right for rule in rules[first:last])


def _rows(cells: list[_Cell], columns: list[_Column], joiner: Joiner) -> list[Row]:
    groups: list[list[_Cell]] = []
    bottom = float("-inf")
    for cell in sorted(cells, key=lambda cell: cell.lines[0].baseline):
        first = cell.lines[0]
        # A tall cell may reach into the next row, which starts where a column is used again.
        is_taken = groups and any(
            other.columns.start in cell.columns
            and first.baseline - other.lines[0].baseline > first.size / 2
            for other in groups[-1]
        )
        if is_taken or first.baseline - bottom > 0.75 * first.size:
            groups.append([])
            bottom = first.baseline
        groups[-1].append(cell)
        bottom = max(bottom, cell.lines[-1].baseline)
    # Below the names, a cell that reaches into the next column is only too long for its own.
    for cell in (cell for group in groups[1:] for cell in group):
        cell.columns = cell.columns[:1]
    _spread_group_names(groups, columns)
    return [_row(group, len(columns), joiner) for group in groups]


def _spread_group_names(groups: list[list[_Cell]], columns: list[_Column]) -> None:
    """Stretch a name that is centred above several columns over all of them."""
    if len(groups) < 3:
        return
    names = [cell for cell in groups[0] if cell.columns.start > 0]
    below = [cell for cell in groups[1] if cell.columns.start > 0]
    has_values = any(
        is_number(cell.lines[0].runs) and not is_year(cell.lines[0].runs) for cell in below
    )
    if has_values or not 0 < len(names) < len(below):
        return
    spans: dict[int, list[int]] = {}
    for index in (cell.columns.start for cell in below):
        distances = [_distance(name.lines[0], columns[index]) for name in names]
        spans.setdefault(distances.index(min(distances)), []).append(index)
    for number, indexes in spans.items():
        names[number].columns = range(min(indexes), max(indexes) + 1)


def _row(cells: list[_Cell], width: int, joiner: Joiner) -> Row:
    lines: dict[int, list[Line]] = {}
    for cell in sorted(cells, key=lambda cell: cell.lines[0].left):
        shared = lines.get(cell.columns.start, [])
        shared += cell.lines
        lines.update(dict.fromkeys(cell.columns, shared))
    joined = {id(group): joiner.join(group) for group in lines.values()}
    runs: list[Runs] = [joined[id(lines[i])] if i in lines else () for i in range(width)]
    return Row(runs)
