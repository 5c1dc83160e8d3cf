"""Read a Markdown file as it is rendered, with the title and addresses in its front matter."""

import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .blocks import Page, check_length
from .html.parsing import parse_html, without_embedded_files
from .html.reading import stated_source, visible_text
from .text_files import read_page_text

MAX_MARKS = 300_000
MAX_BRACKETS = 50_000
MAX_LIST_DEPTH = 50

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:\w[\w-]*:.*\n)(?:.*\n){0,100}?)---[ \t]*\n")
_HTML_TAGS = (
    "a abbr article b blockquote br caption center cite code col colgroup dd del details div "
    "dl dt em figcaption figure font h[1-6] hr i img ins kbd li mark ol p picture pre q s samp "
    "section small source span strike strong sub summary sup table tbody td tfoot th thead tr "
    "tt u ul var"
)
# In "List<String>" the writer means text, and an unclosed <title> would hide the rest.
_OTHER_TAG = re.compile(rf"<(?!/?(?:{_HTML_TAGS.replace(' ', '|')})[\s/>]|!--)", re.I)
_CLOSED_SCRIPT = re.compile(r"\s*<(script|style)\b.*</\1>\s*", re.I | re.S)
# Each level of a list is two levels of tokens. What is nested deeper is dropped by the parser.
_MAX_LEVEL = 2 * MAX_LIST_DEPTH + 1
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL + 2}).enable("table")
_BLOCKS.disable("inline")
# The time for brackets grows with the nesting that is allowed, so theirs stays low.
_INLINE = MarkdownIt("commonmark", {"maxNesting": 6}).enable("strikethrough")


def read_markdown(path: Path, encoding: str) -> Page:
    text = without_embedded_files(re.sub(r"\r\n?", "\n", read_page_text(path, encoding)))
    text = text.replace("\0", "")
    _check_size(text)
    stated = {}
    if front := _FRONT_MATTER.match(text):
        stated = dict(re.findall(r"""^(\w+): *["']?(.*?)["']?[ \t]*$""", front[1], re.M))
        text = text[front.end() :]
    sources = [stated[key] for key in ("canonical_url", "url", "source") if key in stated]
    return {
        "text": visible_text(parse_html(_render(text)), None, None),
        "title": stated.get("title"),
        **(stated_source(sources) or {"source": next(iter(sources), None)}),
    }


def _check_size(text: str) -> None:
    check_length(len(text))
    for marks, limit in (("[", MAX_BRACKETS), ("*_~`<|!&\\\n", MAX_MARKS)):
        if sum(map(text.count, marks)) > limit:
            kind = "brackets" if marks == "[" else "marks and lines"
            raise ValueError(f"It is past the limit of {limit:,} {kind}. Save it as .txt.")


def _render(text: str) -> str:
    references: dict[str, object] = {}
    blocks = _BLOCKS.parse(text, references)
    for block in blocks:
        if block.level > _MAX_LEVEL:
            raise ValueError(
                f"It is past the limit of {MAX_LIST_DEPTH} levels of nesting. Save it as .txt."
            )
        if block.type == "inline":
            block.children = _INLINE.parseInline(block.content, references)[0].children or []
            _keep_literal_marks(block.children)
        elif block.type == "html_block" and not _CLOSED_SCRIPT.fullmatch(block.content):
            block.content = _OTHER_TAG.sub("&lt;", block.content)
    return _INLINE.renderer.render(blocks, _INLINE.options, references)


def _keep_literal_marks(tokens: Sequence[Token]) -> None:
    """Turn back into text what the writer did not mean as a mark."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type == "html_inline":
            token.content = _OTHER_TAG.sub("&lt;", token.content)
        elif token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            pair = opened.pop(), index
            # In 2*3*4 the stars are not emphasis, and without them it is another number.
            if any(_is_between_digits(tokens, position) for position in pair):
                for mark in (tokens[position] for position in pair):
                    mark.type, mark.content = "text", mark.markup


def _is_between_digits(tokens: Sequence[Token], index: int) -> bool:
    before = "".join(token.content for token in tokens[max(index - 2, 0) : index])
    after = "".join(token.content for token in tokens[index + 1 : index + 3])
    return before[-1:].isdigit() and after[:1].isdigit()
