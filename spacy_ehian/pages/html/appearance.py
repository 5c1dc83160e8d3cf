"""Decide how an element appears: hidden, struck out, raised, or as a block of its own."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color3 import parse_color

from ..inline import Style
from .stylesheets import Cascade, Properties

Attributes = Mapping[str, str | None]

_NEVER_SHOWN = frozenset(
    "annotation annotation-xml audio canvas datalist desc head iframe metadata noembed "
    "noframes noscript object rp rt script select style template textarea title video".split()
)
_STRUCK = frozenset({"del", "s", "strike"})
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav "
    "ol p pre section summary table td th tr ul".split()
)
_BOXES = frozenset({"button", "img", "input", "label", "text"})
_STYLES = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Style.CODE),
    **dict.fromkeys(("sup", "super"), Style.RAISED),
    "sub": Style.LOWERED,
}
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_WHITE = parse_color("white")


class Appearance(NamedTuple):
    style: Style = Style.PLAIN
    is_invisible: bool = False
    is_tiny: bool = False
    is_struck: bool = False
    colour: Any = None
    background: Any = None
    """None where it is a picture, or is not known."""

    @property
    def is_seen(self) -> bool:
        is_camouflaged = self.colour is not None and self.colour == self.background
        return not (self.is_invisible or self.is_tiny or self.is_struck or is_camouflaged)


class Screen:
    """What a browser shows of one page."""

    def __init__(self, tree: LexborHTMLParser, cascade: Cascade) -> None:
        self.cascade = cascade
        self.blank = Appearance(background=_WHITE if cascade.is_complete else None)
        controls = (node.attrs.get("aria-controls") for node in tree.css("[aria-controls]"))
        self._opened_by_click = {name for names in controls for name in (names or "").split()}

    def is_removed(self, tag: str, attributes: Attributes, css: Properties) -> bool:
        """Say whether an element takes no place on the page."""
        if tag in _NEVER_SHOWN or (tag == "dialog" and "open" not in attributes):
            return True
        if (
            attributes.get("role") == "tabpanel"
            or attributes.get("id") in self._opened_by_click
        ):
            return False
        # Some pages hide everything until a script has run.
        if tag in ("html", "body"):
            return False
        is_marked = "hidden" in attributes and attributes["hidden"] != "until-found"
        display = css.get("display", "none" if is_marked else "")
        return display == "none" or (bool(css) and _is_out_of_sight(css))


def is_block(tag: str, css: Properties) -> bool:
    display = css.get("display", "")
    if display.startswith("inline"):
        return tag in _BLOCKS and tag not in ("div", "p")
    return tag in _BLOCKS or display in ("block", "flex", "grid", "list-item", "table-row")


def is_box(tag: str, css: Properties) -> bool:
    """Say whether an element stands apart from the words beside it, even with no space."""
    return tag in _BOXES or css.get("display") in ("inline-block", "inline-flex", "table-cell")


def appearance_of(
    node: LexborNode, tag: str, attributes: Attributes, css: Properties, parent: Appearance
) -> Appearance:
    style = _STYLES.get(tag) or _STYLES.get(css.get("vertical-align", ""))
    if tag in ("mn", "mi", "mrow") and _is_exponent(node):
        style = Style.RAISED
    if style and parent.style is not Style.RAISED:
        parent = parent._replace(style=style)
    if tag in _STRUCK or "line-through" in css.get("text-decoration", ""):
        parent = parent._replace(is_struck=True)
    if not (css or "bgcolor" in attributes or "background" in attributes):
        return parent
    is_root = tag in ("html", "body")
    if "visibility" in css and not is_root:
        parent = parent._replace(is_invisible=css["visibility"] in ("hidden", "collapse"))
    if "font-size" in css and not is_root:
        parent = parent._replace(is_tiny=_pixels(css["font-size"]) <= 1)
    if "color" in css:
        # A stylesheet's white is usually meant for a backdrop that is drawn some other way.
        is_inline = "color" in (attributes.get("style") or "").lower()
        parent = parent._replace(colour=parse_color(css["color"]) if is_inline else None)
        if css["color"] == "transparent" and not any("background" in name for name in css):
            parent = parent._replace(is_invisible=True)
    return parent._replace(background=_background(attributes, css, parent.background))


def _background(attributes: Attributes, css: Properties, inherited: Any) -> Any:
    is_floating = css.get("position") in ("absolute", "fixed")
    if is_floating or "background-image" in css or "background" in attributes:
        return None
    stated = css.get("background-color") or css.get("background") or attributes.get("bgcolor")
    return inherited if stated in (None, "none", "transparent") else parse_color(stated)


def _is_exponent(node: LexborNode) -> bool:
    parent = node.parent
    return bool(parent and parent.tag == "msup" and next(parent.iter()).mem_id != node.mem_id)


def _is_out_of_sight(css: Properties) -> bool:
    # Text that fades in or folds out is hidden only until it is reached.
    if any(name in css for name in ("animation", "animation-name", "transition")):
        return False
    is_placed = css.get("position") in ("absolute", "fixed", "relative")
    shifts = ["text-indent", *["left", "top"] * is_placed]
    size = min(_pixels(css.get(name, "")) for name in ("height", "max-height", "width"))
    clip = css.get("clip", "")
    return (
        _pixels(css.get("opacity", "")) == 0
        or any(_pixels(css.get(name, "")) <= -999 for name in shifts)
        or (size <= 1 and css.get("overflow") == "hidden")
        or (clip.startswith("rect") and not re.search(r"[2-9]|\d\d|auto", clip))
    )


def _pixels(length: str) -> float:
    """Give a length roughly, or infinity if it is no number."""
    if not (match := _LENGTH.fullmatch(length)):
        return float("inf")
    return float(match[1]) * (1 if match[2] in ("", "px", "pt", "%") else 16)
