"""Rewritten text that remembers where each of its characters came from."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .sentences import Span

ADDED = -1


class Excerpt(NamedTuple):
    text: str
    offsets: Sequence[int]
    """For each character, its offset in the user's text, or ADDED."""

    @classmethod
    def of(cls, source: str, start: int, end: int) -> Excerpt:
        return cls(source[start:end], range(start, end))

    @classmethod
    def join(cls, *pieces: Excerpt | str) -> Excerpt:
        """Join excerpts, and plain strings that the user did not write."""
        texts: list[str] = []
        offsets: list[int] = []
        for piece in pieces:
            if isinstance(piece, str):
                piece = cls(piece, [ADDED] * len(piece))
            texts.append(piece.text)
            offsets += piece.offsets
        return cls("".join(texts), offsets)

    def cut(self, start: int, end: int | None = None) -> Excerpt:
        return Excerpt(self.text[start:end], self.offsets[start:end])

    def sub(
        self, pattern: re.Pattern[str], replace: Callable[[Excerpt], Excerpt | str]
    ) -> Excerpt:
        pieces: list[Excerpt | str] = []
        position = 0
        for match in pattern.finditer(self.text):
            pieces += [self.cut(position, match.start()), replace(self.cut(*match.span()))]
            position = match.end()
        return Excerpt.join(*pieces, self.cut(position)) if pieces else self

    @property
    def span(self) -> Span:
        """Where it stands in the user's text. It must hold some of that text."""
        first = next(offset for offset in self.offsets if offset != ADDED)
        last = next(offset for offset in reversed(self.offsets) if offset != ADDED)
        return Span(first, last + 1)
