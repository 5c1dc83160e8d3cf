"""Join a paragraph's lines, and close the words that a hyphen has broken."""

import re
from collections.abc import Iterable

from ..inline import Run
from .lines import Line

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)[-‐]\Z")
_MIN_PART_CHARS = 4
# Chinese and Japanese have no spaces, and a dash or a slash needs none.
_NEEDS_NO_SPACE = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]\Z|\S[–—/]\Z")


class Joiner:
    """Joins lines, and decides whether a hyphen at the end of one belongs to its word.

    lines: The whole document, whose other words show how a broken one is spelled.
    """

    def __init__(self, lines: Iterable[Line]) -> None:
        self._words: set[str] = set()
        closed, first_part = list[str](), ""
        for line in lines:
            words = _WORD.findall(line.text.lower())
            is_broken = line.text.endswith(("-", "‐")) and bool(words)
            self._words.update(words[bool(first_part) : len(words) - is_broken])
            closed += [first_part + words[0]] if first_part and words else []
            first_part = words[-1] if is_broken else ""
        # Many programs never break a word, except at a hyphen that it has.
        self._breaks_words = not self._words.isdisjoint(closed)

    def join(self, lines: Iterable[Line]) -> list[Run]:
        runs: list[Run] = []
        for line in lines:
            self.extend(runs, line.runs)
        return runs

    def extend(self, runs: list[Run], following: list[Run]) -> None:
        """Add the next line to a paragraph."""
        end = runs[-1].text[-60:] if runs else ""
        start = _WORD.match(following[0].text)
        if (broken := _BROKEN.search(end)) and start:
            if start[0] in ("and", "or") and (broken[1] + start[0]).lower() not in self._words:
                # As in "short- and long-term".
                runs.append(Run(" "))
            elif not self._is_compound(broken[1], start[0]):
                runs[-1] = runs[-1]._replace(text=runs[-1].text[:-1])
        elif runs and not _NEEDS_NO_SPACE.search(end[-2:]):
            runs.append(Run(" "))
        runs += following

    def _is_compound(self, first: str, second: str) -> bool:
        if (first + second).lower() in self._words and first[-1].isalpha():
            return False
        if not (first[-1].islower() and second[0].islower()):
            return not (first.isalpha() and (first + second).isupper() and second.isalpha())
        first, second = first.lower(), second.lower()
        are_words = all(
            len(part) >= _MIN_PART_CHARS and part in self._words for part in (first, second)
        )
        # Typesetters break a word that has a hyphen only at that hyphen.
        has_hyphen = "-" in first + second or f"{first}-{second}" in self._words
        return has_hyphen or (are_words and not self._breaks_words)
