"""Write a paragraph's runs of text so that the model reads what a person sees."""

import re
from collections.abc import Iterable, Sequence, Set
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from ..text.citations import BRACKETED
from ..text.excerpts import Excerpt
from ..text.markup import remove_marks


class Style(Enum):
    PLAIN = auto()
    RAISED = auto()
    LOWERED = auto()
    CODE = auto()


class Run(NamedTuple):
    text: str
    style: Style = Style.PLAIN


Runs = Sequence[Run]

# A soft hyphen or a space of no width would cut a word in two.
_DISPLAYED = str.maketrans(
    {
        **dict.fromkeys("\0\xad\u200b\u2060\ufeff"),
        **dict(zip("ﬀﬁﬂﬃﬄﬅﬆ\u2010\u2011", "ff fi fl ffi ffl st st - -".split(), strict=True)),
    }
)
_NOTE_LABEL = re.compile(r"\d{1,3}|[a-z]|[*†‡§]+")
_NOTE_MARK = re.compile(r"\[.*\]|[*†‡§]+|\d+(?: ?[,–] ?\d+)+,?|\d+\)")
_EXPONENT = re.compile(r"[-−–+]?\d+")
_LAST_WORD = re.compile(r"(?:\d[\d.,]*\d|\d|[^\W\d_]+|\S)\Z")
_SENTENCE_MARKS = tuple(".,;:!?\"”’'")
_MAX_PARSED_MARKS = 20
_MARKED_WORD = re.compile(r"[*`]|\b_|_\b|~~|\]\(")
# These would open a quotation, a heading or a code block, or make a bullet of a sign.
_OPENING_MARK = re.compile(r"\A(?:>+|#+(?= )|~~~+|[-+–](?= \d))")


def plain_text(runs: Runs) -> str:
    return " ".join("".join(run.text for run in runs).split())


def note_label(runs: Runs) -> str | None:
    """Give the raised label that a footnote starts with. In "¹⁴C" it is no label."""
    first, *rest = _merged(runs[:8]) or [Run("")]
    if first.style is not Style.RAISED or not _NOTE_LABEL.fullmatch(
        label := first.text.strip()
    ):
        return None
    is_isotope = rest and first.text == label and re.match(r"[B-HK-Z][a-z]?\b", rest[0].text)
    return None if is_isotope or not rest else label


def write_runs(runs: Runs, notes: Set[str] = frozenset()) -> str:
    """Give one line of Markdown.

    notes: The labels of the page's footnotes, which tell a footnote's mark from a power.
    """
    runs, pieces, has_code = _merged(runs), list[str](), False
    if label := note_label(runs):
        runs[0] = Run(f"[{label}] ")
    for index, (text, style) in enumerate(runs):
        before = "".join(pieces[-3:])[-30:]
        if style is Style.RAISED and (mark := text.strip()):
            after = runs[index + 1].text if index + 1 < len(runs) else ""
            text = _raised(mark, before, after, notes) + " " * text[-1].isspace()
        elif style is Style.LOWERED and before[-1:].isdigit() and text[0].isdigit():
            text = f"_{text}"
        elif style is Style.CODE and (_MARKED_WORD.search(text) or BRACKETED.search(text)):
            pieces = pieces if has_code else list(map(_quote_marks, pieces))
            pieces.append(re.sub(r"\S(?:.*\S)?", lambda m: _quote(m[0]), text, flags=re.S))
            has_code = True
            continue
        pieces.append(_quote_marks(text) if has_code else text)
    line = " ".join("".join(pieces).split())
    if not has_code and _MARKED_WORD.search(line) and _would_change(line):
        line = _quote_marks(line)
    return line


def protect_opening(line: str) -> str:
    """Keep a line's first characters from being taken for Markdown's structure."""
    if line.startswith("```") and "`" not in line.lstrip("`"):
        return _quote_marks(line)
    return _OPENING_MARK.sub(lambda mark: _quote(mark[0]), line)


def _merged(runs: Iterable[Run]) -> list[Run]:
    """Join the neighbours that have one style, and drop the space before the first."""
    merged: list[Run] = []
    for style, group in groupby((run for run in runs if run.text), lambda run: run.style):
        text = "".join(run.text for run in group)
        text = text.replace("\0", "") if text.isascii() else text.translate(_DISPLAYED)
        if text and (merged or text.strip()):
            merged.append(Run(text, style))
    return merged


def _raised(mark: str, before: str, after: str, notes: Set[str]) -> str:
    """Drop a footnote's mark, and write a power with a caret. Neither joins a number."""
    last_word = _LAST_WORD.search(before)
    base = last_word[0] if last_word else ""
    if after[:1] in ("/", "⁄") and mark.isdigit() and not after[1:2].isalpha():
        return f" {mark}"
    if base in ("$", "£", "€") or not before.strip():
        return f"^{mark}" if mark[0].isalnum() and after[:1].isalpha() else mark
    if _is_footnote_mark(mark, base, notes):
        return " " * after[:1].isalnum()
    if (mark.isalpha() and len(mark) > 1) or not any(map(str.isalnum, mark)):
        # This is the ending of "1st", or a sign such as the charge of an ion.
        return mark
    power = mark.replace("−", "-").replace("–", "-")
    is_simple = _EXPONENT.fullmatch(power) or " " not in power
    return (f"^{power}" if is_simple else f"^({power})") + " " * after[:1].isdigit()


def _is_footnote_mark(mark: str, base: str, notes: Set[str]) -> bool:
    if _NOTE_MARK.fullmatch(mark):
        return True
    # Powers are mostly of ten, of a unit such as "km", or of a variable.
    if base == "10" or (base.isalpha() and len(base) <= 2) or not _NOTE_LABEL.fullmatch(mark):
        return False
    is_after_word = base.isalpha() and mark not in ("2", "3")
    return mark in notes or base in _SENTENCE_MARKS or is_after_word


def _would_change(line: str) -> bool:
    # Parsing a line that is full of marks is slow, and some of them surely pair up.
    if sum(map(line.count, "*_`[")) > _MAX_PARSED_MARKS:
        return True
    return remove_marks(Excerpt.of(line, 0, len(line))).text != BRACKETED.sub("", line)


def _quote_marks(text: str) -> str:
    return re.sub(r"\S+", lambda m: _quote(m[0]) if _MARKED_WORD.search(m[0]) else m[0], text)


def _quote(text: str) -> str:
    """Write a code span, whose characters are read as they are."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * (len(fence) > 1)
    return f"{fence}{space}{text}{space}{fence}"
