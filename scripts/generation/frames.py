"""Seeds of invented facts, each worded in two ways from a frame in relations.txt."""

import re
from functools import cache
from random import Random
from typing import NamedTuple

from . import names
from .grammar import mark, sentence
from .lexicon import sections
from .seeds import Seed

_SLOT = re.compile(r"\{(\w+)\}")
# Figures are changed in the text, and these do not exclude one another.
_NOT_BY_NAME = (*names.MEASURES, *"n small few year date percent money work invented".split())


class _Frame(NamedTuple):
    flags: str
    wordings: list[str]
    opposites: list[str]
    question: str


def invented_seed(rng: Random) -> Seed:
    kind, frame = rng.choice([(k, frame) for k, own in _frames().items() for frame in own])
    pronoun = rng.choice(["he", "she"]) if kind == "person" else "it"
    subject, rival = (names.subject(kind, rng, pronoun) for _ in range(2))
    if subject == rival:
        return invented_seed(rng)
    slots = _draw_slots(frame, kind, subject, rng)
    wordings, opposites, question = frame.wordings, frame.opposites, frame.question
    # Both sides of a frame must occur as the truth, or a word would give the label away.
    if len(opposites) == 1 and rng.random() < 0.3:
        wordings, opposites, question = opposites, wordings, ""
    stated, claimed = rng.choice(wordings), rng.choice(wordings)
    when = _when(rng) if "@" in frame.flags and rng.random() < 0.6 else ""
    claimed_when = rng.choice([when, when, "", f" in {when[-4:]}" if when else ""])

    def claim(wording: str = claimed, **changed: str) -> str:
        return _fill(wording, {**slots, **changed}, claimed_when)

    falsified = {}
    if opposites:
        falsified["direction"] = _mark_difference(claim(), claim(rng.choice(opposites)))
    if "~" in frame.flags:
        falsified["role"] = claim(S=mark(slots["O"]), O=mark(subject))
    first = next((s for s in _SLOT.findall(wordings[0]) if s != "S"), None)
    wrong = first and _other_value(first, kind, slots[first], rng)
    is_exclusive = first and "+" not in frame.flags and "!" not in frame.flags
    if first and wrong and is_exclusive and first not in _NOT_BY_NAME:
        falsified["name"] = claim(**{first: mark(wrong)})
    if "!" in frame.flags:
        falsified["name"] = claim(S=mark(rival))
    others = rng.sample([own for own in _frames()[kind] if own is not frame], 4)
    return Seed(
        claim(),
        (_fill(stated, slots, when),),
        tuple(
            _fill(rng.choice(f.wordings), _draw_slots(f, kind, subject, rng)) for f in others
        ),
        sentence(subject)[:-1],
        when == claimed_when,
        subject,
        pronoun,
        rival,
        "!" in frame.flags,
        falsified,
        _fill(claimed, slots, " " + mark(_when(rng)[1:]))
        if "@" in frame.flags and not when
        else "",
        (question.format(**slots), slots[first], wrong) if question and first and wrong else (),
    )


@cache
def _frames() -> dict[str, list[_Frame]]:
    def parse(line: str) -> _Frame:
        flags, wordings, opposites, question = map(str.strip, line.split("|"))
        return _Frame(
            flags, wordings.split("; "), re.findall(r"[^; ][^;]*", opposites), question
        )

    return {kind: list(map(parse, lines)) for kind, lines in sections("relations").items()}


def _draw_slots(frame: _Frame, kind: str, subject: str, rng: Random) -> dict[str, str]:
    slots = [slot for slot in _SLOT.findall(frame.wordings[0]) if slot != "S"]
    return {"S": subject, **{slot: _other_value(slot, kind, subject, rng) for slot in slots}}


def _other_value(slot: str, kind: str, taken: str, rng: Random) -> str:
    while True:
        if slot == "O":
            drawn = names.subject(kind, rng, rng.choice(["he", "she"]))
        else:
            drawn = names.value(slot, rng)
        if drawn != taken:
            return drawn


def _when(rng: Random) -> str:
    year, month, date = (names.value(slot, rng) for slot in ("year", "month", "date"))
    return rng.choice([f" in {year}", f" in {year}", f" in {month} {year}", f" on {date}"])


def _fill(wording: str, slots: dict[str, str], when: str = "") -> str:
    return sentence((wording if "{S}" in wording else "{S} " + wording).format(**slots) + when)


def _mark_difference(original: str, changed: str) -> str:
    known = set(re.findall(r"\w+", original.lower()))
    marked = re.sub(r"\w+", lambda w: w[0] if w[0].lower() in known else mark(w[0]), changed)
    return marked if marked != changed else mark(changed[:-1]) + "."
