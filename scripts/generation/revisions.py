"""Examples from VitaminC's revisions, and from ClaimBuster's debates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from spacy_ehian.schema.labels import NO_STATEMENT, UNVERIFIED

from ..corpora.evidence import from_snippets
from ..corpora.records import Record
from . import edits, names
from .composing import join_parts
from .crowds import restated

# A sentence not worth checking may still be a fact, if it has a figure, a name or a past.
_MAY_BE_FACT = re.compile(r"\d|(?<=[a-z,] )(?!America|I\b)[A-Z]|\b(?:was|were|had|did)\b")


def revisions_together(records: Sequence[Record], rng: Random) -> Iterator[Record]:
    """Read a claim against both revisions at once, or against one and a copy that agrees."""
    by_claim = defaultdict(list)
    for record in records:
        article = record["articles"][0]
        by_claim[record["id"], record["claim"]].append(
            (article["title"], article["text"], record["label"])
        )
    for (name, claim), snippets in by_claim.items():
        title, text, label = kept = rng.choice(snippets)
        if len({each for *_, each in snippets} - {UNVERIFIED}) == 2 and rng.random() < 0.55:
            snippets = [kept, (title, edits.reword(text, rng), label)]
        snippets = [
            (t, restated(text, rng) if rng.random() < 0.4 else text, s)
            for t, text, s in snippets
        ]
        if rng.random() < 0.3:
            article = rng.choice(records)["articles"][0]
            snippets = [*snippets, (article["title"], article["text"], UNVERIFIED)]
        if len({text for _, text, _ in snippets}) == len(snippets) > 1:
            yield from_snippets(name, claim, snippets)


def speeches(records: Sequence[Record], filler: Sequence[str], rng: Random) -> Iterator[Record]:
    """Put debate sentences in runs, against an article that is about something else."""
    labelled = [
        (record["claim"], [UNVERIFIED if record["is_worth_checking"] else NO_STATEMENT])
        for record in rng.sample(list(records), len(records))
        if record["is_worth_checking"] or not _MAY_BE_FACT.search(record["claim"])
    ]
    while labelled:
        size = rng.choice([1, 2, 4, 6, 8])
        parts, labelled = labelled[:size], labelled[size:]
        if rng.random() < 0.3:
            parts[0] = f"{names.value('person', rng).upper()}: {parts[0][0]}", parts[0][1]
        yield {**join_parts(parts, "\n\n"), "articles": [{"text": rng.choice(filler)}]}
