"""Split a claim or an article into segments: sentences, list items, table rows and fields.

Structure is resolved here, so that the encoder reads plain statements. Offsets are kept.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from .excerpts import Excerpt
from .fields import Field, find_fields
from .markup import Code, Table, find_blocks, remove_marks
from .sentences import Span, is_blank, split_sentences, split_span

_MAX_CONTEXT_CHARS = 160
_MARKER = r"(?:>[ \t]*+)+|(?:#{1,6}|[-*+•▪◦–]|\(?\d{1,2}[.)]|[a-h]\))[ \t]++(?=\S)"
_SPEAKER = (
    r"(?:[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]? +)?"
    r"(?:[A-Z][A-Z.'’-]+(?: [A-Z(][A-Z.'’()-]*| \d+){0,4}|[Ss]peaker[ _]\w{1,2}):[ \t]++(?=\S)"
)
# A paragraph ends at a blank line, and before a line that opens with a marker or a label.
_PARAGRAPH_END = re.compile(
    rf"\n(?:\s*\n)?(?=[ \t]*+(?:{_MARKER}|{_SPEAKER}|[\w-]{{1,30}}: ))|\n[ \t\r]*+\n"
)
_MARKERS = re.compile(rf"\s*+(?:(?:{_MARKER})[ \t]*+)*+")
_LABEL = re.compile(_SPEAKER)
_OTHER_LINE_END = re.compile(r"\r(?!\n)|[\f\u2028\u2029]")
_LINE = re.compile(r"[^\r\n]+")
_COMMENT = re.compile(r"(?<!\S)#.*")
_PLAIN_MARKS = str.maketrans("‘’“”¶◆»", '\'\'""§*"')
# Tokenizers flatten these, which would turn 10³ into 103 and 1½ into 11/2.
_RAISED = re.compile(r"[⁻⁺]?[⁰¹²³⁴-⁹]+|(?<=\d)[¼-¾⅐-⅞]")


class Segment(NamedTuple):
    start: int
    end: int
    context: str = ""
    """Its heading, lead-in, speaker or path, for when the text before it is not read."""
    rewritten: Excerpt | None = None

    def read(self, source: str) -> Excerpt:
        """Give the segment as the encoder reads it."""
        text, offsets = self.rewritten or Excerpt.of(source, self.start, self.end)
        plain = Excerpt(text.translate(_PLAIN_MARKS), offsets).sub(_RAISED, _set_apart)
        # Tokenizers drop line breaks, so every segment needs a stop of its own.
        return plain if has_stop(plain.text) else Excerpt.join(plain, ".")


def has_stop(text: str) -> bool:
    return text.rstrip("\"')]")[-1:] in tuple(".!?:;,…。！？؟۔।॥։።။")


def split_segments(text: str, max_chars: int) -> list[Segment]:
    """Every letter and digit is in a segment, but for marks and struck text."""
    splitter = _Splitter(text, max_chars)
    if fields := find_fields(text, 0, len(text)):
        return list(splitter.record(fields, Span(0, len(text))))
    segments: list[Segment] = []
    position = 0
    for block in find_blocks(text):
        segments += splitter.prose(Span(position, block.span.start))
        segments += splitter.table(block) if isinstance(block, Table) else splitter.code(block)
        position = block.span.end
    segments += splitter.prose(Span(position, len(text)))
    return segments


def has_words(text: str) -> bool:
    return bool(split_segments(text, len(text) + 1))


class _Splitter:
    def __init__(self, text: str, max_chars: int) -> None:
        self.text, self.max_chars = text, max_chars
        self.heading = self.lead_in = ""
        self._lines = _OTHER_LINE_END.sub("\n", text)

    def prose(self, span: Span) -> Iterator[Segment]:
        start = span.start
        for ending in _PARAGRAPH_END.finditer(self._lines, *span):
            yield from self._paragraph(start, ending.start())
            start = ending.end()
        yield from self._paragraph(start, span.end)

    def table(self, table: Table) -> Iterator[Segment]:
        header, *rows = table.rows
        if not rows:
            yield from self.prose(table.span)
        for row in rows:
            pieces: list[Excerpt | str] = []
            for name, cell in zip_longest(header, row):
                if cell and cell.text:
                    pieces += ["; ", f"{name.text}: " if name and name.text else "", cell]
            yield from self._whole(Excerpt.join(*pieces[1:]), self.lead_in or self.heading)

    def code(self, code: Code) -> Iterator[Segment]:
        if fields := find_fields(self.text, *code.body):
            yield from self.record(fields, code.body)
            return
        for line in _LINE.finditer(self.text, *code.body):
            yield from self._whole(Excerpt.of(self.text, *line.span()), self.lead_in)

    def record(self, fields: list[Field], span: Span) -> Iterator[Segment]:
        position = span.start
        for field in _join_rows(fields, self.max_chars // 4):
            yield from self._comments(position, field.start)
            yield from self._field(field)
            position = field.end
        yield from self._comments(position, span.end)

    def _comments(self, start: int, end: int) -> Iterator[Segment]:
        for comment in _COMMENT.finditer(self.text, start, end):
            yield from self.prose(Span(*comment.span()))

    def _field(self, field: Field) -> Iterator[Segment]:
        path = "".join(f"{name} / " for name in field.path if name)[-_MAX_CONTEXT_CHARS:]
        name = Excerpt.join(path, field.key) if field.key else Excerpt.join(path[:-3])
        name = Excerpt.join(name, ": " * bool(name.text))
        sentences = split_sentences(field.value.text, self.max_chars)
        if len(sentences) > 1 or len(field.value.text) > self.max_chars:
            for number, span in enumerate(sentences):
                sentence = field.value.cut(*span)
                named = sentence if number else Excerpt.join(name, sentence)
                yield self._segment(named, name.text.strip() if number else "")
        elif not is_blank(self.text[field.start : field.end]):
            value = field.value if field.value.text else "null"
            yield Segment(field.start, field.end, "", Excerpt.join(name, value))

    def _paragraph(self, start: int, end: int) -> Iterator[Segment]:
        while (markers := _MARKERS.match(self.text, start, end)) and "#" in markers[0]:
            if not (line := _LINE.match(self._lines, markers.end(), end)):
                break
            heading = remove_marks(Excerpt.of(self.text, *line.span()))
            yield from self._whole(heading, "")
            self.heading, self.lead_in, start = _as_context(heading.text), "", line.end()
        assert markers, "the pattern matches an empty string too"
        paragraph = remove_marks(Excerpt.of(self.text, markers.end(), end))
        is_item = bool(markers[0].strip())
        context = self.lead_in if is_item and self.lead_in else self.heading
        speaker = ""
        if label := _LABEL.match(paragraph.text):
            speaker, paragraph = label[0], paragraph.cut(label.end())
        spans = split_sentences(paragraph.text, self.max_chars)
        for number, span in enumerate(spans):
            sentence = paragraph.cut(*span)
            if speaker and not number:
                yield self._segment(Excerpt.join(speaker, sentence), context)
            else:
                yield self._segment(sentence, speaker.strip() or context)
        if spans and not is_item:
            last = paragraph.text[slice(*spans[-1])]
            self.lead_in = _as_context(last) if last.endswith(":") else ""

    def _whole(self, excerpt: Excerpt, context: str) -> Iterator[Segment]:
        """Yield one segment, unless it is too long for that."""
        for span in split_span(excerpt.text, Span(0, len(excerpt.text)), self.max_chars):
            if max((piece := excerpt.cut(*span)).offsets) >= 0:
                yield self._segment(piece, context)

    def _segment(self, excerpt: Excerpt, context: str) -> Segment:
        start, end = excerpt.span
        # A span that starts or ends inside emphasis or code takes in its marks.
        before, after = self.text[max(start - 3, 0) : start], self.text[end : end + 3]
        start -= len(before) - len(before.rstrip("*_`"))
        end += len(after) - len(after.lstrip("*_`"))
        is_verbatim = excerpt.text == self.text[start:end]
        return Segment(start, end, context, None if is_verbatim else excerpt)


def _join_rows(fields: Iterable[Field], max_chars: int) -> list[Field]:
    """Make one field of the short values of a list, or of an object in a list."""
    joined: list[Field] = []
    for field in fields:
        last = joined[-1] if joined else field._replace(row=None)
        if (
            field.row is not None
            and field.row == last.row
            and field.end - last.start <= max_chars
        ):
            joint = Excerpt.join("; ", field.key, ": ") if field.key else ", "
            value = Excerpt.join(last.value, joint, field.value)
            joined[-1] = last._replace(value=value, end=field.end)
        else:
            joined.append(field)
    return joined


def _as_context(text: str) -> str:
    return text[-_MAX_CONTEXT_CHARS:].strip().translate(_PLAIN_MARKS).removesuffix(":") + ":"


def _set_apart(raised: Excerpt) -> Excerpt:
    return Excerpt.join("^" if raised.text[-1].isdigit() else " ", raised)
