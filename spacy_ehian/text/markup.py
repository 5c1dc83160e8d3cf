"""Find Markdown's tables and code, and remove the marks that are not words."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt

from .citations import BRACKETED
from .excerpts import Excerpt
from .sentences import Span

# Lists and quotations are left out: markdown-it drops what is nested too deeply in them.
_BLOCKS = MarkdownIt("zero").enable(["table", "fence"]).disable("inline")
_INLINE = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "link"])
_MAY_HAVE_BLOCKS = re.compile(r"```|~~~|\| ?:?-+:? ?\||-:? ?\| ?:?-")
_MAY_HAVE_MARKS = re.compile(r"\*\S|\b_|`|~~|\]\(")
# markdown-it is slow on some long paragraphs, and no writer's paragraph is this long.
_MAX_MARKED_CHARS = 10_000
_LINE_BREAK = re.compile(r"\r\n?|\n")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Table(NamedTuple):
    span: Span
    rows: list[list[Excerpt]]
    """The cells of the header, then those of each row."""


class Code(NamedTuple):
    span: Span
    body: Span


def find_blocks(text: str) -> Iterator[Table | Code]:
    if not _MAY_HAVE_BLOCKS.search(text):
        return
    starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text)), len(text)]
    for token in _BLOCKS.parse(text):
        if token.type not in ("table_open", "fence") or token.map is None:
            continue
        first, last = token.map
        span = Span(starts[first], starts[last])
        if token.type == "table_open":
            # Markdown takes prose straight after a table for a row, but its writer does not.
            lines = (Span(*starts[n : n + 2]) for n in [first, *range(first + 2, last)])
            rows = list(takewhile(lambda line: "|" in text[slice(*line)], lines))
            yield Table(Span(span.start, rows[-1].end), [_cells(text, *row) for row in rows])
        else:
            closing = text[starts[last - 1] : span.end].strip()
            is_closed = last - 1 > first and set(closing) == set(token.markup)
            yield Code(span, Span(starts[first + 1], starts[last - is_closed]))


def remove_marks(source: Excerpt) -> Excerpt:
    """Remove emphasis, link targets, citation marks and struck text from a paragraph."""
    text = source.text
    if len(text) > _MAX_MARKED_CHARS or not _MAY_HAVE_MARKS.search(text):
        return _remove_citations(source)
    # markdown-it would change these, and its pieces could then not be found in the text.
    text = re.sub("[\r\n\0]", " ", text)
    pieces: list[Excerpt] = []
    position, is_struck = 0, False
    for token in _INLINE.parseInline(text)[0].children or ():
        if token.type in ("s_open", "s_close"):
            is_struck = token.type == "s_open"
        elif token.type == "link_close":
            position = text.find(")", position) + 1
        elif token.content:
            if (start := text.find(token.content, position)) < 0:
                return _remove_citations(source)
            end = start + len(token.content)
            # In 2*3*4 the stars are not emphasis, and without them it is another number.
            joins_digits = position and text[position - 1].isdigit() and text[start].isdigit()
            if not is_struck:
                start = position if joins_digits and "~" not in text[position:start] else start
                piece = source.cut(start, end)
                pieces.append(
                    piece if token.type == "code_inline" else _remove_citations(piece)
                )
            position = end
    return Excerpt.join(*pieces)


def _remove_citations(source: Excerpt) -> Excerpt:
    return source.sub(BRACKETED, lambda mark: "")


def _cells(text: str, start: int, end: int) -> list[Excerpt]:
    borders = [start - 1, *(m.start() for m in _CELL_BORDER.finditer(text, start, end)), end]
    cells = [_stripped(text, left + 1, right) for left, right in pairwise(borders)]
    # The bars at a line's two ends are optional.
    return list(map(remove_marks, cells[not cells[0].text : len(cells) - (not cells[-1].text)]))


def _stripped(text: str, start: int, end: int) -> Excerpt:
    start = end - len(text[start:end].lstrip())
    return Excerpt.of(text, start, start + len(text[start:end].rstrip()))
