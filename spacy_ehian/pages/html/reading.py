"""Read a saved web page's main text, with its title and the addresses that it states."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from ..blocks import Page, write_text
from ..guards import refuse_verdicts
from .appearance import Screen
from .parsing import parse_html
from .regions import Layout
from .stylesheets import Cascade
from .walking import Walker

# A browser writes the first of these comments, and the SingleFile extension the second.
_SAVED_FROM = re.compile(
    r"<!--\s*+(?:saved from url=\(\d+\)|Page saved with SingleFile\s++url: )(\S+?)(?:\s|-->)",
    re.I,
)
_WEB_ADDRESS = re.compile(r"(?:https?:)?//", re.I)
_MAX_ADDRESSES = 20


def read_html(path: Path, encoding: str) -> Page:
    """Read a page. Its encoding is found as a browser finds it, so `encoding` is unused."""
    content = path.read_bytes()
    encoding, html = html_to_unicode(None, content)
    tree = parse_html(html)
    if tree.css_first('meta[name="generator"][content="spacy-ehian"]'):
        refuse_verdicts()
    text = visible_text(tree, path.parent, Layout(tree))
    if "\0" in html[:100] or ("\ufffd" in text and "\ufffd".encode() not in content):
        raise ValueError(f"It is not {encoding.upper()} text. Save it as UTF-8.")
    title = tree.css_first("title:not(svg title)")
    addresses = [
        *_SAVED_FROM.findall(html),
        *(link.attrs.get("href") for link in tree.css('link[rel~="canonical" i]')),
        *(meta.attrs.get("content") for meta in tree.css('meta[property="og:url"]')),
    ]
    return {
        "text": text,
        "title": " ".join(title.text().split()) if title else None,
        **stated_source(addresses),
    }


def visible_text(tree: LexborHTMLParser, folder: Path | None, layout: Layout | None) -> str:
    screen = Screen(tree, Cascade(tree, folder))
    return write_text(Walker(screen, layout).read(tree.root)) if tree.root else ""


def stated_source(stated: list[str | None]) -> Page:
    """Give the first address as the `source`, and all as `addresses` if there are several."""
    stripped = (address.strip() for address in stated if address)
    addresses = list(dict.fromkeys(filter(_WEB_ADDRESS.match, stripped)))
    if len(addresses) > _MAX_ADDRESSES:
        raise ValueError(f"It states more than {_MAX_ADDRESSES} addresses. Save it as text.")
    others = {"addresses": addresses} if len(addresses) > 1 else {}
    return {"source": addresses[0], **others} if addresses else {}
