"""The one form that every page is read into, and its text as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

from ..schema.claims import MAX_ARTICLE_CHARS
from .inline import Run, Runs, note_label, protect_opening, write_runs

Page = dict[str, Any]
"""An article, as `doc._.articles` takes it."""

ITEM = "- "


class Paragraph(NamedTuple):
    runs: Runs
    prefix: str = ""
    """`ITEM` for an item of a list, or what `heading` gives."""
    row: int | None = None


class Preformatted(NamedTuple):
    """Text whose line breaks are kept."""

    text: str
    is_code: bool


class Row(NamedTuple):
    cells: Sequence[Runs]
    """A cell that spans several columns is the same object in each."""
    number: int | None = None
    """As a spreadsheet numbers it."""
    is_header: bool | None = None
    """None if the file does not say."""


class Table(NamedTuple):
    names: Sequence[Runs]
    rows: Sequence[Row]


Block = Paragraph | Preformatted | Table


def heading(level: int) -> str:
    return "#" * min(level, 6) + " "


def check_length(n_chars: int) -> None:
    if n_chars > MAX_ARTICLE_CHARS:
        raise ValueError(
            f"Its text is past the limit of {MAX_ARTICLE_CHARS:,} characters. Split it."
        )


def write_text(blocks: Iterable[Block]) -> str:
    writer = Writer()
    writer.write(blocks)
    return writer.text


class Writer:
    """Writes blocks as Markdown, and notes where each row of a spreadsheet starts."""

    def __init__(self) -> None:
        self.sheet_rows: list[dict[str, Any]] = []
        self._pieces: list[str] = []
        self._n_chars = 0
        self._next_row: tuple[str | None, int | None] = (None, None)

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def write(self, blocks: Iterable[Block], sheet: str | None = None) -> None:
        blocks = list(blocks)
        labels = (note_label(block.runs) for block in blocks if isinstance(block, Paragraph))
        notes = {label for label in labels if label}
        for block in blocks:
            gap = "\n\n"
            for line, row in _lines(block, notes):
                self._add(gap if self._pieces else "")
                self._note_row(sheet, row, is_next_line=gap == "\n")
                self._add(line)
                gap = "\n"

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._n_chars += len(text)
        check_length(self._n_chars)

    def _note_row(self, sheet: str | None, row: int | None, is_next_line: bool) -> None:
        follows = self._next_row == (sheet, row) and (is_next_line or row is None)
        if not follows:
            self.sheet_rows.append({"start": self._n_chars, "sheet": sheet, "row": row})
        self._next_row = sheet, row and row + 1


def _lines(block: Block, notes: Set[str]) -> Iterator[tuple[str, int | None]]:
    """Yield a block's lines, each with the number of its row in a spreadsheet."""
    if isinstance(block, Table):
        yield _table_line(block.names, notes), None
        yield "|" + " --- |" * len(block.names), None
        yield from ((_table_line(row.cells, notes), row.number) for row in block.rows)
    elif isinstance(block, Preformatted):
        if text := _preformatted(block):
            yield text, None
    elif line := write_runs(block.runs, notes):
        yield block.prefix + protect_opening(line), block.row


def _table_line(cells: Sequence[Runs], notes: Set[str]) -> str:
    texts, n_chars = [], 0
    for cell in cells:
        texts.append(write_runs(cell, notes).replace("|", r"\|") if cell else "")
        # One long cell may span a thousand columns.
        check_length(n_chars := n_chars + len(texts[-1]))
    return f"| {' | '.join(texts)} |"


def _preformatted(block: Preformatted) -> str:
    lines = block.text.strip("\r\n").splitlines()
    if not block.is_code:
        return "\n".join(protect_opening(write_runs([Run(line)])) for line in lines).strip()
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text))])
    return "\n".join([fence, *lines, fence]) if block.text.strip() else ""
