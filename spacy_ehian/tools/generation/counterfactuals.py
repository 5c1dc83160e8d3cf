"""Change an annotated claim a little, and keep its articles.

The same articles then have opposite labels, so a claim cannot be learned by heart.
"""

from collections.abc import Iterator
from random import Random

from ...reading.labels import REFUTED, SUPPORTED
from ...reading.sentences import split_sentences
from ..corpora.records import Record
from . import edits
from .drafts import marked_spans
from .grammar import mark, negate, unmark
from .seeds import Seed, text_of

_MAX_SWAPS = 4
# In a longer claim, negating one verb may leave the point as it was.
_MAX_NEGATED_WORDS = 22
_NEGATED_SHARE = 0.6
_OPPOSITES = {
    SUPPORTED: REFUTED,
    REFUTED: SUPPORTED,
    "supports": "refutes",
    "refutes": "supports",
}


def counterfactuals(record: Record, rng: Random, can_reverse: bool) -> Iterator[Record]:
    """can_reverse: Whether, in this set, what refutes a claim supports its negation."""
    claim = record["claim"]
    if len(split_sentences(claim, len(claim))) != 1:
        return
    if record["label"] == SUPPORTED:
        yield from _swapped(record, rng)
    is_short = len(claim.split()) <= _MAX_NEGATED_WORDS
    may_negate = is_short and (can_reverse or record["label"] == SUPPORTED)
    if may_negate and rng.random() < _NEGATED_SHARE and (negated := negate(claim, rng)):
        yield _reversed(record, negated)


def _swapped(record: Record, rng: Random) -> Iterator[Record]:
    gold = record["gold_evidence"]
    title = record["articles"][gold[0]["article"]].get("title") if gold else None
    seed = Seed(record["claim"], tuple(text_of(record, span) for span in gold), (), title)
    drawn = [*edits.swaps(seed, rng), *edits.swaps(seed, rng)]
    swaps = [swap for swap in drawn if swap[0] != "direction"]
    for _, old, new in rng.sample(swaps, min(len(swaps), _MAX_SWAPS)):
        kept = [span for span in gold if old.group() in text_of(record, span)]
        # An article that supported the rest of the claim now takes no clear side.
        unclear = {span["article"] for span in gold} - {span["article"] for span in kept}
        articles = [
            {"text": ""} if i in unclear else a for i, a in enumerate(record["articles"])
        ]
        changed = {**record, "articles": articles, "gold_evidence": kept}
        yield _reversed(changed, edits.replace(old, mark(new)))


def _reversed(record: Record, claim: str) -> Record:
    label = _OPPOSITES[record["label"]] if record["label"] in _OPPOSITES else record["label"]
    return {
        **record,
        "claim": unmark(claim),
        "label": label,
        "gold_evidence": [
            {**span, "stance": _OPPOSITES[span["stance"]]} for span in record["gold_evidence"]
        ],
        "gold_questioned": {SUPPORTED: [], REFUTED: marked_spans(claim)}.get(label),
    }
