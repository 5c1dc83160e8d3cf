"""A seed is a claim with sentences that support it. Examples are made by changing one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spacy_ehian.schema.labels import SUPPORTED
from spacy_ehian.text.sentences import split_sentences
from spacy_ehian.text.terms import find_content_terms

from ..corpora.records import Record
from .grammar import main_verb

_PLAIN = re.compile(r"[A-Z][^?!|#<>\n]{25,230}\.")
_UNIQUE = re.compile(r"\b(?:first|only|last|most|\w{3,}est)\b")


@dataclass(frozen=True)
class Seed:
    claim: str
    evidence: tuple[str, ...]
    asides: tuple[str, ...]
    """Sentences on the same subject that do not settle the claim."""
    title: str | None = None
    is_restated: bool = True
    """Whether the evidence is one sentence that says no less and little more."""
    subject: str = ""
    """What the claim is about, as the evidence names it too, if that is known."""
    pronoun: str = "it"
    rival: str = ""
    """Another subject of the same kind."""
    is_unique: bool = False
    """Whether the claim could be true of one subject only."""
    falsified: Mapping[str, str] | None = None
    """False claims by kind of change, marked. None: find them in the text."""
    embellished: str = ""
    """The claim with a marked detail that the evidence lacks."""
    question: tuple[str, ...] = ()
    """A question, its answer and a wrong answer."""


def text_of(record: Record, span: Record) -> str:
    return record["articles"][span["article"]]["text"][span["start"] : span["end"]]


def annotated_seeds(records: list[Record]) -> Iterator[Seed]:
    """The claims that annotators found supported, with the sentences that they chose."""
    for record in records:
        spans = record["gold_evidence"]
        gold = [text_of(record, span) for span in spans]
        if record["label"] == SUPPORTED and 0 < len(gold) <= 4:
            title = record["articles"][spans[0]["article"]].get("title")
            others = [s for s in _plain_sentences(record) if not any(s in g for g in gold)]
            yield _seed(record["claim"], gold, others, title, is_restated=False)


def quoted_seeds(records: list[Record]) -> Iterator[Seed]:
    """Each plain sentence of the articles, as a claim that it supports."""
    seen = set()
    for record in records:
        sentences = _plain_sentences(record)
        titles = {article.get("title") for article in record["articles"]}
        title = titles.pop() if len(titles) == 1 else None
        for text in sentences[:30]:
            if text not in seen and main_verb(text):
                seen.add(text)
                yield _seed(text, [text], sentences, title, is_restated=True)


def _seed(
    claim: str, evidence: list[str], others: list[str], title: str | None, is_restated: bool
) -> Seed:
    point = find_content_terms(claim) - find_content_terms(title or "")
    asides = [s for s in others if 4 * len(point & find_content_terms(s)) < len(point)]
    verb, name = main_verb(claim), re.sub(r" \(.*", "", title or "")
    subject = claim[: verb.start].strip() if verb else ""
    is_named = len(subject) > 3 and subject.removeprefix("The ") in name
    return Seed(
        claim,
        tuple(evidence),
        tuple(asides),
        title,
        is_restated,
        subject if is_named and subject in evidence[0] else "",
        is_unique=bool(_UNIQUE.search(claim)),
    )


def _plain_sentences(record: Record) -> list[str]:
    texts = (article["text"] for article in record["articles"])
    sentences = (text[slice(*span)] for text in texts for span in split_sentences(text, 800))
    return [text for text in sentences if _PLAIN.fullmatch(text)]
