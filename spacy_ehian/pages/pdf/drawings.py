"""What a PDF page draws beside its text: lines, bullets and pictures."""

from collections.abc import Iterator
from ctypes import c_float, c_uint
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

_MAX_RULE_POINTS = 2.5
_BULLET_POINTS = (2, 7)

Direction = tuple[int, int]
"""The way that text runs on the page, such as (1, 0) for left to right."""


class Box(NamedTuple):
    """In reading coordinates: x runs along the lines, and y down the page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def turn(x: float, y: float, direction: Direction) -> tuple[float, float]:
    """Convert between the page's and the reading coordinates. It is its own inverse."""
    along, across = direction
    return x * along + y * across, x * across - y * along


def turn_box(bounds: tuple[float, ...], direction: Direction) -> Box:
    left, bottom, right, top = bounds
    (x0, y0), (x1, y1) = turn(left, bottom, direction), turn(right, top, direction)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


@dataclass
class Drawings:
    rules: list[Box] = field(default_factory=list)
    """Thin lines that run the way the text does."""
    bullets: list[Box] = field(default_factory=list)
    picture_area: float = 0
    n_pixels: int = 0


def find_drawings(page: pdfium.PdfPage, direction: Direction) -> Drawings:
    drawings = Drawings()
    count, get = api.FPDFPage_CountObjects, api.FPDFPage_GetObject
    objects = (get(page.raw, index) for index in range(count(page.raw)))
    for drawn, kind, matrix in _shapes(objects, pdfium.PdfMatrix()):
        left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
        api.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
        bounds = matrix.on_rect(left.value, bottom.value, right.value, top.value)
        box = turn_box(bounds, direction)
        width, height = box.right - box.left, box.bottom - box.top
        if kind == api.FPDF_PAGEOBJ_IMAGE:
            columns, rows = c_uint(), c_uint()
            api.FPDFImageObj_GetImagePixelSize(drawn, columns, rows)
            drawings.n_pixels += columns.value * rows.value
            drawings.picture_area += width * height
        elif height <= _MAX_RULE_POINTS and width > 1.5 * height:
            drawings.rules.append(box)
        elif _BULLET_POINTS[0] < width < _BULLET_POINTS[1] and abs(width - height) < 0.5:
            drawings.bullets.append(box)
    drawings.rules.sort(key=lambda rule: rule.middle)
    return drawings


def _shapes(objects: Iterator[Any], matrix: Any) -> Iterator[tuple[Any, int, Any]]:
    """Yield the paths and pictures, each with the matrix of the forms that it lies in."""
    for drawn in objects:
        kind = api.FPDFPageObj_GetType(drawn)
        if kind in (api.FPDF_PAGEOBJ_PATH, api.FPDF_PAGEOBJ_IMAGE):
            yield drawn, kind, matrix
        elif kind == api.FPDF_PAGEOBJ_FORM:
            inner = api.FS_MATRIX()
            api.FPDFPageObj_GetMatrix(drawn, inner)
            indexes = range(api.FPDFFormObj_CountObjects(drawn))
            children = map(partial(api.FPDFFormObj_GetObject, drawn), indexes)
            yield from _shapes(children, pdfium.PdfMatrix.from_raw(inner).multiply(matrix))
