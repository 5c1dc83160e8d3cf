"""Find the words of a claim that its evidence does not bear out."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.lang.en.lex_attrs import like_num

from ..reading.terms import find_terms, is_content, to_term

_MAX_SPANS = 5
_NEGATIONS = frozenset("no not never none neither nor cannot nobody nothing".split())
# A figure or a name that the evidence lacks is rarely just a change of wording.
_NUMBER, _NAME_OR_NEGATION, _CONTENT = 1.0, 0.7, 0.45
# How far the network's attention can lower a word's score.
_ATTENTION_SHARE = 0.25


class ScoredSpan(NamedTuple):
    start: int
    end: int
    score: float


def lacking_spans(
    claim: str, words: Sequence[ScoredSpan], evidence: str, context: str
) -> list[ScoredSpan]:
    """Give the runs of the claim's words that are not in the evidence, best first.

    words: Every word of the claim, scored by the network's attention.
    context: The text around the evidence, which may name what it calls "it".
    """
    known, nearby = find_terms(evidence), find_terms(context)
    lacking = [w for w in words if to_term(claim[w.start : w.end]) not in known]
    weights = [_weight(claim[w.start : w.end], w == words[0], nearby) for w in lacking]
    if not any(weights):
        # Then a small word, such as "before", is the whole difference.
        weights = [_CONTENT] * len(lacking)
    spans: list[ScoredSpan] = []
    previous_weight = 0.0
    for (start, end, attention), weight in zip(lacking, weights, strict=True):
        score = weight * (1 - _ATTENTION_SHARE * (1 - attention))
        if weight:
            if weight == previous_weight and claim[spans[-1].end : start] in (" ", "-"):
                last = spans.pop()
                start, score = last.start, max(last.score, score)
            spans.append(ScoredSpan(start, end, score))
        previous_weight = weight
    return sorted(spans, key=lambda span: -span.score)[:_MAX_SPANS]


def _weight(word: str, is_first: bool, nearby: set[str]) -> float:
    if word[0].isdigit() or like_num(word):
        return _NUMBER
    if word.lower() in _NEGATIONS:
        return _NAME_OR_NEGATION
    if not is_content(word):
        return 0.0
    if word[0].isupper() and not is_first:
        return _NAME_OR_NEGATION
    return 0.0 if to_term(word) in nearby else _CONTENT
