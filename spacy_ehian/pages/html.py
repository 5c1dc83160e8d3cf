"""The main text of a saved web page, with its title and its own address."""

import re
import warnings
from pathlib import Path
from typing import Any

MAX_ELEMENTS = 100_000
_SAVED_FROM = re.compile(rb"<!--\s*saved from url=\(\d+\)(https?://\S+)", re.I)
_UNSEEN = (
    "//body//*[self::nav or self::noscript or self::del or self::s or self::strike]"
    " | //p[@hidden] | //span[@hidden]"
    ' | //p[contains(translate(@style, " ", ""), "display:none")]'
)
_CORRECTIONS = '//*[self::aside or self::p or self::div][contains(@class, "correction")]'
_INLINE = "a abbr b cite code em font i ins mark q small span strong sub sup time u".split()
_MAX_CORRECTION_CHARS = 2000


def read_html(path: Path, encoding: str) -> dict[str, Any]:
    # Its import warns of a proxy library that only fetching would need.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    content = path.read_bytes()
    tree = trafilatura.load_html(content)
    if tree is None:
        # It takes a lone paragraph for no page at all.
        tree = trafilatura.load_html(b"<html><body>" + content)
    if tree is None:
        return {"text": ""}
    about = {
        "title": _words(tree.xpath("string(//head/title)")),
        "source": _address(tree, content),
    }
    if tree.xpath('//meta[@name="generator"][@content="spacy-ehian"]'):
        raise ValueError("It is a report of earlier verdicts, which would confirm themselves.")
    if tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise ValueError(f"It is past the limit of {MAX_ELEMENTS:,} elements. Save it as text.")
    _tidy(tree)
    corrections = [_words(own.text_content()) for own in tree.xpath(_CORRECTIONS)]
    # A reader's comment must not speak with the credibility of the site.
    blocks = (trafilatura.extract(tree, include_comments=False) or "").splitlines()
    # It takes a correction beside the article for a sidebar.
    found = " ".join(blocks)
    blocks += [c for c in corrections if len(c) < _MAX_CORRECTION_CHARS and c not in found]
    return {"text": "\n\n".join(blocks), **about}


def _address(tree: Any, content: bytes) -> str | None:
    saved_from = _SAVED_FROM.search(content[:2000])
    addresses = [
        *tree.xpath('//link[translate(@rel, "CANOIL", "canoil")="canonical"]/@href'),
        *tree.xpath('//meta[@property="og:url"]/@content'),
        saved_from[1].decode(errors="replace") if saved_from else "",
    ]
    return next((a.strip() for a in addresses if re.match(r"\s*(?:https?:)?//", a, re.I)), None)


def _tidy(tree: Any) -> None:
    """On a short page, trafilatura keeps struck-out words, and cuts sentences at each tag."""
    from lxml.etree import strip_elements, strip_tags

    for element in tree.xpath(_UNSEEN):
        element.tag = "dropped"
    strip_elements(tree, "dropped", with_tail=False)
    for power in tree.iter("sup"):
        before = power.getprevious()
        text = (power.getparent().text if before is None else before.tail) or ""
        if text[-1:].isdigit() and re.fullmatch(r"[-−]?\d+", power.text or ""):
            power.text = f"^{power.text}"
    for element in list(tree.iter(*_INLINE)):
        # It tells a menu by its links, so only those within a sentence are dropped.
        parent = element.getparent()
        if (element.tail or "").strip() or (parent.text or "").strip() or parent.tag == "p":
            element.tag = "dropped"
    strip_tags(tree, "dropped")


def _words(text: str) -> str:
    return " ".join(text.split())
