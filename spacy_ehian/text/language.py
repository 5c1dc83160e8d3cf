"""Say whether a claim or its articles are clearly in another language than a model reads."""

from collections.abc import Iterable

import pycld2

from .segments import has_stop, split_segments

_SAMPLE_CHARS, _SAMPLE_ARTICLES = 2000, 8
# With less than this, the detector is often wrong even when it says that it is sure.
_MIN_BYTES = 24
_MIN_PERCENT = 80


def is_foreign(claim: str, articles: Iterable[str], language: str) -> bool:
    """The two sides are also tried together, since each may be too short to tell."""
    # By their text, so that the order of the articles cannot matter.
    texts = sorted(text[:_SAMPLE_CHARS] for text in articles)
    sides = claim[:_SAMPLE_CHARS], "\n\n".join(texts[:_SAMPLE_ARTICLES])
    whole = "\n\n".join(sides)
    if _detect(whole) not in (None, language):
        return _detect(_common_words(whole)) not in (None, language)
    # One side alone is held to more, since the other shows that the language is in use.
    return any(
        _detect(side, language) not in (None, language)
        and _detect(_common_words(side), language) not in (None, language)
        for side in sides
    )


def _detect(text: str, expected: str | None = None) -> str | None:
    """Give the language of nearly all of a text, if that is clear."""
    # The detector refuses control characters.
    words = " ".join(filter(str.isprintable, text.split()))
    is_sure, n_bytes, found = pycld2.detect(words, isPlainText=True, hintLanguage=expected)
    _, code, percent, _ = found[0]
    is_clear = is_sure and n_bytes >= _MIN_BYTES and percent >= _MIN_PERCENT
    return code if is_clear else None


def _common_words(text: str) -> str:
    """Leave out names, tables and code, which are foreign in many an English text."""
    segments = (text[start:end] for start, end, *_ in split_segments(text, _SAMPLE_CHARS))
    words = (word for each in segments if has_stop(each) for word in each.split())
    return " ".join(word for word in words if word == word.lower())
