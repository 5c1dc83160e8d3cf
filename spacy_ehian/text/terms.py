"""Words, and the stems by which a claim is matched to its articles."""

import re
from functools import lru_cache
from unicodedata import category

import Stemmer
from spacy.lang.en.stop_words import STOP_WORDS

# Accents and vowel signs, which Python does not count as letters.
_MARKS = "".join(
    mark
    for mark in map(chr, [*range(0x300, 0x2000), 0x3099, 0x309A])
    if category(mark)[0] == "M"
)
UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff"
)
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese. Each of their letters counts as a word."""
# A number keeps its separators, and a word its marks.
WORD = re.compile(
    rf"\d+(?:[.,]\d+)+|[^\W_{UNSPACED}](?:[^\W_{UNSPACED}]|[{_MARKS}])*+|[^\W_][{_MARKS}]*+"
)
_STEMMER = Stemmer.Stemmer("english", 0)


@lru_cache(8192)
def to_term(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", "").lower()
    return _STEMMER.stemWord(word.lower())


def find_terms(text: str) -> set[str]:
    return {to_term(word) for word in WORD.findall(text)}


def find_content_terms(text: str) -> set[str]:
    """Find the terms that carry the subject; all of them, if none does."""
    content = {to_term(word) for word in WORD.findall(text) if is_content(word)}
    return content or find_terms(text)


def is_content(word: str) -> bool:
    return word.lower() not in STOP_WORDS
