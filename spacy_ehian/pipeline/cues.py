"""What can be seen without a model: which words a claim and its passages share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..network.types import N_SENTENCE_CUES, N_WORD_CUES
from ..text.passages import Part, Passage
from ..text.terms import WORD, find_content_terms, find_terms, is_content, to_term

Floats = NDArray[np.float32]


def shared_chars(text: str, other: str) -> NDArray[np.bool_]:
    """For each character, whether its word is in the other text."""
    terms = find_terms(other)
    shared = np.zeros(len(text), dtype=bool)
    for word in WORD.finditer(text):
        shared[word.start() : word.end()] = to_term(word.group()) in terms
    return shared


def word_cues(part: Part) -> Iterator[Floats]:
    """For each passage, give the cues of each character of the part; none for its context."""
    words = {word.lower() for passage in part.passages for word in WORD.findall(passage.text)}
    terms, is_cased = set(map(to_term, words)), not part.text[part.offset :].isupper()
    cues = np.zeros((len(part.text), N_WORD_CUES), np.float32)
    for found in WORD.finditer(part.text, part.offset):
        word = found.group()
        is_name = is_cased and word[0].isupper() and found.start() > part.offset
        in_any = to_term(word) in terms, word.lower() in words
        cues[slice(*found.span()), :-1] = (
            True,
            is_content(word),
            is_name,
            word[0].isdigit(),
            *in_any,
        )
    for passage in part.passages:
        cues[:, -1] = shared_chars(part.text, passage.text) * cues[:, 0]
        yield cues.copy()


def sentence_cues(part: Part, passage: Passage) -> Floats:
    wanted, last = find_content_terms(part.text), len(passage.sentences) - 1
    rows = []
    for place, (article, (start, end), _) in enumerate(passage.sentences):
        terms = find_terms(article.text[start:end])
        n_shared = len(terms & wanted)
        shares = n_shared / max(len(wanted), 1), n_shared / max(len(terms), 1)
        size = np.log1p(len(terms)) / 4
        rows.append((*shares, size, place / max(last, 1), place == 0, place == last))
    return np.array(rows, np.float32).reshape(-1, N_SENTENCE_CUES)
