"""Read a Word document as it shows with its tracked changes accepted."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from .blocks import ITEM, Block, Page, Paragraph, Row, check_length, heading, write_text
from .guards import open_archive
from .inline import Run, Runs, Style
from .tables import arrange_table, flatten

MAX_UNPACKED_BYTES = 60_000_000
MAX_ELEMENTS = 1_000_000

Element = Any
Properties = dict[str, str]

# A Fallback repeats, for old versions of Word, the text box beside it.
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_STYLES = {"superscript": Style.RAISED, "subscript": Style.LOWERED}
_MATH_STYLES = {"sup": Style.RAISED, "sub": Style.LOWERED}
_OFF = ("0", "false", "off", "none")
# The characters of the Symbol font that change the meaning of a figure.
_SYMBOLS = dict(zip("-m£³±´°»¹", "−µ≤≥±×°≈≠", strict=True))


def read_word(path: Path, encoding: str) -> Page:
    with path.open("rb") as file:
        archive = open_archive(file, MAX_UNPACKED_BYTES, MAX_ELEMENTS)
        return {"text": write_text(_Document(archive).read())}


class _Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        main = self._relations("").get("officeDocument", "word/document.xml")
        parts, self._root = self._relations(main), self._parse(main)
        if _name(self._root) != "document":
            raise ValueError("It is not a Word document.")
        self._styles = self._by_id(parts.get("styles"), "styleId")
        self._notes = {
            f"{kind}Reference": self._by_id(parts.get(f"{kind}s"), "id")
            for kind in ("footnote", "endnote")
        }
        self._cited_notes: list[Element] = []
        self._resolved: dict[tuple[str, str], Properties] = {}
        # For each open field, whether its code rather than its result is being passed.
        self._fields: list[bool] = []
        self._is_on_white = _child(self._root, "background") is None

    def read(self) -> Iterator[Block]:
        yield from self._blocks(self._root, self._is_on_white)
        for note in self._cited_notes:
            yield from self._blocks(note, self._is_on_white)

    def _parse(self, name: str) -> Element:
        with self._archive.open(name) as part:
            content = part.read(MAX_UNPACKED_BYTES)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(content, parser)
        if root.getroottree().docinfo.doctype:
            raise ValueError("It has a document type definition, which Word does not allow.")
        return root

    def _relations(self, part: str) -> dict[str, str]:
        """Give the names of the parts that a part refers to, by their kind."""
        folder, name = posixpath.split(part)
        if (
            path := posixpath.join(folder, "_rels", f"{name}.rels")
        ) not in self._archive.namelist():
            return {}
        return {
            posixpath.basename(link.get("Type", "")): posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self._parse(path)
        }

    def _by_id(self, part: str | None, key: str) -> dict[str | None, Element]:
        return {_attribute(child, key): child for child in (self._parse(part) if part else ())}

    def _blocks(self, parent: Element, is_on_white: bool) -> Iterator[Block]:
        runs: list[Run] = []
        for element in _descendants(parent, ("p", "tbl", "altChunk")):
            if _name(element) == "altChunk":
                raise ValueError("It embeds another document. Open it in Word, and save it.")
            if _name(element) == "tbl":
                yield from self._table(element)
                continue
            settings = _child(element, "pPr")
            given = _properties(settings)
            style = given.get("pStyle", "")
            properties = {**self._style(style, "pPr"), **given}
            boxes: list[Element] = []
            inherited = {**self._style(style, "rPr"), **_shading(properties, is_on_white)}
            runs += self._runs(element, inherited, boxes)
            # Where the end of a paragraph is deleted, the next one continues it.
            if _properties(_child(settings, "rPr")).keys().isdisjoint(("del", "moveFrom")):
                yield Paragraph(runs, _prefix(properties))
                runs = []
            for box in boxes:
                yield from self._blocks(box, False)
        yield Paragraph(runs)

    def _runs(self, parent: Element, look: Properties, boxes: list[Element]) -> Iterator[Run]:
        """Yield the visible runs of text within an element.

        look: The character properties that the element inherits.
        boxes: A list to which the text boxes within it are added.
        """
        for element in parent:
            name = _name(element)
            if name in _UNSEEN:
                continue
            if name == "fldChar":
                self._mark_field(_attribute(element, "fldCharType"))
            elif name == "r":
                given = _properties(_child(element, "rPr"))
                style = self._style(given.get("rStyle", ""), "rPr")
                yield from self._runs(element, {**look, **style, **given}, boxes)
            elif name in _MATH_STYLES:
                runs = self._runs(element, look, boxes)
                yield from (Run(run.text, _MATH_STYLES[name]) for run in runs)
            elif len(element) and name != "txbxContent":
                yield from [Run("/")] * (name == "den")
                yield from self._runs(element, look, boxes)
            elif not (any(self._fields) or _is_hidden(look)):
                yield from self._leaf(element, name, look, boxes)

    def _leaf(
        self, element: Element, name: str, look: Properties, boxes: list[Element]
    ) -> Iterator[Run]:
        if name == "txbxContent":
            boxes.append(element)
        elif name in self._notes:
            note = self._notes[name].pop(_attribute(element, "id"), None)
            self._cited_notes += [note] * (note is not None)
        elif name == "sym":
            code = chr(int(_attribute(element, "char") or "0", 16) & 0xFF)
            is_known = _attribute(element, "font") == "Symbol" and code in _SYMBOLS
            yield Run(_SYMBOLS[code] if is_known else "\ufffd")
        elif text := element.text if name == "t" else _CHARACTERS.get(name):
            yield Run(text, _STYLES.get(look.get("vertAlign", ""), Style.PLAIN))

    def _mark_field(self, kind: str | None) -> None:
        if kind == "begin":
            self._fields.append(True)
        elif self._fields:
            self._fields[-1:] = [False] * (kind == "separate")

    def _table(self, table: Element) -> Iterator[Block]:
        rows: list[Row] = []
        contents: list[list[Block]] = []
        n_cells = 0
        for row in _descendants(table, ("tr",)):
            properties = _properties(_child(row, "trPr"))
            if "del" in properties:
                continue
            cells: list[Runs] = [()] * _count(properties.get("gridBefore"), 0)
            for cell in _descendants(row, ("tc",)):
                settings = _properties(_child(cell, "tcPr"))
                contents.append(
                    [] if "cellDel" in settings else list(self._blocks(cell, False))
                )
                content: Runs = flatten(contents[-1])
                if settings.get("vMerge", "restart") != "restart" and rows:
                    content = next(iter(rows[-1].cells[len(cells) :]), ())
                elif settings.get("hMerge", "restart") != "restart" and cells:
                    content = cells[-1]
                cells += [content] * _count(settings.get("gridSpan"), 1)
            check_length(n_cells := n_cells + len(cells))
            rows.append(Row(cells, is_header=_is_on(properties, "tblHeader") or None))
        # A table of one row or one column is only a frame around paragraphs.
        if len(rows) < 2 or len(contents) == len(rows):
            yield from (block for blocks in contents for block in blocks)
        else:
            yield from arrange_table(rows)

    def _style(self, name: str, kind: str) -> Properties:
        """Give a style's paragraph or character properties, with those that it inherits."""
        if (name, kind) not in self._resolved and (style := self._styles.get(name)) is not None:
            # This ends a circle of styles that are based on each other.
            self._resolved[name, kind] = {}
            about = _properties(style)
            properties = {
                **self._style(about.get("basedOn", ""), kind),
                **_properties(_child(style, kind)),
            }
            if level := re.fullmatch(r"heading ([1-9])|title", about.get("name", "").lower()):
                properties["outlineLvl"] = str(int(level[1] or 1) - 1)
            self._resolved[name, kind] = properties
        return self._resolved.get((name, kind), {})


def _name(element: Element) -> str:
    return _local_name(element.tag)


@lru_cache(1024)
def _local_name(tag: str) -> str:
    """Drop the namespace, which differs between the strict and the usual kind of file."""
    return tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str | None:
    return next((value for key, value in element.items() if _local_name(key) == name), None)


def _child(parent: Element, name: str) -> Element:
    return None if parent is None else next(parent.iterchildren(f"{{*}}{name}"), None)


def _descendants(parent: Iterable[Element], names: tuple[str, ...]) -> Iterator[Element]:
    """Yield the nearest elements with these names, looking through wrappers such as `ins`."""
    for element in parent:
        if _name(element) in names:
            yield element
        elif _name(element) not in _UNSEEN:
            yield from _descendants(element, names)


def _properties(parent: Element) -> Properties:
    properties = {}
    for element in () if parent is None else parent:
        name = _name(element)
        holder = _child(element, "numId") if name == "numPr" else element
        value = (
            None if holder is None else _attribute(holder, "fill" if name == "shd" else "val")
        )
        properties[name] = value or ""
    return properties


def _is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "0") not in _OFF


def _shading(paragraph: Properties, is_on_white: bool) -> Properties:
    """Give the colour behind a paragraph. That of a table or a text box is not worked out."""
    return {"shd": paragraph.get("shd") or ("auto" if is_on_white else "unknown")}


def _is_hidden(look: Properties) -> bool:
    background = look.get("shd", "").lower().replace("auto", "ffffff")
    is_camouflaged = look.get("color", "auto").lower() == background
    is_marked = any(_is_on(look, name) for name in ("vanish", "strike", "dstrike"))
    return is_marked or (is_camouflaged and not _is_on(look, "highlight"))


def _prefix(properties: Properties) -> str:
    # Word's level 9 is body text.
    if (level := _count(properties.get("outlineLvl"), 9)) < 9:
        return heading(level + 1)
    return ITEM if _is_on(properties, "numPr") else ""


def _count(value: str | None, default: int) -> int:
    """Read a small number. A table in Word has at most 63 columns."""
    return min(int(value), 63) if value and value.isdecimal() else default
