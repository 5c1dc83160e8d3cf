"""Split text into sentences, as offsets into the text itself.

This works on strings rather than Docs: tokenising millions of characters of
articles would be slow, and would grow the pipeline's vocab for good.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


_STOP = re.compile(
    r"(?<![.!?…])[.!?…]++[\"'”’»)\]]*+(?:\[\d{1,3}\])*+(?=\s)|[。！？؟۔।॥։።။]++[」』”»]*+"
)
_WORD_BEFORE = re.compile(r"[\w.]*\Z")
_WORD_AFTER = re.compile(r"\s*+[\"'“‘(\[]*(\w*)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")
_LINE = re.compile(r"[^\n\r\u2028\u2029\f]+")
_LINE_BREAK = re.compile(r"\r\n|[\n\r]")
_LIST_ITEM = re.compile(r"[-*•>|]\s|#|\d{1,2}[.)]\s")
_LIST_NUMBER = re.compile(r"\s*\d{1,2}")
# German writes "am 3. Oktober".
_ORDINAL = re.compile(r"(?<!\bI )\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnrs]) \d{1,2}\Z")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_CUTS = (re.compile(r".*[;:,]\s", re.S), re.compile(r".*\s", re.S))

# These abbreviations never end a sentence.
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof sen rep gov gen col lt sgt capt rev hon pres "
    "mt vs v cf e.g i.e approx ca".split()
)
# These end a sentence unless a number follows.
_BEFORE_NUMBER = frozenset(
    "no nos fig figs vol pp art sec ch eq ref est "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
# These, like initials, end a sentence only if one of the openers below follows.
_SOMETIMES_LAST = frozenset(
    "al etc inc ltd co corp bros jr sr st dept univ ave ft sp spp".split()
)
_OPENERS = frozenset(
    "The A An It Its He His She Her They Their We Our I You This That These Those "
    "There In On At But However Then When While After If As For So Yet".split()
)
# Longer lines were not broken by a text editor or a mail program.
_MAX_WRAP_WIDTH = 132


def split_sentences(text: str, max_chars: int) -> list[Span]:
    """Find the sentences that hold a letter or a digit.

    A sentence longer than `max_chars`, as in unpunctuated text, becomes several spans.
    """
    return [
        span
        for block in _blocks(text)
        for sentence in _sentences(text, block)
        for span in split_span(text, sentence, max_chars)
    ]


def split_span(text: str, span: Span, max_chars: int) -> Iterator[Span]:
    """Cut a span into trimmed spans of at most `max_chars`, at a clause or space if any."""
    start, end = span
    while start < end:
        cut = end
        if end - start > max_chars:
            cut = start + max_chars
            for pattern in _CUTS:
                if match := pattern.match(text, start + max_chars // 2, cut):
                    cut = match.end()
                    break
        if _ALPHANUMERIC.search(text, start, cut):
            yield _trim(text, start, cut)
        start = cut


def is_blank(text: str) -> bool:
    """Say whether a text has no letter or digit, and so no sentence."""
    return _ALPHANUMERIC.search(text) is None


def _trim(text: str, start: int, end: int) -> Span:
    untrimmed = text[start:end]
    return Span(end - len(untrimmed.lstrip()), start + len(untrimmed.rstrip()))


def _paragraphs(text: str) -> Iterator[list[Span]]:
    """Yield the lines of each paragraph."""
    lines: list[Span] = []
    for line in _LINE.finditer(text):
        if line.group().isspace():
            continue
        if lines and not _LINE_BREAK.fullmatch(text, lines[-1].end, line.start()):
            yield lines
            lines = []
        lines.append(Span(*line.span()))
    if lines:
        yield lines


def _blocks(text: str) -> Iterator[Span]:
    """Yield headings, list items and paragraphs, with hard-wrapped lines joined."""
    for lines in _paragraphs(text):
        width = max(end - start for start, end in lines)
        start = lines[0].start
        for line, following in zip(lines, lines[1:], strict=False):
            head = text[following.start : following.end].lstrip()[:_MAX_WRAP_WIDTH]
            # A wrapped line is one on which the next word would not have fitted.
            filled = line.end - line.start + 1 + len(head.split(maxsplit=1)[0])
            wrapped = head[0].islower() or 0.85 * width < filled <= _MAX_WRAP_WIDTH
            if not wrapped or _LIST_ITEM.match(head):
                yield Span(start, line.end)
                start = following.start
        yield Span(start, lines[-1].end)


def _sentences(text: str, block: Span) -> Iterator[Span]:
    start = block.start
    for stop in _STOP.finditer(text, block.start, block.end):
        is_list_number = stop.start() - start < 8 and _LIST_NUMBER.fullmatch(
            text, block.start, stop.start()
        )
        if not is_list_number and _ends_sentence(text, stop):
            yield Span(start, stop.end())
            start = stop.end()
    yield Span(start, block.end)


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    """Say whether a stop ends its sentence, rather than an abbreviation or a quotation."""
    following = _WORD_AFTER.match(text, stop.end(), stop.end() + 40)
    after = following.group(1) if following else ""
    if stop.group() != ".":
        return not after[:1].islower()
    preceding = _WORD_BEFORE.search(text, max(0, stop.start() - 12), stop.start())
    before = preceding.group().lower() if preceding else ""
    if before in _NEVER_LAST or _ORDINAL.search(text, max(0, stop.start() - 8), stop.start()):
        return False
    if before in _BEFORE_NUMBER:
        return not after[:1].isdigit()
    if before in _SOMETIMES_LAST or _INITIALS.fullmatch(before):
        return after in _OPENERS
    return True
