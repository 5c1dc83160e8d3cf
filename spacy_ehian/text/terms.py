"""Words, and the stems by which a claim is matched to its articles."""

import re
from functools import lru_cache

import Stemmer
from spacy.lang.en.stop_words import STOP_WORDS

# A number keeps its separators, and a word its combining accents.
WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_](?:[^\W_]|[\u0300-\u036f])*+")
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
