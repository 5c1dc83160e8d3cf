"""Prepare text for an encoder, and cut it to a limit in word pieces."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from .sentences import Span, split_span

MAX_CONTEXT_CHARS = 300
_PLAIN_MARKS = str.maketrans("‘’“”¶", "''\"\"§")
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n]|\Z)")


class PieceCounter(Protocol):
    """What selection needs to know of an encoder."""

    @property
    def max_pieces(self) -> int: ...

    @property
    def max_window(self) -> int: ...

    def count_pieces(self, texts: Sequence[str]) -> list[int]: ...


def as_read(text: str, span: Span) -> str:
    """Give a span as the encoder reads it: with plain quotes, and a full stop at a line's end.

    No character moves, so offsets into the result still fit the text.
    """
    sentence = text[span.start : span.end].translate(_PLAIN_MARKS)
    lacks_stop = sentence[-1].isalnum() and _LINE_END.match(text, span.end)
    return sentence + "." if lacks_stop else sentence


def fit(
    text: str, spans: Sequence[Span], limit: int, counter: PieceCounter
) -> Iterator[tuple[Span, int]]:
    """Yield spans with their sizes in pieces, halving any that passes `limit`."""
    sizes = counter.count_pieces([as_read(text, span) for span in spans])
    for span, size in zip(spans, sizes, strict=True):
        length = span.end - span.start
        if size <= limit or length == 1:
            yield span, size
        else:
            halves = list(split_span(text, span, (length + 1) // 2))
            yield from fit(text, halves, limit, counter)


def fit_context(text: str, counter: PieceCounter, limit: int) -> str:
    """Shorten a title or other context to `limit` pieces, and add a space for what follows."""
    text = " ".join(text[:MAX_CONTEXT_CHARS].split())
    spans = list(split_span(text, Span(0, len(text)), MAX_CONTEXT_CHARS))
    for span, _ in fit(text, spans, max(limit, 1), counter):
        return as_read(text, span) + " "
    return ""
