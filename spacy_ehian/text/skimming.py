"""Read only what can matter: each relevant article's best sentences, in their context."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .article_index import ArticleIndex
from .context import opens_with_pronoun
from .passages import Choice
from .ranker import Floats, Ranker, Sought, describe

# The best few articles are read however they score, and each has at least this passage.
_N_SURE, _SURE_PIECES = 5, 128
# Another is read if a sentence has this logit, and has at least this passage.
_RELEVANT, _FURTHER_PIECES = -1.5, 64
# Snippets of one page are read as one, but for those this likely, which might disagree.
_ALONE = 1.0
# A passage grows with the root of its article's size, and of a long claim's.
_GROWTH, _USUAL_TERMS = 10, 9
_CHARS_PER_PIECE = 4.6
# What a sentence's logit would gain by holding all of a claim that the others lack.
_NOVELTY = 4
_MAX_DENIALS = 2
_FEW_WORDS = 8

_DENIAL = re.compile(
    r"\b(?:false|untrue|(?:not|n[’']t) (?:true|so|the case|happen)|never happened|hoax|fake"
    r"|myth|debunk|baseless|unfounded|incorrect|inaccurate|wrong|mistake|in error|den(?:y|ie)"
    r"|retract|correction|misleading|fabricat|no (?:evidence|truth)|rumou?r|satir)",
    re.I,
)
_REPLY = re.compile(r"\W*(?:that|but|however|in fact|actually|no|not|none|yet)\b", re.I)


class _Ranked(NamedTuple):
    choice: Choice
    logits: Floats
    shares: Floats


def skim(claim: str, choices: Sequence[Choice], ranker: Ranker) -> list[list[Choice]]:
    """Give what to read, in groups that may be read as one passage.

    choices: Each article's candidate sentences.
    """
    is_few = len(choices) <= _N_SURE
    if is_few and all(_size(own.article) <= _SURE_PIECES for own in choices):
        return [[own] for own in choices]
    sought, ranked = Sought(claim, ranker.embedder), []
    for choice in choices:
        features, shares = describe(sought, choice.article, choice.positions, ranker.embedder)
        ranked.append(_Ranked(choice, ranker.logits(features), shares))
    groups = defaultdict(list)
    for rank, own in enumerate(sorted(ranked, key=_standing, reverse=True)):
        article, logit = own.choice.article.article, own.logits.max()
        if rank < _N_SURE or logit >= _RELEVANT:
            least = _SURE_PIECES if rank < _N_SURE else _FURTHER_PIECES
            is_snippet = article.title and _size(own.choice.article) <= _SURE_PIECES
            shares_page = is_snippet and logit < _ALONE and not is_few
            page = article.title, article.source, article.credibility
            groups[page if shares_page else rank].append(_choose(own, rank, least))
    return list(groups.values())


def _standing(ranked: _Ranked) -> tuple[float, str, str]:
    article = ranked.choice.article.article
    return float(ranked.logits.max()), article.text, article.title


def _size(index: ArticleIndex) -> float:
    return (len(index.article.title) + len(index.article.text)) / _CHARS_PER_PIECE


def _choose(ranked: _Ranked, rank: int, least: int) -> Choice:
    index, size = ranked.choice.article, _size(ranked.choice.article)
    if size <= least:
        return ranked.choice
    best, *others = (ranked.choice.positions[row] for row in _in_order(ranked))
    needed = dict.fromkeys([*_in_context(index, best), *_denials(index, best)])
    rest = (position for other in others for position in _in_context(index, other))
    demand = max(ranked.shares.shape[1] / _USUAL_TERMS, 1)
    budget = max(least, int(_GROWTH * math.sqrt(size * demand) / (rank + 1)))
    return Choice(index, list(needed | dict.fromkeys(rest)), budget, len(needed))


def _in_order(ranked: _Ranked) -> Iterator[int]:
    """Yield the likeliest sentence, then favour those that add words of the claim."""
    logits, shares = ranked.logits.copy(), ranked.shares
    gains = np.zeros(len(logits))
    for _ in logits:
        yield (row := int((logits + _NOVELTY * gains).argmax()))
        logits[row], shares = -np.inf, shares * (shares[row] == 0)
        gains = shares.sum(1)


def _in_context(index: ArticleIndex, position: int) -> Iterator[int]:
    """Yield a sentence, with a neighbour that it leans on or that may take it back."""
    yield position
    if position > 0:
        before = index.sentence(position - 1)
        introduces = before.endswith((":", "?")) or _DENIAL.search(before)
        if introduces or opens_with_pronoun(index.sentence(position)):
            yield position - 1
    if position + 1 < len(index.spans):
        after = index.sentence(position + 1)
        is_reply = _REPLY.match(after) or _DENIAL.search(after) or opens_with_pronoun(after)
        if is_reply or len(after.split()) < _FEW_WORDS:
            yield position + 1


def _denials(index: ArticleIndex, position: int) -> list[int]:
    """A page that quotes a claim may call it false some way off, in none of its words."""
    near = range(max(position - 16, 0), min(position + 17, len(index.spans)))
    found = [own for own in near if own != position and _DENIAL.search(index.sentence(own))]
    return sorted(found, key=lambda own: abs(own - position))[:_MAX_DENIALS]
