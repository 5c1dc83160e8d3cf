"""The text of a Markdown file, with the title and the address in its front matter."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:\w[\w-]*:.*\n)(?:.*\n){0,100}?)---[ \t]*\n")
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.S)
_ENDS = {
    **dict.fromkeys(("paragraph_close", "heading_close", "tr_close"), "\n\n"),
    **dict.fromkeys(("td_close", "th_close"), " | "),
}


def parse_markdown(text: str) -> dict[str, Any]:
    text, stated = re.sub(r"\r\n?", "\n", text), {}
    if front := _FRONT_MATTER.match(text):
        stated = dict(re.findall(r"""^(\w+): *["']?(.*?)["']?$""", front[1], re.M))
        text = text[front.end() :]
    url = next((stated[k] for k in ("canonical_url", "url", "source") if k in stated), None)
    return {"text": "".join(_pieces(text)).strip(), "title": stated.get("title"), "source": url}


def _pieces(text: str) -> Iterator[str]:
    for block in MarkdownIt().enable(["table", "strikethrough"]).parse(text):
        is_struck = False
        for token in block.children or ():
            is_struck = {"s_open": True, "s_close": False}.get(token.type, is_struck)
            if token.type in ("text", "code_inline") and not is_struck:
                yield token.content
            elif token.type.endswith("break"):
                yield " "
        if block.type in ("fence", "code_block"):
            yield f"{block.content}\n"
        elif block.type == "html_block":
            yield _TAG.sub("", block.content) + "\n"
        yield _ENDS.get(block.type, "")
