"""Parse HTML as a browser does, within limits that keep the time and the memory small."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser

MAX_TAGS = 300_000
MAX_DEPTH = 10_000
MAX_ATTRIBUTES = 5_000

_EMBEDDED_FILE = re.compile(r";base64,[A-Za-z0-9+/=]{200,}+")
# XHTML allows this. In HTML the rest of the page would become the element's hidden content.
_SELF_CLOSED = re.compile(r"<(iframe|script|style|textarea|title)((?:\s[^<>]*)?)/>", re.I)
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+)([^<>]*+)", re.I)
_CROWDED_TAG = re.compile(
    rf"""<[a-z][^\s<>]*+(?:\s++[^\s<>="']++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+)"""
    rf"{{{MAX_ATTRIBUTES}}}",
    re.I,
)
_NOT_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)", re.I | re.S)
# These have no content, or end where the next one starts.
_NEVER_NESTED = frozenset(
    "a area base br col dd dt embed hr img input li link meta option p param source td th tr "
    "track wbr".split()
)
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())


def without_embedded_files(text: str) -> str:
    """Cut out inline images and fonts, which are most of some pages' bytes."""
    return _EMBEDDED_FILE.sub(";base64,", text)


def parse_html(text: str) -> LexborHTMLParser:
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", without_embedded_files(text))
    _check_tags(text)
    return LexborHTMLParser(text, scripting=True)


def _check_tags(text: str) -> None:
    """Refuse the shapes on which the standard's algorithm takes quadratic time or memory."""
    text = _NOT_MARKUP.sub("", text)
    still_open: dict[str, list[str]] = defaultdict(list)
    n_tags = depth = 0
    for tag in _TAG.finditer(text):
        is_end, name = tag[1], tag[2].lower()
        if is_end and still_open.get(name):
            still_open[name].pop()
            depth -= 1
        elif not (is_end or name in _NEVER_NESTED or tag[3].endswith("/")):
            still_open[name].append(tag[3])
            depth += 1
        if (n_tags := n_tags + (not is_end)) > MAX_TAGS:
            raise _past(f"{MAX_TAGS:,} tags")
        if depth > MAX_DEPTH:
            raise _past(f"{MAX_DEPTH:,} levels of nesting")
    # Each kind of formatting tag that is left open is copied into every later paragraph.
    if sum(len(set(still_open[name])) for name in _FORMATTING) * n_tags > 10 * MAX_TAGS:
        raise _past(f"{MAX_TAGS:,} tags, with the copies of those that are never closed")
    if _CROWDED_TAG.search(text):
        raise _past(f"{MAX_ATTRIBUTES:,} attributes in a tag")


def _past(limit: str) -> ValueError:
    return ValueError(f"It is past the limit of {limit}. Save it as text.")
