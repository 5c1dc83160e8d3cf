"""The words and five-letter stems by which the paper's systems match a claim to its articles.

Saved classifiers were trained with these, so they cannot change.
"""

import re

from ..text.terms import is_content

WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_](?:[^\W_]|[\u0300-\u036f])*+")
_STEM_LENGTH = 5


def to_term(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", "").lower()
    return word.lower().removesuffix("s")[:_STEM_LENGTH]


def find_terms(text: str) -> set[str]:
    return {to_term(word) for word in WORD.findall(text)}


def find_content_terms(text: str) -> set[str]:
    """Find the terms that are not stop words, or all the terms if there are only those."""
    content = {to_term(word) for word in WORD.findall(text) if is_content(word)}
    return content or find_terms(text)
