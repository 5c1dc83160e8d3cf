"""Gather a PDF page's characters into words, each with its place and its size."""

import math
import re
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from unicodedata import normalize

import pypdfium2 as pdfium
import pypdfium2.raw as api

from ..inline import Style
from .drawings import Direction, turn

UNREADABLE = "\ufffd"

# PDFium gives this code for a hyphen at the end of a line.
_END_HYPHEN = 2
_UNMAPPED = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_BOLD = re.compile(rb"bold|black|heavy|-medi|bx(?:ti)?\d", re.I)
# TeX draws an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚", "\u0301\u0308\u0302\u0303\u030c\u030a", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([a-zA-Zı])")
# Text at a greater angle to the page's edges is a watermark or a stamp.
_MAX_SLANT = math.sin(math.radians(12))


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    start: int
    """The index of its first character, in the order in which the file draws them."""
    end: int = 0
    direction: Direction = (1, 0)
    is_bold: bool = False
    follows_space: bool = False
    style: Style = Style.PLAIN


class PageText:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        # The raw handle is freed when its wrapper is collected.
        self._text_page = text_page
        self._raw, self.n_chars = text_page.raw, text_page.count_chars()
        self._x, self._y = c_double(), c_double()
        self._matrix, self._box = api.FS_MATRIX(), api.FS_RECTF()
        self._font = create_string_buffer(256)

    def words(self) -> Iterator[Word]:
        """Yield the words. One ends at a space, or where the baseline moves, as for a power."""
        raw, x, y = self._raw, self._x, self._y
        get_code, get_origin = api.FPDFText_GetUnicode, api.FPDFText_GetCharOrigin
        start, last_x, last_y = 0, 0.0, 0.0
        for index in range(self.n_chars + 1):
            is_space = index == self.n_chars or get_code(raw, index) in (32, 10, 13, 160, 9)
            if not is_space:
                get_origin(raw, index, x, y)
                dx, dy = abs(x.value - last_x), abs(y.value - last_y)
                last_x, last_y = x.value, y.value
                if dx < 0.7 or dy < 0.7:
                    continue
            if index > start and (word := self.word(start, index)):
                yield word
            start = index + is_space

    def word(self, start: int, end: int) -> Word | None:
        """Give these characters as a word, or None if they are slanted."""
        raw, matrix = self._raw, self._matrix
        api.FPDFText_GetMatrix(raw, start, matrix)
        scale = math.hypot(matrix.a, matrix.b)
        if not scale or min(abs(matrix.a), abs(matrix.b)) > _MAX_SLANT * scale:
            return None
        direction = round(matrix.a / scale), round(matrix.b / scale)
        height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / scale
        api.FPDFText_GetCharOrigin(raw, start, self._x, self._y)
        edges = (*self.edges(start, direction), *self.edges(end - 1, direction))
        return Word(
            self._text(start, end),
            min(edges),
            max(edges),
            turn(self._x.value, self._y.value, direction)[1],
            abs(api.FPDFText_GetFontSize(raw, start)) * height,
            start,
            end,
            direction,
            bool(_BOLD.search(self._font_name(start))),
            start > 0 and api.FPDFText_GetUnicode(raw, start - 1) in (32, 160),
        )

    def edges(self, index: int, direction: Direction) -> tuple[float, float]:
        """Give where a character starts and ends along its line, in either order."""
        api.FPDFText_GetLooseCharBox(self._raw, index, box := self._box)
        if along := direction[0]:
            return box.left * along, box.right * along
        return box.bottom * direction[1], box.top * direction[1]

    def is_ocr_layer(self, word: Word) -> bool:
        """Say whether a word is drawn invisibly.

        Text recognition lays invisible text over the picture of a page.
        """
        drawn = api.FPDFText_GetTextObject(self._raw, word.start)
        return api.FPDFTextObj_GetTextRenderMode(drawn) == api.FPDF_TEXTRENDERMODE_INVISIBLE

    def has_embedded_font(self, word: Word) -> bool:
        font = api.FPDFTextObj_GetFont(api.FPDFText_GetTextObject(self._raw, word.start))
        return api.FPDFFont_GetIsEmbedded(font) == 1

    def _text(self, start: int, end: int) -> str:
        raw = self._raw
        codes = [api.FPDFText_GetUnicode(raw, index) for index in range(start, end)]
        if codes[-1] == _END_HYPHEN and api.FPDFText_IsHyphen(raw, end - 1):
            codes[-1] = ord("-")
        text = "".join(map(chr, codes))
        ends = (start, end - 1)
        if _UNMAPPED.search(text) or any(api.FPDFText_HasUnicodeMapError(raw, i) for i in ends):
            text = "".join(self._mark_unmapped(text, start))
        if not text.isascii():
            # A character beyond the first 65,536 comes as two halves.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _ACCENTED.sub(_compose, text).replace("\xad", "-" * text.endswith("\xad"))
        return text

    def _mark_unmapped(self, text: str, start: int) -> Iterator[str]:
        fonts = [self._font_name(start + offset) for offset in range(len(text))]
        has_two_fonts = len(set(fonts)) > 1
        for offset, char in enumerate(text):
            # A glyph from another font is a symbol, and not one of the word's letters. But
            # before a digit it may be a minus sign, which must not be lost.
            is_symbol = has_two_fonts and not text[offset + 1 : offset + 2].isdigit()
            # With no map, PDFium gives a glyph's number. That is its letter only in a font
            # with no name, as TeX's bitmap fonts are.
            is_number = fonts[offset] and api.FPDFText_HasUnicodeMapError(
                self._raw, start + offset
            )
            is_unmapped = is_number or _UNMAPPED.match(char)
            yield (f" {UNREADABLE} " if is_symbol else UNREADABLE) if is_unmapped else char

    def _font_name(self, index: int) -> bytes:
        self._font.value = b""
        api.FPDFText_GetFontInfo(self._raw, index, self._font, len(self._font), None)
        return self._font.value


def _compose(pair: re.Match[str]) -> str:
    return normalize("NFC", pair[2].replace("ı", "i") + _ACCENTS[pair[1]])
