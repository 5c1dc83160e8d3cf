"""Find the earlier sentences that a claim's sentence needs in order to be understood."""

import re
from collections.abc import Iterable, Iterator

_REFERS_BACK = re.compile(
    r"\A\W*(?:the|both|such|there)\b|\b(?:he|she|it|they|him|her|them|his|its|their"
    r"|this|these|those|latter|former)\b",
    re.I,
)
_OPENS_WITH_PRONOUN = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|these)\b", re.I)
# A sentence with fewer words is usually a short answer or a list item, not a whole statement.
_MIN_WORDS = 5


def earlier_sentences(sentences: Iterable[str]) -> Iterator[list[str]]:
    """For each sentence, yield the earlier ones that it depends on.

    A sentence that is short or refers back depends on the one before it, and on the anchor,
    which is the last sentence that named its subject or introduced what follows.
    """
    anchor = previous = ""
    for sentence in sentences:
        is_short = len(sentence.split()) < _MIN_WORDS
        needs_context = is_short or _REFERS_BACK.search(sentence)
        yield [text for text in dict.fromkeys((anchor, previous)) if text and needs_context]
        introduces = sentence.endswith((":", "?"))
        if introduces or not (anchor and (is_short or opens_with_pronoun(sentence))):
            anchor = sentence
        previous = sentence


def opens_with_pronoun(text: str) -> bool:
    return _OPENS_WITH_PRONOUN.match(text) is not None
