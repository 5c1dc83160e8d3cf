"""The terms by which a claim is matched to a collection."""

import re
from functools import lru_cache
from unicodedata import normalize

from ..text.terms import UNSPACED, WORD, is_content, to_term

_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
# A code has a letter and a digit, and may be written as XR-2000, XR_2000 or XR2000.
_JOINED = re.compile(r"(?<![\w-])[^\W_]++(?:[-_][^\W_]++)++")
# Where words are not spaced, two letters in a row say far more than each alone.
_UNSPACED_PAIR = re.compile(f"(?=([{UNSPACED}]{{2}}))")
_DIGIT = re.compile(r"\d")


def index_terms(text: str) -> list[str]:
    # NFKC undoes ligatures, but would also make 103 of 10³.
    text = normalize("NFKC", text if text.isascii() else _RAISED.sub(r" \g<0> ", text))
    words = WORD.findall(_JOINED.sub(_with_whole_code, text))
    pairs = [] if text.isascii() else _UNSPACED_PAIR.findall(text)
    return [term for term in map(_term, words) if term] + pairs


def _with_whole_code(match: re.Match[str]) -> str:
    """Add a code as one word, since its parts alone do not tell A-100 from I-100."""
    whole = match[0].replace("-", "").replace("_", "")
    is_code = _DIGIT.search(whole) and any(map(str.isupper, whole))
    return f"{match[0]} {whole}" if is_code else match[0]


@lru_cache(65_536)
def _term(word: str) -> str | None:
    # The last letters of a code such as KD55S are no ending to be stemmed.
    if word[0].isalpha() and _DIGIT.search(word):
        return word.lower()
    return to_term(word) if is_content(word) else None
