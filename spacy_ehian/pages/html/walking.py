"""Walk a parsed page, and gather the text that is seen into blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ..blocks import ITEM, Block, Paragraph, Preformatted, Row, check_length, heading
from ..inline import Run, Runs, Style, plain_text
from ..tables import arrange_table, flatten
from .appearance import Appearance, Screen, appearance_of, is_block, is_box
from .regions import Layout, Region, is_correction

_PREFIXES = {"li": ITEM, "dd": ITEM, **{f"h{level}": heading(level) for level in range(1, 7)}}
_NOTE_LINK = re.compile(r"\[?(?:\d{1,3}|[a-z]|[*†‡↩↑^#¶§]+\ufe0e?)\]?")
# After a line break, these start an item or a labelled line. Other lines continue a sentence.
_NEW_LINE = re.compile(r"\s*(?:[-*•–]\s|\d{1,2}[.)]\s|[A-Z][\w’' ]{0,30}:(?:\s|\Z))")
_MAX_CELL_CHARS = 1000
# The standard caps a cell's span at this many columns.
_MAX_SPAN = 1000


class _Context(NamedTuple):
    appearance: Appearance
    region: Region = Region.PAGE
    prefix: str = ""
    is_in_link: bool = False
    is_in_row: bool = False
    """Whether the parent lays out its children side by side, as a flex box does."""


class _Entered(NamedTuple):
    context: _Context
    is_block: bool
    is_box: bool


class Walker:
    """Gathers the visible text of a page into blocks.

    layout: Finds menus, sidebars and the like. Without it, the whole page is the main text.
    """

    def __init__(self, screen: Screen, layout: Layout | None) -> None:
        self._screen, self._layout = screen, layout
        self._blocks: list[Block] = []
        self._runs: list[Run] = []
        self._context = _Context(screen.blank)
        self._has_text = self._has_unlinked_text = self._is_after_break = False

    def read(self, root: LexborNode) -> list[Block]:
        self._walk([root], self._context)
        self._end_paragraph()
        return self._blocks

    def _walk(self, nodes: list[LexborNode], context: _Context) -> None:
        # This is a loop, since tags that are never closed nest deeper than Python's stack.
        stack: list[tuple[Iterator[LexborNode], str, _Entered]]
        stack = [(iter(nodes), "", _Entered(context, False, False))]
        while stack:
            children, parent_tag, parent = stack[-1]
            if (node := next(children, None)) is None:
                stack.pop()
                self._leave(parent_tag, parent)
            elif node.is_text_node:
                self._add_text(node.text_content or "", parent.context)
            elif node.is_element_node and (entered := self._enter(node, parent.context)):
                tag = node.tag or ""
                self._separate(entered)
                if not self._read_whole(node, tag, entered.context):
                    stack.append((node.iter(include_text=True), tag, entered))

    def _enter(self, node: LexborNode, parent: _Context) -> _Entered | None:
        """Give the context of an element's children, or None if the element is not read."""
        tag, attributes = node.tag or "", node.attributes
        css = self._screen.cascade.properties(node, attributes.get("style"))
        if self._screen.is_removed(tag, attributes, css):
            return None
        appearance = appearance_of(node, tag, attributes, css, parent.appearance)
        region, starts_block = parent.region, is_block(tag, css)
        if self._layout and starts_block and tag not in ("body", "td", "th", "tr"):
            region = self._layout.region_of(node, tag, attributes, region, self._has_text)
        if region is Region.COMMENTS or (tag == "a" and self._is_note_link(node, appearance)):
            return None
        context = _Context(
            appearance,
            region,
            _PREFIXES.get(tag, parent.prefix),
            parent.is_in_link or (tag == "a" and "href" in attributes),
            css.get("display", "").endswith(("flex", "grid")),
        )
        return _Entered(context, starts_block, parent.is_in_row or is_box(tag, css))

    def _is_note_link(self, link: LexborNode, appearance: Appearance) -> bool:
        """Say whether a link is a footnote's mark, its way back, or a heading's anchor."""
        href, is_raised = link.attrs.get("href") or "", appearance.style is Style.RAISED
        if not (is_raised or "#" in href) or not _NOTE_LINK.fullmatch(link.text(strip=True)):
            return False
        if is_raised or link.css_first("sup") or not link.text(strip=True).isalnum():
            return True
        # In "see table 2" the link is a word of the sentence.
        return bool(self._runs) and self._runs[-1].text[-1] not in " \t\n\xa0("

    def _read_whole(self, node: LexborNode, tag: str, context: _Context) -> bool:
        """Read an element that is more than its children in order, and say if it was one."""
        if tag == "br":
            if self._is_after_break:
                self._end_paragraph()
            self._runs.append(Run("\n"))
            self._is_after_break = True
        elif tag == "pre" and context.region is not Region.FURNITURE:
            self._read_preformatted(node, context)
        elif tag == "table" and context.region is not Region.FURNITURE and _holds_data(node):
            self._blocks += arrange_table(*self._read_table(node, context))
        elif tag == "mfrac":
            for number, part in enumerate(node.iter()):
                self._runs.append(Run("/" if number else " "))
                self._walk([part], context)
        else:
            return False
        return True

    def _leave(self, tag: str, entered: _Entered) -> None:
        if tag == "dt" and plain_text(self._runs)[-1:].isalnum():
            self._runs.append(Run(self._runs.pop().text.rstrip() + ":"))
        self._separate(entered)

    def _separate(self, entered: _Entered) -> None:
        if entered.is_block:
            self._end_paragraph()
        elif entered.is_box and entered.context.appearance.style is Style.PLAIN:
            self._runs.append(Run(" "))

    def _add_text(self, text: str, context: _Context) -> None:
        if not text or text.isspace():
            self._runs += [Run(text)] * bool(text)
        elif context.appearance.is_seen:
            if self._is_after_break and _NEW_LINE.match(text):
                self._end_paragraph()
            self._runs.append(Run(text, context.appearance.style))
            self._context, self._is_after_break = context, False
            self._has_unlinked_text |= not context.is_in_link and any(map(str.isalnum, text))

    def _end_paragraph(self) -> None:
        if not self._runs:
            return
        runs, context, is_link = self._runs, self._context, not self._has_unlinked_text
        self._runs, self._has_unlinked_text, self._is_after_break = [], False, False
        if not (text := plain_text(runs)):
            return
        if context.region is Region.FURNITURE and not is_correction(text):
            return
        is_outside = self._layout and self._layout.is_marked and context.region is Region.PAGE
        if not (is_link and is_outside):
            self._blocks.append(Paragraph(runs, context.prefix))
            self._has_text |= not is_link and not context.prefix.startswith("#")

    def _read_inside(self, node: LexborNode, context: _Context) -> list[Block]:
        outer, self._blocks = self._blocks, []
        self._walk(list(node.iter(include_text=True)), context._replace(region=Region.ARTICLE))
        self._end_paragraph()
        inner, self._blocks = self._blocks, outer
        return inner

    def _read_preformatted(self, node: LexborNode, context: _Context) -> None:
        parts = [flatten([block]) for block in self._read_inside(node, context)]
        text = "\n".join(
            "".join("^" * (run.style is Style.RAISED) + run.text for run in runs)
            for runs in parts
        )
        self._blocks.append(Preformatted(text, is_code=bool(node.css_first("code, span"))))

    def _read_table(self, table: LexborNode, context: _Context) -> tuple[list[Row], Runs]:
        rows: list[Row] = []
        caption: Runs = ()
        n_cells = 0
        for part, part_context in self._children(table, context):
            if part.tag == "caption":
                caption = flatten(self._read_inside(part, part_context))
                continue
            for row in self._read_rows(part, part_context):
                check_length(n_cells := n_cells + len(row.cells))
                rows.append(row)
        return rows, caption

    def _read_rows(self, section: LexborNode, context: _Context) -> Iterator[Row]:
        from_above: dict[int, tuple[Runs, int]] = {}
        for number, (row, row_context) in enumerate(self._children(section, context)):
            cells = {i: cell for i, (cell, end) in from_above.items() if end > number}
            column, kinds = 0, []
            for node, cell_context in self._children(row, row_context):
                cell = flatten(self._read_inside(node, cell_context))
                kinds += [node.tag] * bool(cell)
                while column in cells:
                    column += 1
                end = number + _span(node, "rowspan")
                for _ in range(_span(node, "colspan")):
                    cells[column], from_above[column] = cell, (cell, end)
                    check_length(column := column + 1)
            is_header = section.tag == "thead" or set(kinds) == {"th"}
            # A row that has its own heading beside its values is no header.
            is_known = is_header or "th" in kinds
            in_order = [cells.get(i, ()) for i in range(max(cells, default=-1) + 1)]
            yield Row(in_order, is_header=is_header if is_known else None)

    def _children(
        self, node: LexborNode, context: _Context
    ) -> Iterator[tuple[LexborNode, _Context]]:
        for child in node.iter():
            if child.is_element_node and (entered := self._enter(child, context)):
                yield child, entered.context


def _holds_data(table: LexborNode) -> bool:
    """Tell a table of values from one that only lays out a page."""
    if table.attrs.get("role") in ("presentation", "none"):
        return False
    rows = [row for part in table.iter() for row in part.iter() if row.tag == "tr"]
    cells = [cell for row in rows for cell in row.iter() if cell.tag in ("td", "th")]
    if any(cell.tag == "th" for cell in cells):
        return True
    if len(cells) <= len(rows) or any(
        cell.css_first("table, h1, h2, h3, p + p") for cell in cells
    ):
        return False
    return all(len(cell.text(strip=True)) <= _MAX_CELL_CHARS for cell in cells)


def _span(cell: LexborNode, name: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.attrs.get(name) or "")
    span = int(digits[1]) if digits else 1
    if name == "rowspan":
        # A span of 0 reaches the end of the table.
        return span or 10**9
    return min(span or 1, _MAX_SPAN)
