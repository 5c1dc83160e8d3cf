"""Change one name or figure of a claim that annotators found supported.

People reword their evidence, so these claims lack many of its words. Only the changed
one is to be questioned.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.text.sentences import split_sentences

from ..corpora.records import Record
from . import edits, names
from .drafts import marked_spans
from .grammar import main_verb, mark, unmark
from .seeds import Seed, text_of

_MAX_CHANGES = 3
_MAX_CITED = 3
# Most new names are real, so that a name is not doubted just for being odd.
_INVENTED_SHARE = 0.25


def counterfactuals(records: Sequence[Record], rng: Random) -> Iterator[Record]:
    """Yield each supported claim with its cited articles, and then its changed forms."""
    known_names = sorted({name for r in records for name in edits.NAME.findall(r["claim"])})
    for record in records:
        claim = record["claim"]
        if record["label"] == SUPPORTED and len(split_sentences(claim, len(claim))) == 1:
            cited = _cited_only(record)
            yield cited
            changes = list(_changes(cited, known_names, rng))
            for labels, changed in rng.sample(changes, min(len(changes), _MAX_CHANGES)):
                yield {
                    **cited,
                    "claim": unmark(changed),
                    "label": labels[0],
                    "gold_parts": [{"start": 0, "end": len(unmark(changed)), "label": labels}],
                    # It is not known which of the cited articles holds the old words.
                    "gold_evidence": [{**s, "stance": None} for s in cited["gold_evidence"]],
                    "gold_questioned": marked_spans(changed),
                }


def _cited_only(record: Record) -> Record:
    cited = sorted({span["article"] for span in record["gold_evidence"]})[:_MAX_CITED]
    return {
        **record,
        "articles": [record["articles"][index] for index in cited],
        "gold_evidence": [
            {**span, "article": cited.index(span["article"]), "is_partial": len(cited) > 1}
            for span in record["gold_evidence"]
            if span["article"] in cited
        ],
        "gold_questioned": [],
    }


def _changes(
    record: Record, known_names: Sequence[str], rng: Random
) -> Iterator[tuple[list[str], str]]:
    """Yield the labels that a change may have, with the marked claim."""
    claim = record["claim"]
    evidence = tuple(text_of(record, span) for span in record["gold_evidence"])
    for kind, old, new in edits.swaps(Seed(claim, evidence, ()), rng):
        if kind in ("date", "number", "unit"):
            yield [REFUTED], edits.replace(old, mark(new))
    said = " ".join(f"{a.get('title') or ''} {a['text']}" for a in record["articles"])
    verb = main_verb(claim)
    for old in edits.NAME.finditer(claim):
        is_invented = rng.random() < _INVENTED_SHARE
        new = names.value("person", rng) if is_invented else rng.choice(known_names)
        if re.search(rf"\b{old.group()}\b", said) and new not in f"{said} {claim}":
            # With another subject a claim is unverified, not false.
            is_subject = not verb or old.start() < verb.end
            yield (
                [UNVERIFIED] if is_subject else [REFUTED, UNVERIFIED],
                edits.replace(old, mark(new)),
            )
