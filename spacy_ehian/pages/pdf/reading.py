"""Read a PDF file as an article, with its sentences whole and its pages marked."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from ...schema.claims import PAGE_BREAK
from ...text.sentences import split_sentences
from ..blocks import Block, Page, Paragraph, write_text
from ..inline import Style
from ..tables import arrange_table, count_header_rows
from .columns import find_regions
from .extraction import PageWords, extract_pages
from .hyphens import Joiner
from .lines import find_lines
from .margins import without_margins
from .paragraphs import Passage, find_passages, is_same_size, measure_body
from .tables import Grid, find_tables

_MAX_SENTENCE_CHARS = 1000

Region = list[Passage | Grid]


def read_pdf(path: Path, encoding: str) -> Page:
    pages = extract_pages(path)
    lines = [find_lines(page.words) for page in pages]
    lines = without_margins(lines, [page.bounds for page in pages], measure_body(lines).size)
    columns = [
        find_regions(page_lines, page.rules)
        for page_lines, page in zip(lines, pages, strict=True)
    ]
    in_order = [region for regions in columns for region in regions]
    body, joiner = (
        measure_body(in_order),
        Joiner(line for region in in_order for line in region),
    )
    contents = [
        [
            list(find_passages(find_tables(region, page.rules, joiner), region, body, joiner))
            for region in regions
        ]
        for regions, page in zip(columns, pages, strict=True)
    ]
    _join_regions(contents, body.size, joiner)
    texts = [
        write_text([*_blocks(regions), *_turned_text(page, joiner)])
        for regions, page in zip(contents, pages, strict=True)
    ]
    # The blank line keeps a page's first heading or table from joining the text before it.
    return {"text": f"\n\n{PAGE_BREAK}\n\n".join(texts), "pages": len(texts)}


def _join_regions(pages: Sequence[list[Region]], body_size: float, joiner: Joiner) -> None:
    """Mend the paragraphs and tables that run on into the next column or page."""
    regions = [(number, region) for number, page in enumerate(pages) for region in page]
    open_end: Passage | None = None
    end_page = 0
    for (_, earlier), (page, later) in pairwise([(0, []), *regions]):
        if earlier and isinstance(earlier[-1], Grid) and isinstance(later[0], Grid):
            _repeat_header(earlier[-1], later[0])
        # Footnotes, captions and tables may stand between the two parts of a sentence.
        passages = [
            item
            for item in later
            if isinstance(item, Passage) and item.first.size > 0.92 * body_size
        ]
        if open_end and passages and page - end_page <= 1 and _runs_on(open_end, passages[0]):
            _move_sentence(passages[0], open_end, joiner)
            if not passages[0].runs:
                open_end.last = passages.pop(0).last
        if passages:
            open_end, end_page = passages[-1], page


def _runs_on(end: Passage, start: Passage) -> bool:
    if end.last.has_stop or start.prefix or not is_same_size(end.last.size, start.first.size):
        return False
    is_sentence = len(end.last.words) >= 4 or end.first is not end.last
    return not end.prefix.startswith("#") and (start.first.text[:1].islower() or is_sentence)


def _move_sentence(source: Passage, target: Passage, joiner: Joiner) -> None:
    """Move the end of a sentence to its start, so that it lies whole on one page."""
    runs = source.runs[:_MAX_SENTENCE_CHARS]
    # A footnote's mark after a full stop would hide the end of the sentence.
    texts = [" " * len(run.text) if run.style is Style.RAISED else run.text for run in runs]
    spans = split_sentences("".join(texts), _MAX_SENTENCE_CHARS)
    length, count = spans[0].end if spans else 0, 0
    while count < len(runs) and (length > 0 or not runs[count].text.isspace()):
        length -= len(runs[count].text)
        count += 1
    joiner.extend(target.runs, runs[:count])
    source.runs = source.runs[count:]


def _repeat_header(earlier: Grid, later: Grid) -> None:
    """Give a table's second part the column names of its first, unless it repeats them."""
    header = earlier.rows[: count_header_rows(earlier.rows)]
    is_same_width = len(earlier.rows[0].cells) == len(later.rows[0].cells)
    if header and is_same_width and not count_header_rows(later.rows):
        later.rows[:0] = [row._replace(is_header=True) for row in header]


def _blocks(regions: list[Region]) -> Iterator[Block]:
    for item in (item for region in regions for item in region):
        yield from arrange_table(item.rows) if isinstance(item, Grid) else [item.paragraph]


def _turned_text(page: PageWords, joiner: Joiner) -> Iterator[Block]:
    ordered = sorted(page.turned, key=lambda word: word.direction)
    for _, words in groupby(ordered, lambda word: word.direction):
        yield Paragraph(joiner.join(find_lines(words)))
