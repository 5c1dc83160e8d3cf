"""What cases are made of: written facts, and real text with its edits.

None of this is shared with the code that generates training data.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import srsly

_WORD = re.compile(r"[a-z]{4,}|\d+")
_NEGATIVE = re.compile(r"\b(?:not|no|never|neither|nor|without|only|if|or)\b|n't", re.I)
_VAGUE = re.compile(
    r"\b(?:than|over|under|about|around|least|most|nearly|almost|approximately|some|up to)\b"
)
_VERB = re.compile(r"^(?:(?!\b(?:that|which|who|when|because)\b)[^,])+?\b(?:is|was|are|were)\b")
YEAR = re.compile(r"(?<=\b[Ii]n )(?:1[5-9]|20)\d\d\b(?![-–/]|s| and| to)")
COUNT = re.compile(r"(?<= )(?!(?:1[5-9]|20)\d\d\b)[1-9]\d{1,5}(?= [a-z]+s\b)")
_NAME = re.compile(r"(?<=ed by )[A-Z][a-z]+ [A-Z][a-z]+\b(?! [A-Z]|'|-|,| and)")
_UNITS = {"years": "weeks", "days": "years", "miles": "yards", "million": "thousand"}
_UNIT = re.compile(rf"(?<=\d )(?:{'|'.join(_UNITS)})\b")
_PAIRS = (
    "increases decreases, increased decreased, higher lower, promotes inhibits, "
    "largest smallest, before after, won lost, improves worsens"
)
_OPPOSITES = {a: b for p in _PAIRS.split(", ") for a, b in (p.split(), p.split()[::-1])}
_DIRECTION = re.compile(rf"\b(?:{'|'.join(_OPPOSITES)})\b")
_SPELLED = dict(enumerate("two three four five six seven eight nine ten".split(), 2))
_DIGITS = {word: str(number) for number, word in _SPELLED.items()}
_SMALL_NUMBER = re.compile(rf"(?<= )(?:{'|'.join(_DIGITS)})(?= [a-z]+s\b)")
_FRONTED = re.compile(r"In (\d{4}),? (.+)\.")
_OTHER_NAMES = ("Walter Pruitt", "Irene Castell", "Samuel Okoro", "Lena Hartwig")


@dataclass
class Fact:
    """A sentence, with a rewording, false versions by kind of edit, and its subject."""

    sentence: str
    reworded: str | None
    edits: dict[str, str]
    aside: str
    """On the same subject, but silent on the point."""
    subject: str = ""
    by_pronoun: dict[str, str] = field(default_factory=dict)
    """The sentence, the aside and the edits, with a pronoun for the subject."""
    of_another: str = ""
    """A false version, said of another subject."""
    answers: tuple[str, str, str] | None = None
    """A question, its answer, and a wrong answer."""


def read_written(part: str, file: str = "written.txt") -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = {}
    for line in Path(__file__).with_name(file).read_text("utf8").splitlines():
        if line.startswith("["):
            rows = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            rows.append(line.split(" | "))
    return {
        name: [row for i, row in enumerate(rows) if (i % 3 == 2) == (part == "dev")]
        for name, rows in sections.items()
    }


def written_facts(rows: list[list[str]]) -> Iterator[Fact]:
    for subject, pronoun, other, says, reworded, aside, *answers, listed in rows:
        edits = dict(edit.split(": ") for edit in listed.split("; "))
        predicates = {**edits, "sentence": says, "aside": aside}
        yield Fact(
            _sentence(subject, says),
            _sentence(subject, reworded),
            {kind: _sentence(subject, text) for kind, text in edits.items()},
            _sentence(subject, aside),
            subject,
            {kind: _sentence(pronoun, text) for kind, text in predicates.items()},
            _sentence(other, next(iter(edits.values()))),
            tuple(answers),
        )


def real_facts(corpus: Path, part: str, rng: random.Random) -> Iterator[Fact]:
    """Take supported claims and Wikipedia sentences that can be made false by one edit."""
    seen = set()
    for name in ("fm2", "scifact"):
        for row in srsly.read_jsonl(corpus / name / f"{part}.jsonl"):
            title = row["articles"][0]["title"] or ""
            gold = [_text_of(row, span) for span in row["gold_evidence"]]
            others = [s for a in row["articles"] for s in _plain_sentences(a["text"])]
            sentences = [row["claim"]] * (row["label"] == "supported") + others * (
                name == "fm2"
            )
            for sentence in filter(_is_plain, sentences):
                point = _words(sentence) - _words(title)
                asides = [s for s in others if s not in (*gold, sentence)]
                asides = [s for s in asides if not point & _words(s)]
                if asides and sentence not in seen and (edits := edit(sentence, rng)):
                    seen.add(sentence)
                    yield _real_fact(sentence, edits, rng.choice(asides), title)


def filler(corpus: Path, part: str) -> list[str]:
    """Real sentences on a subject that no fact has."""
    rows = srsly.read_jsonl(corpus / "climate-fever" / f"{part}.jsonl")
    return sorted({s for r in rows for a in r["articles"] for s in _plain_sentences(a["text"])})


def edit(sentence: str, rng: random.Random) -> dict[str, str]:
    if _NEGATIVE.search(sentence):
        return {}
    changes = {
        "negation": (_VERB, lambda found: f"{found} not"),
        "date": (YEAR, lambda found: str(int(found) - rng.randint(3, 15))),
        "name": (_NAME, lambda found: rng.choice(_OTHER_NAMES)),
        "direction": (_DIRECTION, _OPPOSITES.get),
    }
    if not _VAGUE.search(sentence):
        changes["number"] = (COUNT, lambda found: str(int(found) * rng.choice([2, 3, 10])))
        changes["unit"] = (_UNIT, _UNITS.get)
    return {
        kind: sentence[: match.start()] + change(match.group()) + sentence[match.end() :]
        for kind, (pattern, change) in changes.items()
        if (match := pattern.search(sentence))
    }


def _real_fact(sentence: str, edits: dict[str, str], aside: str, title: str) -> Fact:
    reworded = _SMALL_NUMBER.sub(lambda found: _DIGITS[found.group()], sentence)
    if fronted := _FRONTED.fullmatch(reworded):
        reworded = f"{_sentence(fronted[2], 'in')[:-1]} {fronted[1]}."
    fact = Fact(sentence, reworded if reworded != sentence else None, edits, aside)
    if title and sentence.startswith((f"{title} is ", f"{title} was ")):
        fact.subject = title
    if (year := YEAR.search(sentence)) and "date" in edits and year.start() > 3:
        asked = f"{sentence[: year.start()]}which year{sentence[year.end() : -1]}?"
        fact.answers = (asked, year.group(), edits["date"][year.start() : year.end()])
    return fact


def _sentence(subject: str, predicate: str) -> str:
    return f"{subject[0].upper()}{subject[1:]} {predicate}."


def _text_of(row: dict, span: dict) -> str:
    return row["articles"][span["article"]]["text"][span["start"] : span["end"]]


def _plain_sentences(text: str) -> list[str]:
    return list(filter(_is_plain, re.split(r"(?<=[a-z]{3}\.) (?=[A-Z])", text)))


def _is_plain(text: str) -> bool:
    """One whole sentence of moderate length."""
    return bool(re.fullmatch(r'[A-Z][^.?!;:"\n]+\.', text)) and 6 <= len(text.split()) <= 28


def _words(text: str) -> set[str]:
    return {word[:5] for word in _WORD.findall(text.lower())}
