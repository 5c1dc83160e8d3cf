"""A draft is a claim and its article, as sentences. It is dressed to make a record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.records import Record, gold_span, join_sentences
from . import figures
from .grammar import CLOSE, OPEN, unmark

# Of articles too long to be read whole, so that the model meets what selection makes.
_LONG_SHARE = 0.025


@dataclass(frozen=True)
class Draft:
    claim: str
    """With its questioned words marked, where they are known."""
    label: str
    deciding: Sequence[str]
    """The sentences that matter, which stay together."""
    asides: Sequence[str] = ()
    title: str | None = None
    lead: str = ""
    """Stands just before the deciding sentences, but is not itself evidence."""
    context: str = ""
    needs_title: bool = False
    is_statement: bool = True


def to_record(
    draft: Draft, name: str, filler: Sequence[str], rng: Random, restyles: bool = True
) -> Record:
    """Put some asides around the deciding sentences, and vary the typography."""
    n_asides = max(rng.choice([0, 0, 1, 1, 1, 2, 3, 6]), not draft.deciding)
    asides = rng.sample(list(draft.asides), min(n_asides, len(draft.asides)))
    if filler and rng.random() < _LONG_SHARE:
        asides = rng.sample([*asides, *rng.sample(filler, 40)], len(asides) + 40)
    place = rng.randint(0, len(asides))
    before = [*asides[:place], *filter(None, [draft.lead])]
    sentences = list(map(unmark, [*before, *draft.deciding, *asides[place:]]))
    gold = list(range(len(before), len(before) + len(draft.deciding)))
    if asides[place:] and len(gold) == 1 and not draft.lead and rng.random() < 0.03:
        gold.append(len(sentences))
        sentences.append(sentences[gold[0]])
    text, spans = join_sentences(_restyle(sentences, rng) if restyles else sentences)
    [claim] = _restyle([draft.claim], rng) if restyles else [draft.claim]
    is_decided = draft.label in (SUPPORTED, REFUTED)
    has_title = draft.needs_title or rng.random() < 0.3
    return {
        "id": name,
        "claim": unmark(claim),
        "question": draft.context or None,
        "articles": [{"text": text, "title": draft.title if has_title else None}],
        "label": draft.label,
        "gold_evidence": [gold_span(0, spans[i], draft.label) for i in gold if is_decided],
        "gold_questioned": [] if draft.label == SUPPORTED else marked_spans(claim) or None,
        "gold_is_statement": draft.is_statement,
    }


def marked_spans(claim: str) -> list[dict[str, int]]:
    return [
        {"start": len(unmark(claim[: m.start()])), "end": len(unmark(claim[: m.end()]))}
        for m in re.finditer(f"{OPEN}.*?{CLOSE}", claim)
    ]


def unverified(claim: str, sentences: Sequence[str], title: str | None = None) -> Draft:
    return Draft(claim, UNVERIFIED, (), sentences, title)


def _restyle(sentences: list[str], rng: Random) -> list[str]:
    if rng.random() < 0.2:
        sentences = [figures.reword(text, rng) for text in sentences]
    elif rng.random() < 0.2:
        sentences = list(map(figures.in_digits, sentences))
    if (chance := rng.random()) >= 0.92:
        return [text.upper() if chance >= 0.97 else text.lower() for text in sentences]
    return sentences
