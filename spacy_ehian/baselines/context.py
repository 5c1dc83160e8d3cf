"""What a sentence of a claim is read after: its question, and what it refers back to."""

import re
from collections.abc import Iterable, Iterator

_REFERS_BACK = re.compile(
    r"\A\W*(?:the|both|such|there)\b|\b(?:he|she|it|they|him|her|them|his|its|their"
    r"|this|these|those|latter|former)\b",
    re.I,
)
_OPENS_WITH_PRONOUN = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these)\b", re.I)
# Fewer words than this are an answer or a list item, more often than a whole statement.
_MIN_WORDS = 5


def earlier_sentences(sentences: Iterable[str]) -> Iterator[list[str]]:
    """For each sentence, yield those that it cannot be understood without.

    They are the one before it, and the last that named its own subject.
    """
    anchor = previous = ""
    for sentence in sentences:
        is_short = len(sentence.split()) < _MIN_WORDS
        leans = is_short or _REFERS_BACK.search(sentence)
        yield [text for text in dict.fromkeys((anchor, previous)) if text and leans]
        introduces = sentence.endswith((":", "?"))
        if introduces or not (anchor and (is_short or opens_with_pronoun(sentence))):
            anchor = sentence
        previous = sentence


def opens_with_pronoun(text: str) -> bool:
    return _OPENS_WITH_PRONOUN.match(text) is not None
