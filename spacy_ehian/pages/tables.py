"""Find a table's titles and column names, whichever format its cells came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby, pairwise, takewhile

from .blocks import Block, Paragraph, Row, Table, check_length
from .inline import Run, Runs, plain_text

_MAX_NAME_CHARS = 150
_MAX_HEADER_ROWS = 3
_SENTENCE = re.compile(r"(?:\S+ ){3,}\S+\.\Z")
_YEAR = re.compile(r"1[5-9]\d\d|2[01]\d\d")
_NUMBER = re.compile(r"\W*\d[\d., ]*\W*[^\W\d]{0,2}")


def arrange_table(rows: Sequence[Row], caption: Runs = ()) -> Iterator[Block]:
    """Yield a table whose every value stands under its column's name.

    A title, or a row that spans the table, becomes a line that ends in a colon. The model
    reads such a line as the context of the rows below it.
    """
    rows = _compact(rows)
    width = len(rows[0].cells) if rows else 0
    titles = list(takewhile(lambda row: width < 2 or _is_title(row), rows))
    rows = rows[len(titles) :]
    if not rows:
        yield Paragraph(caption)
        yield from (Paragraph(_side_by_side(row), row=row.number) for row in titles)
        return
    yield from (Paragraph(_side_by_side(row), row=row.number) for row in titles[:-1])
    if titles:
        caption = _joined([caption, _side_by_side(titles[-1])], ", ")
    yield _lead_in(caption, titles[-1].number if titles else None)
    header = rows[: count_header_rows(rows)]
    names = _column_names(header, width)
    for is_label, group in groupby(rows[len(header) :], _spans_table):
        if is_label:
            yield from (_lead_in(row.cells[0], row.number) for row in group)
        else:
            yield Table(names, list(group))


def count_header_rows(rows: Sequence[Row]) -> int:
    if stated := list(takewhile(lambda row: row.is_header, rows[:-1])):
        return len(stated)
    count = 0
    while count < min(len(rows) - 1, _MAX_HEADER_ROWS) and _has_names(rows[count:][:20]):
        count += 1
        if not _has_more_names(rows[count - 1], rows[count:][:20]):
            break
    return count


def flatten(blocks: Iterable[Block]) -> list[Run]:
    """Give the content of a cell as one line."""
    runs: list[Run] = []
    previous = ""
    parts: list[Runs]
    for block in blocks:
        if isinstance(block, Table):
            parts = [
                _joined(row, ", ") for row in (block.names, *(r.cells for r in block.rows))
            ]
        else:
            parts = [block.runs if isinstance(block, Paragraph) else [Run(block.text)]]
        for part in parts:
            if text := plain_text(part):
                # Without a mark, two lines of figures would read as one number.
                is_apart = previous[-1:].isalnum() and not text[0].islower()
                runs += [Run("; " if is_apart else " ")] * bool(runs) + list(part)
                previous = text
    return runs


def is_number(cell: Runs) -> bool:
    return bool(_NUMBER.fullmatch(plain_text(cell)))


def is_year(cell: Runs) -> bool:
    return bool(_YEAR.fullmatch(plain_text(cell)))


def _has_names(rows: Sequence[Row]) -> bool:
    """Say whether the first of these rows holds names rather than values."""
    first, *others = rows
    if first.is_header is False:
        return False
    names = list(map(plain_text, first.cells))
    # Two columns are often a list of facts, such as "Opened" and "1936".
    if len(names) == 2 and (names[1][:1].isdigit() or names[0].endswith(":")):
        return False
    for column, name in enumerate(names):
        if _YEAR.fullmatch(name):
            if all(is_year(row.cells[column]) for row in others):
                return False
        elif len(name) > _MAX_NAME_CHARS or _NUMBER.fullmatch(name) or _SENTENCE.match(name):
            return False
    return True


def _has_more_names(header: Row, rows: Sequence[Row]) -> bool:
    """Say whether a header goes on in the next row, with more names or with units."""
    first, *others = rows
    if len(_distinct(header.cells)) < sum(map(bool, header.cells)):
        return True
    if first.cells[0] and all(header.cells[1:]):
        return False
    columns = zip(*(row.cells for row in others), strict=True)
    is_numeric = [any(map(is_number, cells)) for cells in columns]
    above_numbers = list(compress(first.cells, is_numeric))
    return any(above_numbers) and not any(map(is_number, above_numbers))


def _column_names(header: Sequence[Row], width: int) -> list[Runs]:
    rows = [list(row.cells) for row in header]
    # In CSV, the name of a group of columns stands above the first of them alone.
    for cells, below in pairwise(rows):
        for column in range(1, width):
            if not cells[column] and below[column] and below[column - 1]:
                cells[column] = cells[column - 1]
    return [_joined([cells[column] for cells in rows], " ") for column in range(width)]


def _compact(rows: Sequence[Row]) -> list[Row]:
    """Drop the empty rows and columns, and make the rows equally long."""
    filled = [
        (
            row,
            {i: cell for i, cell in enumerate(row.cells) if any(r.text.strip() for r in cell)},
        )
        for row in rows
    ]
    filled = [(row, cells) for row, cells in filled if cells]
    columns = sorted({column for _, cells in filled for column in cells})
    # Even an empty cell takes three characters.
    check_length(3 * len(columns) * len(filled))
    return [row._replace(cells=[cells.get(i, ()) for i in columns]) for row, cells in filled]


def _is_title(row: Row) -> bool:
    if len(_distinct(row.cells)) > 1:
        return False
    return bool(row.cells[0]) or (len(row.cells) > 2 and sum(map(bool, row.cells)) == 1)


def _spans_table(row: Row) -> bool:
    return all(cell is row.cells[0] for cell in row.cells)


def _distinct(cells: Sequence[Runs]) -> list[Runs]:
    return list({id(cell): cell for cell in cells if cell}.values())


def _joined(cells: Sequence[Runs], separator: str) -> list[Run]:
    return [run for cell in _distinct(cells) for run in (Run(separator), *cell)][1:]


def _side_by_side(row: Row) -> list[Run]:
    return _joined(row.cells, "; ")


def _lead_in(runs: Runs, row: int | None) -> Paragraph:
    text = plain_text(runs)
    if not text or text.endswith((":", ".", "!", "?")):
        return Paragraph(runs, row=row)
    *others, last = runs
    return Paragraph([*others, last._replace(text=last.text.rstrip()), Run(":")], row=row)
