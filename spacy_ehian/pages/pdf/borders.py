"""Find which of the gaps between a PDF line's words may be the borders of a table's cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .lines import BULLET, NUMBERING, WIDE_GAP, Line, continues

MAX_COLUMNS = 100

# From a tightly set font's space to a typewriter's, in units of the font's size.
_SPACE_RANGE = (0.25, 0.62)
_WIDEST_SPACE = 1.5
_MIN_JUSTIFIED_WORDS = 5
_CLAUSE_NUMBER = re.compile(r"\[?\d{1,3}(?:\.\d+)*\]?|[-–o]")

Border = tuple[int, int]
"""The index of a line, and of the word in it that starts a cell."""


def split_at_borders(lines: list[Line]) -> list[list[Line]]:
    gaps = sorted(gap for line in lines for gap in line.gaps if gap > 0.1)
    space = min(max(gaps[len(gaps) // 4] if gaps else 0, _SPACE_RANGE[0]), _SPACE_RANGE[1])
    width = max(line.right for line in lines) - min(line.left for line in lines)
    is_prose = [_is_line_of_prose(line, width) for line in lines]
    starts = [
        set(() if is_prose[n] else _wide_gaps(line, space)) for n, line in enumerate(lines)
    ]
    for number, (above, line) in enumerate(pairwise(lines), 1):
        # The last line of a paragraph may line up with the table below it by chance.
        if not (starts[number - 1] or starts[number]) and not above.has_stop:
            is_prose[number] |= is_prose[number - 1] or continues(above, line)
    for number, index in list(_aligned_gaps(lines, is_prose, starts, space)):
        starts[number].add(index)
    return [_as_cells(line, line.split(at)) for line, at in zip(lines, starts, strict=True)]


def _is_line_of_prose(line: Line, width: float) -> bool:
    """Say whether a line is running text, rather than a row of a table.

    A justified line may have wide spaces, but they are all about as wide.
    """
    gaps = [gap for gap in line.gaps if gap > 0.1]
    n_lower_case = sum(word.text[0].islower() for word in line.words)
    is_sentence = len(gaps) >= 3 and 2 * n_lower_case >= len(line.words)
    if not is_sentence:
        return False
    is_last_line = line.has_stop and max(gaps) < 1.2 * min(gaps)
    return is_last_line or (line.width > 0.85 * width and max(gaps) < 2.8 * min(gaps))


def _wide_gaps(line: Line, space: float) -> Iterator[int]:
    least = min(WIDE_GAP, 1.6 * space)
    # The spaces of a justified line are all stretched alike, and those after a stop still more.
    if len(line.words) >= _MIN_JUSTIFIED_WORDS:
        least = max(least, 1.6 * min((gap for gap in line.gaps if gap > 0.1), default=0))
    for index, gap in enumerate(line.gaps, 1):
        is_after_stop = line.words[index - 1].text[-1] in ".,:;!?"
        if gap > min(least * (2 if is_after_stop else 1), _WIDEST_SPACE):
            yield index


def _aligned_gaps(
    lines: list[Line], is_prose: list[bool], wide: list[set[int]], space: float
) -> Iterator[Border]:
    """Yield the gaps that line up with gaps in nearby lines.

    The widest cells of two columns may be a space apart, but line up with the rest.
    """
    aligned: dict[tuple[str, int], list[list[Border]]] = defaultdict(list)
    for number, line in (pair for pair in enumerate(lines) if not is_prose[pair[0]]):
        for index, (word, gap) in enumerate(zip(line.words[1:], line.gaps, strict=True), 1):
            # Numbers are often set against the right edge.
            edges = [("left", word.left), *[("right", word.right)] * word.text[0].isdigit()]
            for side, edge in edges if gap > 0.1 else ():
                chains = aligned[side, round(2 * edge)]
                if not chains or number - chains[-1][-1][0] > 3:
                    chains.append([])
                chains[-1].append((number, index))
    for (side, _), chains in aligned.items():
        for chain in (chain for chain in chains if len(chain) > 1):
            is_roomy = all(lines[n].gaps[index - 1] > 1.3 * space for n, index in chain)
            if (is_roomy and len(chain) > 2) or any(index in wide[n] for n, index in chain):
                is_sure = is_roomy or side == "left"
                yield from (
                    border for border in chain if is_sure or _is_whole_number(lines, border)
                )


def _is_whole_number(lines: list[Line], border: Border) -> bool:
    """Say whether a number is a cell, rather than the end of "5 May 1936" or "12 000"."""
    number, index = border
    return not any(
        word.text[0].isdigit() for word in lines[number].words[max(index - 2, 0) : index]
    )


def _as_cells(line: Line, pieces: list[Line]) -> list[Line]:
    """Join a list's marker, or a currency sign, to what follows it."""
    first, *others = pieces
    is_clause = len(others) == 1 and len(others[0].words) > 3
    is_marker = NUMBERING.fullmatch(first.text) or not first.text
    if (
        BULLET.fullmatch(first.text)
        or (is_marker and len(others) == 1)
        or (is_clause and _CLAUSE_NUMBER.fullmatch(first.text))
        or len(others) >= MAX_COLUMNS
    ):
        return [line]
    cells = [first]
    for piece in others:
        is_amount = cells[-1].text in ("$", "£", "€")
        cells.append(Line([*cells.pop().words, *piece.words]) if is_amount else piece)
    return cells
