"""Work out the CSS properties that decide whether, and where, an element's text is seen."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from .parsing import without_embedded_files

MAX_CSS_CHARS = 5_000_000
MAX_COMPARISONS = 300_000_000

Properties = dict[str, str]

_PROPERTIES = frozenset(
    "animation animation-name background background-color background-image clip clip-path "
    "color display font-size height left max-height opacity overflow position text-decoration "
    "text-decoration-line text-indent top transition vertical-align visibility width".split()
)
# These are the usual names for hidden text, in case a page's stylesheet was not saved.
_USUAL_RULES = """
.hidden:not([class*=":"]), .d-none:not([class*="-block"], [class*="-flex"], [class*="-inline"]),
.sr-only, .visually-hidden, .screen-reader-text { display: none }
.line-through, .text-decoration-line-through { text-decoration: line-through }
"""
_SCREEN_PIXELS = 1280
_WIDTH = re.compile(r"(min-width:|width>=?|max-width:|width<=?)([\d.]+)(px|r?em)")
_NAME = re.compile(r"[\w-]+")


class Cascade:
    """The CSS properties that a page's stylesheets and inline styles give each element.

    folder: Where the page was saved, with any stylesheets beside it.
    """

    def __init__(self, tree: LexborHTMLParser, folder: Path | None) -> None:
        sheets = list(_find_sheets(tree, folder))
        self.is_complete = None not in sheets
        texts = [_USUAL_RULES] * (not self.is_complete) + [text for text in sheets if text]
        _check_size(sum(map(len, texts)))
        self._declared: dict[int, dict[str, tuple[Any, str]]] = defaultdict(dict)
        self._inline: dict[str, list[tuple[str, str, bool]]] = {}
        rules = (tinycss2.parse_stylesheet(text, True, True) for text in texts)
        self._apply(tree, [rule for sheet in rules for rule in _style_rules(sheet)])

    def properties(self, node: LexborNode, style: str | None) -> Properties:
        """Give what is declared for an element itself. Nothing here is inherited."""
        declared = self._declared.get(node.mem_id, {})
        values = {name: value for name, (_, value) in declared.items()}
        if style and style not in self._inline:
            _check_size(len(style))
            self._inline[style] = list(_declarations(style))
        for name, value, is_important in self._inline[style] if style else ():
            if is_important or name not in declared or not declared[name][0][0]:
                values[name] = value
        return values

    def _apply(self, tree: LexborHTMLParser, rules: list[Any]) -> None:
        nodes = tree.css("*") if rules else []
        classes = {name for node in nodes for name in (node.attrs.get("class") or "").split()}
        n_comparisons = 0
        for rule in rules:
            # Most of a site's rules are for classes that this page does not have.
            selectors = [s for s in _selectors(rule.prelude) if _classes(s) <= classes]
            declarations = list(_declarations(rule.content)) if selectors else []
            for selector in selectors if declarations else ():
                matches, weight = _select(tree, selector), _specificity(selector)
                # Noting a match in Python costs about as much as 20 comparisons.
                n_comparisons += len(nodes) + 20 * len(matches) * len(declarations)
                if n_comparisons > MAX_COMPARISONS:
                    raise ValueError("It has too many styles for its size. Save it as text.")
                for declared in (self._declared[node.mem_id] for node in matches):
                    for name, value, is_important in declarations:
                        if name not in declared or declared[name][0] <= (is_important, weight):
                            declared[name] = (is_important, weight), value


def _check_size(n_chars: int) -> None:
    if n_chars > MAX_CSS_CHARS:
        raise ValueError(
            f"Its styles are past the limit of {MAX_CSS_CHARS:,} characters. Save it as text."
        )


def _find_sheets(tree: LexborHTMLParser, folder: Path | None) -> Iterator[str | None]:
    """Yield each stylesheet's text, or None for one that was not saved with the page."""
    n_chars = 0
    for node in tree.css('style, link[rel="stylesheet" i]'):
        if _is_for_screen(node.attrs.get("media") or "") and "disabled" not in node.attrs:
            is_link = node.tag == "link"
            text = _read_sheet(node.attrs.get("href") or "", folder) if is_link else node.text()
            _check_size(n_chars := n_chars + len(text or ""))
            yield text


def _read_sheet(href: str, folder: Path | None) -> str | None:
    if folder is None:
        return None
    try:
        path = (folder / unquote(href.partition("?")[0])).resolve()
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            return None
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return without_embedded_files(file.read(10 * MAX_CSS_CHARS))
    except OSError, ValueError:
        return None


def _style_rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            condition = tinycss2.serialize(rule.prelude).strip()
            applies = {
                "layer": True,
                "media": _is_for_screen(condition),
                "supports": not condition.startswith("not"),
            }
            if applies.get(rule.lower_at_keyword):
                yield from _style_rules(tinycss2.parse_rule_list(rule.content, True, True))


def _is_for_screen(queries: str) -> bool:
    """Evaluate a media query for a desktop screen, as far as it asks about type and width."""

    def holds(query: str) -> bool:
        for comparison, number, unit in _WIDTH.findall(query):
            is_wider = float(number) * (1 if unit == "px" else 16) <= _SCREEN_PIXELS
            if is_wider != (comparison.startswith("min") or ">" in comparison):
                return False
        return set(_NAME.findall(_WIDTH.sub("", query))) <= {"only", "screen", "all", "and"}

    for query in queries.lower().split(","):
        query = re.sub(r"\s*([:<>=])\s*", r"\1", " ".join(query.split()))
        if holds(query.removeprefix("not ")) != query.startswith("not "):
            return True
    return False


def _selectors(tokens: list[Any]) -> Iterator[list[Any]]:
    commas = [index for index, token in enumerate(tokens) if token == ","]
    for start, end in zip([-1, *commas], [*commas, len(tokens)], strict=True):
        yield tokens[start + 1 : end]


def _classes(selector: list[Any]) -> set[str]:
    pairs = zip(selector, selector[1:], strict=False)
    return {name.value for dot, name in pairs if dot == "." and name.type == "ident"}


def _select(tree: LexborHTMLParser, selector: list[Any]) -> list[LexborNode]:
    try:
        return tree.css(tinycss2.serialize(selector))
    # The selector is for something that is no element, such as "::before".
    except SelectolaxError:
        return []


def _specificity(selector: list[Any]) -> tuple[int, int, int]:
    n_marks = sum(token in (".", ":") for token in selector)
    kinds = Counter(token.type for token in selector)
    n_names = kinds["ident"] + kinds["function"]
    return kinds["hash"], n_marks + kinds["[] block"], n_names - n_marks


def _declarations(content: str | list[Any]) -> Iterator[tuple[str, str, bool]]:
    for item in tinycss2.parse_blocks_contents(content, True, True):
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            name = item.lower_name.removesuffix("-line")
            yield name, tinycss2.serialize(item.value).strip().lower(), item.important
