"""Read an Excel, CSV or TSV file as an article whose lines know their sheet and row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from .blocks import Block, Page, Paragraph, Row, Writer, check_length, heading
from .delimited import DELIMITERS, checked_rows, loose_rows
from .guards import check_not_claims
from .inline import Run, Runs, Style, plain_text
from .number_formats import format_value
from .tables import arrange_table, is_number, is_year
from .text_files import read_lines
from .workbooks import Merge, SheetLayout, numbered_rows, opened_workbook, scan_sheet, unescape

MAX_UNPACKED_BYTES = 30_000_000
MAX_ELEMENTS = 1_500_000
MAX_CELLS = 5_000_000
_HEAD_ROWS = 50
_MAX_PREAMBLE_ROWS = 10
_STYLES = {"superscript": Style.RAISED, "subscript": Style.LOWERED}


def read_workbook(path: Path, encoding: str) -> Page:
    writer = Writer()
    with opened_workbook(
        path, MAX_UNPACKED_BYTES, max_elements=MAX_ELEMENTS, rich_text=True
    ) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        budget = _Budget()
        for sheet in sheets:
            rows = budget.collect(_sheet_rows(sheet))
            # Two sheets may have the same title in their cells, and differ only in name.
            blocks = list(_blocks(rows, sheet.title if len(sheets) > 1 else None))
            if blocks:
                writer.write([Paragraph([Run(sheet.title)], heading(1)), *blocks], sheet.title)
    return {"text": writer.text, "sheet_rows": writer.sheet_rows}


def read_csv(path: Path, encoding: str) -> Page:
    lines = list(read_lines(path, "Its text", encoding, "--page-encoding"))
    marks = "\t" if path.suffix.lower() == ".tsv" else DELIMITERS
    # Excel takes this line for the delimiter, and does not show it.
    if lines and lines[0].startswith("sep=") and len(lines[0].rstrip("\r\n")) == 5:
        marks = lines.pop(0)[4]
    delimiter = max(reversed(marks), key=lambda mark: _regularity(lines[:_HEAD_ROWS], mark))
    records = (cells for _, cells in checked_rows(lines, delimiter, "Its text"))
    rows = _Budget().collect(
        Row([[Run(cell)] if cell.strip() else () for cell in cells], number)
        for number, cells in enumerate(records, 1)
    )
    _check_widths(rows)
    writer = Writer()
    writer.write(_blocks(rows, None))
    return {"text": writer.text, "sheet_rows": writer.sheet_rows}


class _Budget:
    """Stops the reading of a file as soon as it is known to be too large."""

    def __init__(self) -> None:
        self._n_cells = self._n_chars = 0

    def collect(self, rows: Iterable[Row]) -> list[Row]:
        """Give the rows that are not empty."""
        kept = []
        for row in rows:
            self._n_cells += len(row.cells) + 1
            if self._n_cells > MAX_CELLS:
                raise ValueError(f"It is past the limit of {MAX_CELLS:,} cells. Split it.")
            if filled := [cell for cell in row.cells if cell]:
                # Each cell is written with a bar and two spaces.
                self._n_chars += sum(len(run.text) + 3 for cell in filled for run in cell)
                check_length(self._n_chars)
                kept.append(row)
        return kept


def _regularity(lines: list[str], delimiter: str) -> int:
    """Count the rows that a delimiter splits into the same number of cells."""
    widths = Counter(len(cells) for _, cells in loose_rows(lines, delimiter))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _check_widths(rows: Sequence[Row]) -> None:
    """Refuse a row whose values have slipped into the wrong columns."""
    for table in _split_tables(rows):
        header = next((row for row in table if _n_filled(row) > 1), table[0])
        n_regular = sum(len(row.cells) == len(header.cells) for row in table)
        for row in table if 2 * n_regular > len(table) else ():
            if any(row.cells[len(header.cells) :]):
                raise ValueError(
                    f"Row {row.number} has more cells than row {header.number} has columns. "
                    "Put quotes around a text that holds the separator."
                )


def _blocks(rows: Sequence[Row], sheet_name: str | None) -> Iterator[Block]:
    for table in _split_tables(rows):
        names = next((row for row in table if _n_filled(row) > 1), table[0])
        texts = [list(map(plain_text, row.cells)) for row in table[:_HEAD_ROWS]]
        keys = list(map(plain_text, names.cells))
        check_not_claims([dict(zip(keys, cells, strict=False)) for cells in texts])
        has_title = sheet_name and _n_filled(table[0]) == 1
        yield from arrange_table(table, [Run(sheet_name or "")] if has_title else ())


def _split_tables(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Start a new table where empty rows are followed by another header."""
    start = first_wide = 0
    for index in range(1, len(rows)):
        if _n_filled(rows[first_wide]) < 2:
            first_wide = index
        elif _ends_preamble(rows, first_wide, index):
            yield rows[start:index]
            start = first_wide = index
        elif rows[index].number != (rows[index - 1].number or 0) + 1:
            header = next((row for row in rows[index : index + 3] if _n_filled(row) > 1), None)
            if header and _starts_table(header, rows[first_wide], rows[index - 1]):
                yield rows[start:index]
                start = first_wide = index
    if rows:
        yield rows[start:]


def _ends_preamble(rows: Sequence[Row], first: int, index: int) -> bool:
    """Say whether a wider header follows a few lines such as "Exported" and a date."""
    if index - first > _MAX_PREAMBLE_ROWS or _n_filled(rows[index]) < 3:
        return False
    is_narrow = all(not any(row.cells[2:]) for row in rows[first:index])
    return is_narrow and not any(
        is_number(cell) and not is_year(cell) for cell in rows[index].cells
    )


def _starts_table(row: Row, earlier_header: Row, row_above: Row) -> bool:
    if _n_filled(row) > len(earlier_header.cells) - _n_trailing_empty(earlier_header):
        return True
    pairs = [(a, b) for a, b in zip(row_above.cells, row.cells, strict=False) if a and b]
    has_numbers = any(is_number(cell) and not is_year(cell) for cell in row.cells)
    is_full = _n_filled(row) == len(row.cells) - _n_trailing_empty(row) or not row.cells[0]
    return is_full and not has_numbers and any(_is_name_below(*pair) for pair in pairs)


def _is_name_below(above: Runs, below: Runs) -> bool:
    is_word = sum(map(str.isalpha, plain_text(below))) > 2 and not is_number(below)
    return is_number(above) and is_word


def _n_filled(row: Row) -> int:
    return len({id(cell) for cell in row.cells if cell})


def _n_trailing_empty(row: Row) -> int:
    return next(count for count, cell in enumerate(reversed(row.cells)) if cell)


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    layout = scan_sheet(sheet)
    hidden = {column for columns in layout.hidden_columns for column in islice(columns, 16_384)}
    spanning: dict[int, tuple[Merge, Runs]] = {}
    for number, given in numbered_rows(sheet):
        is_shown = number not in layout.hidden_rows
        cells: list[Runs] = []
        for column, cell in enumerate(given):
            cells.append(() if cell.value is None else _cell_runs(cell, layout))
            is_blank = layout.uncalculated and cell.value is None and column not in hidden
            if is_shown and is_blank and getattr(cell, "coordinate", "") in layout.uncalculated:
                raise ValueError(
                    f"The formula in {sheet.title}!{cell.coordinate} has no stored result. "
                    "Open the workbook in a spreadsheet program, and save it."
                )
        spanning = {key: pair for key, pair in spanning.items() if pair[0].last_row >= number}
        for merge in layout.merged.get(number, ()):
            if any(cells[merge.column : merge.column + 1]):
                spanning[merge.column] = merge, cells[merge.column]
        for (first, last, _), content in spanning.values() if any(cells) else ():
            cells += [()] * (last + 1 - len(cells))
            cells[first : last + 1] = [content] * (last + 1 - first)
        shown = [cell if is_shown and i not in hidden else () for i, cell in enumerate(cells)]
        yield Row(shown, number)


def _cell_runs(cell: Any, layout: SheetLayout) -> Runs:
    """Give what a cell displays, without the text that is struck out."""
    content, runs = cell.value, []
    if layout.formatted and cell.coordinate in layout.formatted:
        from openpyxl.cell.rich_text import CellRichText
        from openpyxl.xml.functions import fromstring

        content = CellRichText.from_tree(fromstring(layout.formatted[cell.coordinate]))
    for part in content if isinstance(content, list) else [content]:
        font, value = getattr(part, "font", cell.font), getattr(part, "text", part)
        if not font.strike:
            text = format_value(value, cell.number_format or "General")
            runs.append(Run(unescape(text), _STYLES.get(font.vertAlign, Style.PLAIN)))
    return runs if plain_text(runs) else ()
