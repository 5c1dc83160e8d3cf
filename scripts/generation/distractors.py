"""The sentence that names a claim's subject gives another value, but of another fact.

Real articles name their subject once, and then call it something else or leave it implied. So
the sentence that shares most words with a claim is often not the one that settles it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.evidence import verdict_of
from ..corpora.records import Record, gold_span, join_sentences
from . import names
from .composing import join_parts
from .crowds import crowd_record, restated
from .drafts import Draft, marked_spans, to_record, unverified
from .grammar import clause, mark, sentence, unmark
from .lexicon import sections

_YEAR = re.compile(r"\b\d{4}$")
_SLOT = re.compile(r"\{([a-z]+)\}")


@dataclass(frozen=True)
class _Part:
    claim: str
    label: str
    evidence: tuple[int, int] | None


@dataclass(frozen=True)
class _Story:
    subject: str
    aliases: list[str]
    wordings: list[list[str]]
    """For each fact."""
    values: list[str]
    spare: str
    """A value that no fact has."""

    def named(self, fact: int, rng: Random, value: str | None = None) -> str:
        wording = rng.choice([each for each in self.wordings[fact] if "{S}" in each])
        return sentence(wording.format(value or self.values[fact], S=self.subject))

    def implied(self, fact: int, rng: Random) -> str:
        wording = rng.choice(self.wordings[fact])
        # A pronoun would need another form anywhere but at the start.
        fitting = [each for each in self.aliases if " " in each or "{S}" not in wording[1:]]
        alias = rng.choice([*fitting, *fitting, self.subject])
        return sentence(wording.format(self.values[fact], S=alias))


def distractor_example(filler: Sequence[str], rng: Random) -> Record:
    """One claim, whose value may be that of the neighbouring fact."""
    story, chance = _draw_story(rng), rng.random()
    asked, other = rng.sample(range(len(story.values)), 2)
    neighbour, right, near = story.named(other, rng), story.values[asked], story.values[other]
    if chance < 0.15:
        claim = story.named(asked, rng, mark(rng.choice([right, right, near])))
        return to_record(unverified(claim, [neighbour]), "distractor", (), rng)
    label = SUPPORTED if chance < 0.65 else REFUTED
    value = right if label == SUPPORTED else _marked(rng.choice([near, story.spare]), right)
    evidence, is_first = story.implied(asked, rng), rng.random() < 0.5
    if rng.random() < 0.3:
        evidence = _joined(evidence, rng.choice(filler))
    lead = "" if is_first else neighbour
    draft = Draft(story.named(asked, rng, value), label, [evidence], lead=lead)
    record = to_record(draft, "distractor", (), rng, restyles=False)
    [article] = record["articles"]
    after = [neighbour] * is_first + rng.sample(filler, rng.random() < 0.3)
    article["text"] = " ".join([article["text"], *after])
    if rng.random() < 0.3:
        record["articles"] += [{"text": text} for text in rng.sample(filler, rng.randint(1, 2))]
    return record


def retelling_example(filler: Sequence[str], rng: Random) -> Record:
    """Facts on a few subjects. A wrong one must not change the verdict of its neighbours."""
    told = [_retell(_draw_story(rng), filler, rng) for _ in range(rng.randint(1, 3))]
    for aside in rng.sample(filler, rng.choice([0, 0, 1, 2])):
        parts = [_Part(aside, SUPPORTED, (0, len(aside)))] * (rng.random() < 0.5)
        told.insert(rng.randint(0, len(told)), ({"text": aside}, parts))
    numbered = [(number, part) for number, (_, parts) in enumerate(told) for part in parts]
    return {
        **join_parts([(unmark(part.claim), [part.label]) for _, part in numbered]),
        "articles": [article for article, _ in told],
        "gold_evidence": [
            {**gold_span(article, part.evidence, part.label), "part": number}
            for number, (article, part) in enumerate(numbered)
            if part.evidence
        ],
        "gold_questioned": marked_spans(" ".join(part.claim for _, part in numbered)),
    }


def dissent_example(filler: Sequence[str], rng: Random) -> Record:
    """One article has another value: of the same fact in other words, or of another fact."""
    story = _draw_story(rng)
    asked, other = rng.sample(range(len(story.values)), 2)
    right = story.values[asked]
    # Dates that disagree often share their month.
    is_date = _YEAR.search(right) and _YEAR.search(story.spare)
    wrong = _YEAR.sub(story.spare[-4:], right) if is_date else story.spare
    fact, label = (asked, REFUTED) if rng.random() < 0.7 else (other, UNVERIFIED)
    odd = replace(story, values=[wrong] * len(story.values))
    # An article that stands alone has to say what it is about.
    words = [word for word in story.subject.split() if word[0].isupper()]
    nouns = [alias for alias in story.aliases if " " in alias]
    if story.subject.startswith("the ") and words and rng.random() < 0.7:
        form = rng.choice(["{} at {}", "{} known as {}", "{} of {}"])
        odd = replace(odd, subject=form.format(rng.choice(nouns), " ".join(words)))
    n_agreeing = rng.choice([0, 1, 1, 2, 3, 5, 8])
    said = {restated(story.named(asked, rng), rng): SUPPORTED for _ in range(n_agreeing)}
    said |= dict.fromkeys(rng.sample(filler, rng.choice([0, 0, 1, 2])), UNVERIFIED)
    articles = [[each] for each in (*said.items(), (odd.named(fact, rng), label))]
    rng.shuffle(articles)
    claim = story.named(asked, rng, _marked(right, wrong))
    title = rng.choice([None, None, sentence(story.subject)[:-1]])
    return crowd_record(claim, articles, verdict_of({label, *said.values()}), title)


def _marked(value: str, other: str) -> str:
    """Mark the words of a value that the other one lacks."""
    return " ".join(word if word in other.split() else mark(word) for word in value.split())


def _retell(story: _Story, filler: Sequence[str], rng: Random) -> tuple[Record, list[_Part]]:
    """Give an article, and claims that tell its facts again."""
    facts = sorted(rng.sample(range(len(story.values)), rng.randint(2, 3)))
    naming, wrong = rng.choice(facts), rng.choice([*facts, *facts, None])
    told = [fact for fact in facts if fact in (naming, wrong) or rng.random() < 0.85]
    tails = {fact: rng.choice(filler) for fact in told if rng.random() < 0.12}
    said = [(story.named if fact == naming else story.implied)(fact, rng) for fact in told]
    text, spans = join_sentences(map(_joined, said, map(tails.get, told), strict=True))
    evidence, parts = dict(zip(told, spans, strict=True)), list[_Part]()
    for fact in facts:
        label = REFUTED if fact == wrong else SUPPORTED if fact in told else UNVERIFIED
        value = {REFUTED: mark(story.spare), UNVERIFIED: mark(story.values[fact])}.get(label)
        claim = story.named(fact, rng, value)
        if parts and claim.lower().startswith(story.subject.lower()) and rng.random() < 0.6:
            claim = sentence(rng.choice(story.aliases) + claim[len(story.subject) :])
        parts.append(_Part(_joined(claim, tails.get(fact)), label, evidence.get(fact)))
    title = rng.choice([None, None, sentence(story.subject)[:-1]])
    return {"text": text, "title": title}, parts


def _joined(first: str, second: str | None) -> str:
    return sentence(f"{clause(first)}, and {clause(second)}") if second else first


def _draw_story(rng: Random) -> _Story:
    kind, line = rng.choice(
        [(k, line) for k, own in sections("stages").items() for line in own]
    )
    [pattern], aliases, *wordings = (field.split("; ") for field in line.split(" | "))
    subject = _SLOT.sub(lambda slot: names.value(slot[1], rng), pattern)
    values = _draw_values(kind, len(wordings) + 1, rng)
    spare = values.pop(rng.randrange(len(values)))
    # A person keeps one pronoun.
    unused = rng.choice(["he", "she"])
    aliases = [alias for alias in aliases if alias != unused]
    return _Story(subject, aliases, wordings, values, spare)


def _draw_values(kind: str, count: int, rng: Random) -> list[str]:
    if kind == "year":
        first = rng.randint(1850, 1995)
        years = sorted(rng.sample(range(first, first + 30), count))
        return [
            rng.choice(["", "", "", f"{names.value('month', rng)} "]) + str(y) for y in years
        ]
    values = [names.value(kind, rng) for _ in range(count)]
    return values if len(set(values)) == count else _draw_values(kind, count, rng)
