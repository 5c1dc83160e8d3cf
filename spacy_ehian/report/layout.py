"""Find a text's paragraphs, headings, lists, tables and emphasis, as offsets for the page.

The page draws every text from these offsets, so marks land on the user's exact characters and
nothing in a text is ever read as HTML.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from ..schema.claims import PAGE_BREAK
from ..text.markup import Table, find_blocks
from ..text.sentences import Span

Block = dict[str, Any]
"""Its `kind`, `start` and `end`. An item has a `marker` and a `depth`, a heading a `depth`, and
a table `rows` of cells."""
Style = tuple[int, int, str]
"""A start, an end, and "strong", "em", "s", "code", "link", "hidden" or "wrapped"."""

_INLINE = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "link"])
_MAY_HAVE_STYLES = re.compile(r"\*\S|\b_|`|~~|\]\(")
# markdown-it is slow on some long paragraphs, so these are shown with their Markdown marks.
_MAX_STYLED_CHARS = 10_000
_LINE = re.compile(r"[^\r\n\f]+|\f")
_LINE_BREAKS = ("\n", "\r\n", "\r")
_MARKER = re.compile(
    r"(?P<indent>[ \t]*+)(?:(?P<heading>#{1,6})[ \t]++|(?P<quote>>++)[ \t]++"
    r"|(?P<item>[-*+•]|\d{1,2}[.)])[ \t]++)(?=\S)"
)
_MAX_INDENT = 6
# A long line that stops in mid-sentence was broken by a text editor or a PDF's margin, unless
# the next line opens with a label, as a speaker's turn does.
_WRAP = re.compile(r"(?=[\r\n])(?<=[^\r\n]{45}[\w,;])\r?\n(?=\w)(?![\w .]{1,30}:)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINK_TARGET = re.compile(r"\]\((?:[^()]|\([^()]*\))*+\)")


def lay_out(text: str) -> dict[str, Any]:
    """Give the text with its `blocks` and its `styles`, each in order."""
    blocks = list(_blocks(text))
    styles = [style for block in blocks for style in _styles(text, block)]
    return {"text": text, "blocks": blocks, "styles": sorted(styles)}


def _blocks(text: str) -> Iterator[Block]:
    position = 0
    for block in find_blocks(text):
        yield from _prose(text, position, block.span.start)
        if isinstance(block, Table):
            lines = [line.span() for line in _LINE.finditer(text, *block.span)]
            # The second line is the rule under the header.
            rows = [_cells(text, *line) for line in [lines[0], *lines[2:]]]
            yield {"kind": "table", **block.span._asdict(), "rows": rows}
        else:
            yield {"kind": "code", **block.body._asdict()}
        position = block.span.end
    yield from _prose(text, position, len(text))


def _prose(text: str, start: int, end: int) -> list[Block]:
    blocks: list[Block] = []
    for line in _LINE.finditer(text, start, end):
        if line[0] == PAGE_BREAK:
            blocks.append({"kind": "page", "start": line.start(), "end": line.end()})
        elif marker := _MARKER.match(text, *line.span()):
            blocks.append({**_describe(marker), "start": marker.end(), "end": line.end()})
        elif line[0].isspace():
            continue
        elif blocks and _continues(text, blocks[-1], line.start()):
            blocks[-1]["end"] = line.end()
        else:
            blocks.append({"kind": "paragraph", "start": line.start(), "end": line.end()})
    return blocks


def _describe(marker: re.Match[str]) -> Block:
    if marker["heading"]:
        return {"kind": "heading", "depth": len(marker["heading"])}
    if marker["quote"]:
        return {"kind": "quote"}
    depth = min(len(marker["indent"].expandtabs(4)) // 2, _MAX_INDENT)
    return {"kind": "item", "marker": marker["item"], "depth": depth}


def _continues(text: str, block: Block, line_start: int) -> bool:
    has_ended = block["kind"] in ("heading", "page")
    return not has_ended and text[block["end"] : line_start] in _LINE_BREAKS


def _cells(text: str, start: int, end: int) -> list[Span]:
    borders = [
        start - 1,
        *(bar.start() for bar in _CELL_BORDER.finditer(text, start, end)),
        end,
    ]
    cells = []
    for left, right in pairwise(borders):
        first = right - len(text[left + 1 : right].lstrip())
        cells.append(Span(first, first + len(text[first:right].rstrip())))
    # The bars at a line's two ends are optional.
    has_first_bar, has_last_bar = (cell.start == cell.end for cell in (cells[0], cells[-1]))
    return cells[has_first_bar : len(cells) - has_last_bar]


def _styles(text: str, block: Block) -> Iterator[Style]:
    if block["kind"] == "table":
        for start, end in (cell for row in block["rows"] for cell in row):
            yield from _inline_styles(text, start, end)
    elif block["kind"] != "code":
        start, end = block["start"], block["end"]
        yield from _inline_styles(text, start, end)
        yield from ((*wrap.span(), "wrapped") for wrap in _WRAP.finditer(text, start, end))


def _inline_styles(text: str, start: int, end: int) -> list[Style]:
    """Follow markdown-it's tokens through the text. If they lose their place, give nothing."""
    if end - start > _MAX_STYLED_CHARS or not _MAY_HAVE_STYLES.search(text, start, end):
        return []
    # markdown-it would change these characters, and its tokens would then not match the text.
    source = re.sub("[\r\n\0]", " ", text[start:end])
    styles: list[Style] = []
    opened: list[int] = []
    position = 0
    for token in _INLINE.parseInline(source)[0].children or ():
        written = token.content or token.markup
        if token.type == "code_inline":
            inside = position + len(token.markup)
            close = source.find(token.markup, inside + len(token.content))
            written = source[position : close + len(token.markup)]
            styles.append((position, inside, "hidden"))
            styles += [(inside, close, "code"), (close, close + len(token.markup), "hidden")]
        elif token.type == "link_open":
            written = "["
        elif token.type == "link_close":
            written = target[0] if (target := _LINK_TARGET.match(source, position)) else "]("
        after = position + len(written)
        # In 2*3*4 the stars are not emphasis, and without them it is another number.
        joins_digits = (
            source[position - 1 : position].isdigit() and source[after:][:1].isdigit()
        )
        if not source.startswith(written, position) or (token.nesting and joins_digits):
            return []
        if token.nesting:
            styles.append((position, after, "hidden"))
        if token.nesting > 0:
            opened.append(after)
        elif token.nesting < 0:
            styles.append((opened.pop(), position, "link" if token.tag == "a" else token.tag))
        position = after
    return [(start + left, start + right, kind) for left, right, kind in styles]
