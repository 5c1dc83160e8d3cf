"""The terms by which a claim is matched to a collection."""

from functools import lru_cache
from unicodedata import normalize

from ..text.terms import WORD, is_content, to_term


def index_terms(text: str) -> list[str]:
    # NFKC undoes the ligatures of a PDF.
    return [term for term in map(_term, WORD.findall(normalize("NFKC", text))) if term]


@lru_cache(65_536)
def _term(word: str) -> str | None:
    return to_term(word) if is_content(word) else None
