"""Join examples of one sentence into answers of several, as a chat model would write them."""

from collections.abc import Sequence
from random import Random

from spacy_ehian.schema.labels import MIXED, NO_STATEMENT, REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.records import Record
from .grammar import clause, sentence
from .lexicon import phrase


def worst_label(parts: Sequence[Record]) -> str:
    labels = {part["label"][-1] for part in parts}
    return next((x for x in (REFUTED, MIXED, UNVERIFIED, SUPPORTED) if x in labels), UNVERIFIED)


def join_parts(parts: Sequence[tuple[str, list[str]]], separator: str = " ") -> Record:
    """Give the claim, label and gold parts of sentences, each with its possible labels."""
    gold, start = [], 0
    for text, labels in parts:
        gold.append({"start": start, "end": start + len(text), "label": labels})
        start += len(text) + len(separator)
    claim = separator.join(text for text, _ in parts)
    return {"claim": claim, "label": worst_label(gold), "gold_parts": gold}


def compose(records: Sequence[Record], remarks: Sequence[str], rng: Random) -> Record:
    """records: On different subjects. remarks: Sentences that state nothing."""
    parts: list[tuple[str, list[str]]] = []
    articles: list[Record] = []
    evidence: list[Record] = []
    questioned: list[tuple[int, int, int]] = []
    for record in records:
        if rng.random() < 0.2:
            parts.append((rng.choice(remarks), [NO_STATEMENT]))
        text = record["claim"]
        if rng.random() < 0.2:
            text = sentence(phrase("citing", rng, clause(text)))
        shift = text.lower().find(record["claim"].lower()[:-1])
        questioned += [
            (len(parts), shift + span["start"], min(shift + span["end"], len(text)))
            for span in record.get("gold_questioned") or ()
        ]
        evidence += [
            {**span, "article": span["article"] + len(articles), "part": len(parts)}
            for span in record["gold_evidence"]
        ]
        parts.append((text, [record["label"]]))
        articles += record["articles"]
    if not records or rng.random() < 0.3:
        parts.append((rng.choice(remarks), [NO_STATEMENT]))
    joined = join_parts(parts, "\n\n")
    starts = [part["start"] for part in joined["gold_parts"]]
    spans = [
        {"start": starts[n] + start, "end": starts[n] + end} for n, start, end in questioned
    ]
    return {**joined, "articles": articles, "gold_evidence": evidence, "gold_questioned": spans}
