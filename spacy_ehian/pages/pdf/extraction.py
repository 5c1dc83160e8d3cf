"""Take the visible words from each page of a PDF file, with PDFium."""

import mmap
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from ..blocks import check_length
from .drawings import Box, Drawings, find_drawings, turn_box
from .visibility import Picture, without_struck
from .words import UNREADABLE, PageText, Word

MAX_PAGES = 3_000
MAX_PAGE_CHARS = 200_000
MAX_STREAM_BYTES = 30_000_000
MAX_UNPACKED_BYTES = 500_000_000

# Pictures larger than this take too long to draw, so such a page's text is taken as seen.
_MAX_DRAWN_PIXELS = 50_000_000
_MAX_STAMP_WORDS = 10
_MIN_LEADER_DOTS = 5
_STREAM = re.compile(rb">>\s{0,10}stream\r?\n")
_NOT_PARSED = re.compile(rb"/(?:Image|EmbeddedFile)\b")
_BROKEN_WORD = re.compile(rf"[^\W_]{UNREADABLE}|{UNREADABLE}[^\W_]")
# PDFium must not be called from two threads at once, even for different files.
_PDFIUM = Lock()


class PageWords(NamedTuple):
    words: list[Word]
    turned: list[Word]
    """The words that run another way than most, such as the label of a chart's axis."""
    rules: list[Box]
    bounds: Box


def extract_pages(path: Path) -> list[PageWords]:
    _check_streams(path)
    with _PDFIUM, closing(_open(path)) as document:
        if len(document) > MAX_PAGES:
            raise ValueError(f"It is past the limit of {MAX_PAGES:,} pages. Split it.")
        document.init_forms()
        pages, n_chars = [], 0
        for index in range(len(document)):
            with closing(_load_page(document, index)) as page:
                text = PageText(page.get_textpage())
                check_length(n_chars := n_chars + text.n_chars)
                try:
                    pages.append(_read_page(page, text))
                except ValueError as error:
                    raise ValueError(f"Page {index + 1} {error}") from None
    return pages


def _open(path: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code == api.FPDF_ERR_PASSWORD:
            raise ValueError("It has a password. Save it without one.") from None
        raise ValueError("It is damaged, or is no PDF.") from error


def _check_streams(path: Path) -> None:
    """Refuse a small file whose pages unpack to gigabytes. PDFium has no limit to set."""
    if not path.stat().st_size:
        raise ValueError("It is empty.")
    total = 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for stream in _STREAM.finditer(data):
            head = data[max(stream.start() - 2000, 0) : stream.start()].rpartition(b" obj")[2]
            if not _NOT_PARSED.search(head):
                total += (size := _unpacked_size(data, stream.end()))
                if size > MAX_STREAM_BYTES or total > MAX_UNPACKED_BYTES:
                    raise ValueError(
                        f"It unpacks past the limit of {MAX_STREAM_BYTES:,} bytes for a page, "
                        f"or {MAX_UNPACKED_BYTES:,} in all."
                    )


def _unpacked_size(data: mmap.mmap, start: int) -> int:
    unpacker, size = zlib.decompressobj(), 0
    for position in range(start, len(data), 4096):
        try:
            size += len(unpacker.decompress(data[position : position + 4096]))
        except zlib.error:
            break
        if unpacker.eof or size > MAX_STREAM_BYTES:
            break
    return size


def _load_page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """Make filled-in fields, typed notes and strike-outs a part of the page, in memory."""
    page = document[index]
    if set(_annotation_kinds(page)) - {api.FPDF_ANNOT_LINK}:
        # Drawing the page gives an appearance to the annotations that have none.
        page.render(1 / max(page.get_size())).close()
        api.FPDFPage_Flatten(page.raw, api.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    # The direction of the text itself says which way is up.
    page.set_rotation(0)
    return page


def _annotation_kinds(page: pdfium.PdfPage) -> Iterator[int]:
    for index in range(api.FPDFPage_GetAnnotCount(page.raw)):
        annotation = api.FPDFPage_GetAnnot(page.raw, index)
        yield api.FPDFAnnot_GetSubtype(annotation)
        api.FPDFPage_CloseAnnot(annotation)


def _read_page(page: pdfium.PdfPage, text: PageText) -> PageWords:
    """Read one page. The caller puts "Page N" before the message of any error."""
    if text.n_chars > MAX_PAGE_CHARS:
        raise ValueError(f"is past the limit of {MAX_PAGE_CHARS:,} characters on a page.")
    words = [word for word in text.words() if word.text.strip()]
    [(direction, _)] = Counter(word.direction for word in words).most_common(1) or [((1, 0), 0)]
    drawings = find_drawings(page, direction)
    words = _visible(words, page, text, drawings)
    _check_readable(words)
    upright = _without_leaders([word for word in words if word.direction == direction])
    if drawings.rules:
        upright = list(without_struck(upright, drawings.rules, text))
    return PageWords(
        upright + list(_drawn_bullets(upright, drawings.bullets[:200])),
        [word for word in words if word.direction != direction],
        drawings.rules,
        turn_box(page.get_bbox(), direction),
    )


def _visible(
    words: list[Word], page: pdfium.PdfPage, text: PageText, drawings: Drawings
) -> list[Word]:
    width, height = page.get_size()
    is_picture = drawings.picture_area > 0.7 * width * height
    is_recognised = is_picture and any(map(text.is_ocr_layer, words[:: len(words) // 10 + 1]))
    if is_recognised or drawings.n_pixels > _MAX_DRAWN_PIXELS or not (words or is_picture):
        return words
    picture = Picture(page)
    if is_picture and len(words) <= _MAX_STAMP_WORDS and picture.looks_like_print:
        raise ValueError("is a scan with no text. It needs text recognition first.")
    return [
        word
        for word, is_shown in zip(words, picture.shows(words), strict=True)
        # This machine may lack a font that the file relies on for another script.
        if is_shown or not (word.text.isascii() or text.has_embedded_font(word))
    ]


def _check_readable(words: list[Word]) -> None:
    """Refuse a page whose words have unreadable letters. A lone unreadable symbol is kept."""
    unreadable = [word for word in words if UNREADABLE in word.text]
    broken = [word.text for word in unreadable if _BROKEN_WORD.search(word.text)]
    n_long = sum(3 * UNREADABLE in word.text for word in unreadable)
    if broken or n_long > 0.05 * len(words):
        example = f', as in "{broken[0][:40]}"' if broken else ""
        raise ValueError(
            f"has a font that does not say which letters it draws{example}. Export the "
            "document again, or run text recognition on it."
        )


def _without_leaders(words: list[Word]) -> list[Word]:
    """Drop the rows of dots that lead the eye to a page number or an amount."""
    kept: list[Word] = []
    for is_dots, group in groupby(words, lambda word: not word.text.strip(".")):
        run = list(group)
        if not is_dots or sum(len(word.text) for word in run) < _MIN_LEADER_DOTS:
            kept += run
    return kept


def _drawn_bullets(words: list[Word], dots: list[Box]) -> Iterator[Word]:
    """Yield a bullet for each dot drawn before a word, as a browser draws a list's."""
    for dot in dots:
        for word in words:
            is_level = 0 < word.baseline - dot.middle < 0.6 * word.size
            if is_level and 0 < word.left - dot.right < 1.5 * word.size:
                yield Word("•", dot.left, dot.right, word.baseline, word.size, word.start)
                break
