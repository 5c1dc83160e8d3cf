"""Change a claim so that its evidence contradicts it, or so that it still holds."""

import re
from collections.abc import Iterator
from random import Random

from . import figures, names
from .grammar import is_negative, main_verb, mark, negate
from .lexicon import counterparts, words
from .seeds import Seed

NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}\b(?![ -][A-Z0-9])")
_PLACE_BEFORE = (" in ", " at ", " near ", " from ")
_CALENDAR = ("month", "weekday")
_UNITS = (*names.MEASURES, "currency", "scale")
_ASIDE = re.compile(
    r" \([^()]*\)|, (?:which|who|where|while|including|making|with) [^,]*(?=\.\Z)"
)
_FRONTED = re.compile(r"((?:In|On|During|After|By) [^,]{3,25}), (.+)\.")
_TRAILING = re.compile(r"([^,]+) ((?:in|on) (?:\w+ ){0,2}\d{4})\.")

Swap = tuple[str, re.Match[str], str]
"""A kind of change, the words to replace, and what replaces them."""


def replace(found: re.Match[str], new: str) -> str:
    return found.string[: found.start()] + new + found.string[found.end() :]


def falsify(seed: Seed, rng: Random) -> str | None:
    """Give a false claim, marked. Each kind of change that is possible is as likely."""
    by_kind = {kind: [claim] for kind, claim in (seed.falsified or {}).items()}
    for kind, found, new in swaps(seed, rng):
        by_kind.setdefault(kind, []).append(replace(found, mark(new)))
    if negated := negate(seed.claim, rng):
        by_kind["negation"] = [negated]
    return rng.choice(rng.choice(list(by_kind.values()))) if by_kind else None


def swaps(seed: Seed, rng: Random) -> Iterator[Swap]:
    """Yield changes to what both the claim and its evidence say."""
    claim, evidence = seed.claim, " ".join(seed.evidence)
    if is_negative(claim):
        return
    found = [*_figure_swaps(claim, rng)]
    if seed.falsified is None:
        found += [*_name_swaps(seed, rng), *_opposite_swaps(claim, rng)]
    for kind, old, new in found:
        is_shared = re.search(rf"(?<!\w){re.escape(old.group())}(?!\w)", evidence)
        is_in_name = old.group() in (seed.subject or seed.title or "").split()
        if (is_shared or kind == "direction") and not is_in_name and new not in evidence:
            yield kind, old, new


def reword(text: str, rng: Random) -> str:
    """Say the same, or less, in other words."""
    if rng.random() < 0.5:
        text = _ASIDE.sub("", text)
    if rng.random() < 0.5:
        if fronted := _FRONTED.fullmatch(text):
            when, rest = fronted.groups()
            text = f"{rest[0].upper()}{rest[1:]} {when[0].lower()}{when[1:]}."
        elif (trailing := _TRAILING.fullmatch(text)) and main_verb(text):
            rest, when = trailing.groups()
            text = f"{when[0].upper()}{when[1:]}, {re.sub(r'^The ', 'the ', rest)}."
    synonyms = counterparts("synonyms")
    return re.sub(r"\b[a-z]+\b", lambda w: rng.choice([w[0], *synonyms.get(w[0], ())]), text)


def _figure_swaps(claim: str, rng: Random) -> Iterator[Swap]:
    def other(word: str, kind: str) -> str:
        return rng.choice([entry for entry in words(kind) if entry != word])

    for year in figures.exact(figures.YEAR, claim):
        yield "date", year, figures.other_year(year.group(), rng)
    for kind in _CALENDAR:
        for found in re.finditer(rf"(?<= )(?:{'|'.join(words(kind))})\b", claim):
            yield "date", found, other(found.group(), kind)
    for number in figures.exact(figures.NUMBER, claim):
        if figures.is_day(number):
            yield "date", number, str((int(number.group()) + rng.randint(0, 20)) % 28 + 1)
            continue
        yield "number", number, figures.other_number(number.group(), rng)
        for kind in _UNITS:
            units = re.compile(f"(?:{'|'.join(words(kind))})\\b")
            if unit := units.match(claim, number.end() + 1):
                yield "unit", unit, other(unit.group(), kind)
        rates = re.compile(
            rf"(?:(?<= a )|(?<= per )|(?<= each ))(?:{'|'.join(words('period'))})\b"
        )
        if rate := rates.search(claim, number.end()):
            yield "unit", rate, other(rate.group(), "period")


def _name_swaps(seed: Seed, rng: Random) -> Iterator[Swap]:
    # With another subject a claim is unverified, not false.
    verb = main_verb(seed.claim)
    for found in NAME.finditer(seed.claim, verb.end if verb else len(seed.claim)):
        name, before = found.group(), seed.claim[: found.start()]
        if name in (seed.title or "") or any(name in words(kind) for kind in _CALENDAR):
            continue
        listed = [kind for kind in ("country", "nationality", "city") if name in words(kind)]
        if listed or before.endswith(_PLACE_BEFORE):
            yield "name", found, names.value(listed[0] if listed else "place", rng)
        elif not before.endswith(" the "):
            yield "name", found, names.value("person" if " " in name else "surname", rng)


def _opposite_swaps(claim: str, rng: Random) -> Iterator[Swap]:
    opposites = counterparts("opposites")
    for word in re.finditer(r"(?<= )(?<! at )[a-z]+(?= )", claim):
        if word.group() in opposites and word.group() != "with":
            yield "direction", word, rng.choice(opposites[word.group()])
