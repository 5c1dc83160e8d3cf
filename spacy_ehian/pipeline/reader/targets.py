"""Turn a claim's gold label, parts, evidence and spans into targets for the reader's heads."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...encoders.base import Offsets
from ...network.reader import ReaderOutput
from ...network.reader_loss import NO_STATEMENT, ReaderTargets
from ...network.rule import MIXED, NEITHER, REFUTED, SUPPORTED, UNVERIFIED, combine_parts
from ...schema.claims import STANCES
from ...schema.labels import OUTCOMES
from ...text.sentences import Span
from ...text.windows import Placed, Window
from ..model import LabelledClaim
from .alignment import source_offsets, token_owners
from .decoding import MIN_STATEMENT_LOGIT

Spans = Sequence[Mapping[str, Any]]

_LABELS = frozenset({SUPPORTED, REFUTED, MIXED, UNVERIFIED})
_ANYTHING = _LABELS | {NO_STATEMENT}
_WORST_FIRST = (REFUTED, MIXED, UNVERIFIED, SUPPORTED, NO_STATEMENT)
# A part stands for a gold part if it covers this share of it.
_MIN_COVER = 0.75
# Of the heads that explain a verdict, beside that of the verdict itself.
_ARTICLE_WEIGHT, _SENTENCE_WEIGHT, _DOUBT_WEIGHT = 0.5, 0.5, 0.7


class _PartGold(NamedTuple):
    outcomes: set[int]
    """Those that the gold allows."""
    evidence: Spans | None


def make_targets(
    claims: Sequence[LabelledClaim], claim_offsets: Sequence[Offsets], device: torch.device
) -> ReaderTargets:
    windows = [(claim, window) for claim in claims for window in claim.inputs]
    rows = [
        _window_targets(claim, window, offsets)
        for (claim, window), offsets in zip(windows, claim_offsets, strict=True)
    ]
    columns = (np.concatenate(column, dtype=np.float32) for column in zip(*rows, strict=True))
    return ReaderTargets(*(torch.from_numpy(c).to(device, non_blocking=True) for c in columns))


def claim_loss(claims: Sequence[LabelledClaim], output: ReaderOutput) -> Tensor:
    """The loss of the claims whose label does not say which of several parts is at fault."""
    sizes = list(map(_n_parts, claims))
    # On a GPU, each choice below would wait for it.
    by_claim = (each.cpu().split(sizes) for each in (output.probs, output.statement_logits))
    loss = torch.zeros(())
    for claim, probs, logits in zip(claims, *by_claim, strict=True):
        if len(probs) > 1 and claim.label != SUPPORTED and "parts" not in claim.gold:
            stated = probs[(logits > MIN_STATEMENT_LOGIT) | (logits == logits.max())]
            if claim.gold["is_statement"] is not False:
                loss = loss - claim.weight * (combine_parts(stated)[claim.label] + 1e-6).log()
    return loss.to(output.probs.device)


def part_gold(claim: LabelledClaim, span: Span) -> _PartGold:
    gold = claim.gold
    if "parts" in gold:
        return _from_gold_parts(gold, span)
    if gold["is_statement"] is False:
        return _PartGold({NO_STATEMENT}, None)
    if _n_parts(claim) == 1:
        return _PartGold({claim.label}, gold["evidence"])
    if _touches(gold["questioned"], span):
        return _PartGold({*_LABELS} - {SUPPORTED}, None)
    is_right = claim.label == SUPPORTED or gold["questioned"]
    return _PartGold({SUPPORTED, NO_STATEMENT} if is_right else {*_ANYTHING}, None)


def _from_gold_parts(gold: Mapping[str, Any], span: Span) -> _PartGold:
    """The gold may have split the claim differently."""
    matched = {
        number: part
        for number, part in enumerate(gold["parts"])
        if 2 * _shared(part, span) > min(_size(part), span.end - span.start)
    }
    options = [set(map(OUTCOMES.index, part["label"])) for part in matched.values()]
    worst = min(options or [{*_ANYTHING}], key=lambda each: min(map(_WORST_FIRST.index, each)))
    evidence = gold["evidence"] and [e for e in gold["evidence"] if e.get("part") in matched]
    if any(_shared(part, span) > _MIN_COVER * _size(part) for part in matched.values()):
        return _PartGold(worst, evidence)
    # This is a piece of a gold part: it may state nothing, and a fault may lie in another.
    is_known = worst <= {SUPPORTED, NO_STATEMENT}
    if is_known or _touches(gold["questioned"], span):
        return _PartGold(worst | {NO_STATEMENT} if is_known else worst, None)
    return _PartGold({*_ANYTHING}, None)


def _window_targets(claim: LabelledClaim, window: Window, offsets: Offsets) -> list[Any]:
    outcomes, articles, sentences = [], [], []
    doubts, doubt_weights = np.zeros((2, len(offsets)))
    owners = token_owners(window.parts, offsets)
    for number, part in enumerate(window.parts):
        gold = _without_unread(part_gold(claim, part.span), window)
        outcomes.append(_one_hot(gold.outcomes, 5))
        articles += [_one_hot(allowed, 4) for allowed in _article_labels(gold, window)]
        sentences += [_one_hot(allowed, 3) for allowed in _sentence_stances(gold, window)]
        [rows] = np.nonzero(owners == number)
        marks = _doubt_marks(gold, claim.gold["questioned"], part, offsets[rows])
        if marks is not None and len(rows):
            # Softened by length, so that a long part does not drown out its verdict.
            doubts[rows], doubt_weights[rows] = marks, _DOUBT_WEIGHT * len(rows) ** -0.5
    return [
        outcomes,
        [claim.weight] * len(outcomes),
        articles,
        [_ARTICLE_WEIGHT * len(window.articles) ** -0.5] * len(articles),
        sentences,
        [_SENTENCE_WEIGHT * len(window.sentences) ** -0.25] * len(sentences),
        doubts,
        doubt_weights,
    ]


def _without_unread(gold: _PartGold, window: Window) -> _PartGold:
    """Forget the label if selection left out all the evidence for one of its sides."""
    if not gold.evidence and gold.outcomes != {UNVERIFIED}:
        return gold._replace(evidence=None)
    read = {
        span["stance"]
        for sentence in window.sentences
        for span in _marks(gold, window, sentence)
    }
    if UNVERIFIED in gold.outcomes or read == {span["stance"] for span in gold.evidence or ()}:
        return gold
    return _PartGold({*_LABELS}, None)


def _article_labels(gold: _PartGold, window: Window) -> Iterator[set[int]]:
    labels = gold.outcomes - {NO_STATEMENT} or {*_LABELS}
    # One article gives the label of them all, or is silent, unless credibility decided.
    is_weighed = len({article.credibility for article in window.articles} - {0.5}) > 0
    possible = {*_LABELS} if MIXED in labels or is_weighed else labels | {UNVERIFIED}
    for article in window.articles:
        spans = [span for span in gold.evidence or () if span["article"] == article.index]
        stances = {span["stance"] for span in spans}
        if len(window.articles) == 1 and not is_weighed:
            yield labels
        elif gold.evidence is None or None in stances or len(stances) > 1:
            yield possible
        elif not spans:
            yield {UNVERIFIED}
        elif all(span.get("is_partial") for span in spans):
            yield {STANCES.index(stances.pop()), UNVERIFIED} & possible
        else:
            yield {STANCES.index(stances.pop())}


def _sentence_stances(gold: _PartGold, window: Window) -> Iterator[set[int]]:
    anything = {0, 1, NEITHER}
    if gold.evidence is None or gold.outcomes == {NO_STATEMENT}:
        yield from [anything] * len(window.sentences)
        return
    marks = [_marks(gold, window, sentence) for sentence in window.sentences]
    for sentence, spans in zip(window.sentences, marks, strict=True):
        sides = {side for span in spans for side in _sides(span)}
        # A span over all of an article does not say which of its sentences matter.
        text = window.articles[sentence.article].text
        is_whole = any(_size(span) == len(text) for span in spans)
        is_vague = is_whole and 2 * (sentence.span.end - sentence.span.start) < len(text)
        yield sides | {NEITHER} if is_vague or not sides else sides


def _doubt_marks(
    gold: _PartGold, questioned: Spans | None, part: Placed, offsets: Offsets
) -> np.ndarray | None:
    if gold.outcomes <= {SUPPORTED, NO_STATEMENT}:
        return np.zeros(len(offsets))
    if questioned is None or not _touches(questioned, part.span):
        return None
    places = source_offsets(part, offsets)
    return np.any([(s["start"] <= places) & (places < s["end"]) for s in questioned], 0)


def _marks(gold: _PartGold, window: Window, sentence: Placed) -> Spans:
    """Give the gold evidence that a sentence overlaps."""
    index = window.articles[sentence.article].index
    spans = (span for span in gold.evidence or () if span["article"] == index)
    return [span for span in spans if _shared(span, sentence.span) > 0]


def _sides(span: Mapping[str, Any]) -> list[int]:
    return [side for side, stance in enumerate(STANCES) if span["stance"] in (stance, None)]


def _touches(spans: Spans | None, part: Span) -> bool:
    return any(_shared(span, part) > 0 for span in spans or ())


def _shared(span: Mapping[str, Any], other: Span) -> int:
    return min(span["end"], other.end) - max(span["start"], other.start)


def _size(span: Mapping[str, Any]) -> int:
    return span["end"] - span["start"]


def _n_parts(claim: LabelledClaim) -> int:
    return sum(len(window.parts) for window in claim.inputs)


def _one_hot(allowed: set[int], size: int) -> list[bool]:
    return [index in allowed for index in range(size)]
