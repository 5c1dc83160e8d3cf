"""Invent names, and values for the slots of a frame."""

from random import Random

from . import figures
from .lexicon import words

MEASURES = ("length", "area", "mass", "duration", "data", "power", "volume")
_FIGURES = {"n": (1.5, 6.5), "small": (1.1, 1.95), "few": (0.35, 1)}


def invent(rng: Random) -> str:
    syllables = rng.choices(words("syllables"), k=rng.choice([1, 2, 2]))
    return ("".join(syllables) + rng.choice(words("endings"))).capitalize()


def subject(kind: str, rng: Random, pronoun: str) -> str:
    def pick(name: str) -> str:
        return rng.choice(words(name))

    name = invent(rng)
    return rng.choice(
        {
            "person": lambda: [
                *[f"{pick(pronoun)} {name}", f"{pick(pronoun)} {pick('surname')}"] * 3,
                f"{pick('honorific')} {pick(pronoun)} {name}",
                name,
            ],
            "company": lambda: [*[f"{name} {pick('company kind')}"] * 3, name],
            "structure": lambda: [f"the {n} {pick('structure kind')}" for n in (name, name)],
            "place": lambda: [name, name, pick("city"), f"the town of {name}", f"Port {name}"],
            "work": lambda: [
                f"The {pick('title adjective')} {pick('title word')}",
                f"{pick('title word')} of {name}",
                f"the series {pick('title adjective')} {pick('title word')}",
            ],
            "product": lambda: [f"the {name} {pick('product kind')}"],
            "substance": lambda: [
                f"{prefix}{name.lower()}{pick('substance ending')}"
                for prefix in ("", "", "the compound ", "the protein ")
            ],
        }[kind]()
    )


def value(slot: str, rng: Random) -> str:
    if slot in _FIGURES:
        return figures.write(figures.draw(rng, *_FIGURES[slot]))
    if slot in MEASURES:
        return f"{figures.write(figures.draw(rng, 0.35, 3.8))} {rng.choice(words(slot))}"
    if slot in ("person", "company", "work"):
        return subject(slot, rng, rng.choice(["he", "she"]))
    name, year = invent(rng), rng.randint(1780, 2025)
    day, month = rng.randint(1, 28), rng.choice(words("month"))
    amount = rng.choice(
        [value("n", rng), f"{figures.write(figures.draw(rng, 0.3, 2.9))} {_scale(rng)}"]
    )
    return rng.choice(
        {
            "invented": [name],
            "place": [name, *rng.choices(words("city"), k=2)],
            "region": [f"{name} Province", f"{name} County"],
            "school": [f"{name} College", f"the University of {rng.choice(words('city'))}"],
            "year": [str(year)],
            "date": [f"{day} {month} {year}", f"{month} {day}, {year}"],
            "percent": [f"{rng.randint(2, 95)}%", f"{rng.randint(11, 199) / 10:g}%"],
            "money": [rng.choice("$$£€") + amount, f"{amount} {rng.choice(words('currency'))}"],
        }.get(slot)
        or words(slot)
    )


def _scale(rng: Random) -> str:
    return rng.choice(["million", "million", "billion"])
