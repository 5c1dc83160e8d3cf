"""Tell a page's main text from its menus, sidebars, advertisements and comments.

Text is kept unless the page marks it as one of those, so that no guess loses a paragraph.
"""

import re
from collections import Counter
from enum import IntEnum

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .appearance import Attributes


class Region(IntEnum):
    PAGE = 0
    """Outside the element that is marked as the main text, if there is one."""
    MAIN = 1
    ARTICLE = 2
    FURNITURE = 3
    """Only a correction is read here."""
    COMMENTS = 4
    """Nothing is read here, since a visitor must not speak with the site's credibility."""


_CORRECTION_TEXT = re.compile(
    r"\W*(?:corrections?|corrected|clarification|updated?|editor['’]s note)\b[^:.]{0,40}:", re.I
)
_MAX_MEASURED_CHARS = 30_000_000
_MARGIN_ROLES = ("complementary", "contentinfo")
_MAIN = 'main, [role="main"]'
_ARTICLE = 'article, [itemprop="articleBody"]'


def _names(words: str) -> re.Pattern[str]:
    """Match a class or an id that starts or ends with one of these words."""
    return re.compile(rf"(?<!\S)(?:{words})(?:-|(?!\S))|-(?:{words})(?!\S)")


_CORRECTION = re.compile(r"correction|clarification|footnote|endnote")
_COMMENTS = re.compile(r"(?<!\S)(?:comments?|commentlist|disqus)(?:-|(?!\S))|-comments(?!\S)")
_INSERTS = _names("ads?|advert|advertisement|consent|cookies?|newsletter|recommended|related")
_MENUS = _names("breadcrumbs?|menu|nav|navbar|navigation|share|social|tags|toc")
_MARGINS = _names("sidebar|(?<!\\S)(?:site-|page-|global-)?footer")
# A class such as "has-sidebar" or "comments-open" describes the page, not this element.
_STATE = re.compile(
    r"(?<!\S)(?:(?:has|with|no|is|tag|category)-\S+|\S+-(?:open|closed|enabled))"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]+")


def is_correction(text: str) -> bool:
    return bool(_CORRECTION_TEXT.match(text))


class Layout:
    def __init__(self, tree: LexborHTMLParser) -> None:
        articles, mains = tree.css(_ARTICLE)[:100], tree.css(_MAIN)[:1]
        self.is_marked = bool(articles or mains)
        self._has_article, self._n_measured = bool(articles), 0
        self._around_title = _ancestors([*mains, *tree.css("h1")[:1]])
        scope = max(articles or mains or tree.css("body"), key=_size, default=None)
        self._around_text = _ancestors(_fullest(scope) if scope else [])

    def region_of(
        self, node: LexborNode, tag: str, attributes: Attributes, parent: Region, has_text: bool
    ) -> Region:
        """Decide which region a block element belongs to.

        has_text: Whether any of the main text has come before this block.
        """
        names, role = _class_names(tag, attributes), attributes.get("role")
        holds_title = node.mem_id in self._around_title
        holds_text = holds_title or node.mem_id in self._around_text
        is_comments = _COMMENTS.search(names) or attributes.get("itemprop") == "comment"
        if is_comments and not holds_title and (has_text or not holds_text):
            return Region.COMMENTS
        if _CORRECTION.search(names):
            return Region.ARTICLE
        if tag == "main" or role == "main":
            return Region.MAIN if parent is not Region.ARTICLE else parent
        if parent is Region.FURNITURE:
            return parent
        is_in_text = parent is Region.ARTICLE or (
            parent is Region.MAIN and not self._has_article
        )
        if tag == "nav" or role in ("navigation", "search", "menu"):
            return Region.FURNITURE
        if not is_in_text and (tag in ("aside", "footer") or role in _MARGIN_ROLES):
            return Region.FURNITURE
        if not holds_text and (
            (tag == "header" and parent is Region.PAGE)
            or _INSERTS.search(names)
            or (_MARGINS.search(names) and not is_in_text)
            or (_MENUS.search(names) and self._is_mostly_links(node))
        ):
            return Region.FURNITURE
        is_article = tag == "article" or attributes.get("itemprop") == "articleBody"
        return Region.ARTICLE if is_article else parent

    def _is_mostly_links(self, node: LexborNode) -> bool:
        # Thousands of nested menus would take quadratic time. Past the limit, text is kept.
        if self._n_measured > _MAX_MEASURED_CHARS:
            return False
        self._n_measured += len(node.html or "")
        return 2 * sum(map(_size, node.css("a"))) > _size(node)


def _class_names(tag: str, attributes: Attributes) -> str:
    names, name = attributes.get("class") or "", attributes.get("id") or ""
    # A manual's section has its heading's words as its id, such as "related-work".
    if (tag, name) == ("section", "comments") or not re.fullmatch(r"section|h\d|d[td]", tag):
        names = f"{names} {name}"
    return _STATE.sub("", _WORD_BREAK.sub("-", names[:1000]).lower()) if names.strip() else ""


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _fullest(scope: LexborNode) -> list[LexborNode]:
    """Find the element whose paragraphs hold the most text."""
    sizes, parents = Counter[int](), {}
    for paragraph in scope.css("p"):
        parent = paragraph.parent or scope
        parents[parent.mem_id] = parent
        sizes[parent.mem_id] += _size(paragraph)
    return [parents[key] for key, _ in sizes.most_common(1)] or [scope]


def _ancestors(nodes: list[LexborNode]) -> set[int]:
    ids = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None:
            ids.add(node.mem_id)
            node = node.parent
    return ids
