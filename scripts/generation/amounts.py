"""Examples in which an amount, a date or a time is written in two ways."""

import datetime
from collections.abc import Callable
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED

from ..corpora.records import Record
from . import figures, names
from .drafts import Draft, to_record
from .grammar import mark, sentence
from .lexicon import phrase

Ways = tuple[list[str], list[str]]
"""Ways to write one value, and ways to write other values."""

# For each quantity: its units, each with its size and its spellings.
_UNITS: dict[str, list[tuple[float, str]]] = {
    "length": [
        (0.01, "cm centimetres centimeters"),
        (1, "m metres meters"),
        (1e3, "km kilometres kilometers"),
    ],
    "mass": [
        (1e-3, "mg milligrams"),
        (1, "g grams"),
        (1e3, "kg kilograms kilos"),
        (1e6, "t tonnes"),
    ],
    "volume": [(1, "ml millilitres mL"), (1e3, "litres liters L")],
    "power": [
        (1, "W watts"),
        (1e3, "kW kilowatts"),
        (1e6, "MW megawatts"),
        (1e9, "GW gigawatts"),
    ],
    "data": [(1, "MB megabytes"), (1e3, "GB gigabytes"), (1e6, "TB terabytes")],
}
_UNLIKE_UNITS = {
    "length": "ft feet miles yards inches",
    "mass": "lb ounces",
    "volume": "gallons pints",
}
_DURATIONS = [
    (60, "second", "minute"),
    (60, "minute", "hour"),
    (24, "hour", "day"),
    (7, "day", "week"),
    (12, "month", "year"),
]
_CURRENCIES = [
    ("$", "dollars", "USD"),
    ("€", "euros", "EUR"),
    ("£", "pounds", "GBP"),
    ("¥", "yen", "JPY"),
]
_SCALES: list[tuple] = [
    (1e3, " thousand", "k", "K"),
    (1e6, " million", "M", "m"),
    (1e9, " billion", "B", "bn"),
]
_FRACTIONS = {
    10: "a tenth",
    20: "a fifth",
    25: "one quarter",
    50: "half",
    75: "three quarters",
    40: "two fifths",
}


def amount_example(rng: Random) -> Record:
    kind = rng.choice([*_WRITERS, "money", "money", "day", "day", "duration"])
    same, different = _WRITERS[kind](kind, rng)
    subject = names.subject(rng.choice(["company", "structure", "product"]), rng, "it")
    frames = [phrase(f"stating {kind}", rng, "{}") for _ in range(2)]
    frames[1] = rng.choice(frames) if kind in ("length", "mass", "volume") else frames[0]
    # A day with no year may be claimed, but would not be evidence for one with a year.
    stated, holds = rng.choice(same[:-2] if kind == "day" else same), rng.random() < 0.55
    others = [way for way in (same if holds else different) if way != stated]
    claim, evidence = (
        sentence(frame.replace("@", subject).format(value))
        for frame, value in zip(frames, (mark(rng.choice(others)), stated), strict=True)
    )
    other_kind = rng.choice([each for each in _WRITERS if each != kind])
    aside = phrase(f"stating {other_kind}", rng, _WRITERS[other_kind](other_kind, rng)[0][0])
    draft = Draft(
        claim,
        SUPPORTED if holds else REFUTED,
        [evidence],
        [sentence(aside.replace("@", subject))],
    )
    return to_record(draft, f"amount-{kind}", [], rng, restyles=False)


def _measure(kind: str, rng: Random) -> Ways:
    place = rng.randrange(len(_UNITS[kind]) - 1)
    pair = _UNITS[kind][place : place + 2]
    value = pair[1][0] * rng.choice(
        [rng.randint(1, 9), rng.randint(2, 99) / 10, rng.randint(10, 400)]
    )

    def ways(amount: float) -> list[str]:
        return [
            f"{figures.write(amount / size)} {rng.choice(words.split())}"
            for size, words in pair * 2
        ]

    figure = figures.write(value / pair[1][0])
    unlike = [
        f"{figure} {rng.choice(words.split())}"
        for words in (pair[0][1], _UNLIKE_UNITS.get(kind, pair[0][1]))
    ]
    return ways(value), [*ways(value * rng.choice([0.1, 10, 2, 0.5, 3, 1.5])), *unlike]


def _duration(kind: str, rng: Random) -> Ways:
    size, small, large = rng.choice(_DURATIONS)

    def ways(count: float) -> list[str]:
        found = [f"{count * size:g} {small}s", f"{count:g} {large}{'s' * (count != 1)}"]
        whole = figures.spell(int(count))
        if count % 1:
            return [
                *found,
                f"{whole} and a half {large}s"
                if count > 1
                else f"half a {large}".replace("a h", "an h"),
            ]
        return [*found, f"{whole} {large}{'s' * (count != 1)}"]

    count, other = rng.sample([1, 2, 3, 4, 5, 6] + [0.5, 1.5, 2.5] * (size != 7), 2)
    return ways(count), [*ways(other), f"{count + 0:g} {small}s"]


def _money(kind: str, rng: Random) -> Ways:
    currency, foreign = rng.sample(_CURRENCIES, 2)
    scale, other_scale = rng.sample([*_SCALES, (1, ""), (1, "")], 2)
    figure = rng.randint(2, 999) / rng.choice([1, 1, 10] if scale[0] > 1 else [1])

    def ways(amount: float, scale: tuple, currency: tuple[str, ...]) -> list[str]:
        size, *words = scale
        sign, name, code = currency
        full, short = figures.write(amount * size), figures.write(amount)
        found = [f"{sign}{short}{word}" for word in words] + [f"{sign}{full}", f"{code} {full}"]
        return [*found, f"{short}{words[0]} {name}", f"{full} {name}"]

    different = ways(figure, scale, foreign)
    different += ways(
        figures.value_of(figures.other_number(f"{figure:g}", rng)), scale, currency
    )
    different += ways(figure, other_scale, currency) if other_scale != scale else []
    return ways(figure, scale, currency), different


def _day(kind: str, rng: Random) -> Ways:
    day = datetime.date(rng.randint(1995, 2029), rng.randint(1, 12), rng.randint(1, 28))

    def ways(date: datetime.date) -> list[str]:
        month, number = f"{date:%B}", date.day
        full = [f"{number} {month} {date.year}", f"{month} {number}, {date.year}"]
        short = [f"{date:%b} {number}, {date.year}", f"{number} {month}", f"{month} {number}"]
        return [str(date), str(date), *full, *short]

    moved = rng.choice(
        [
            day + datetime.timedelta(rng.choice([-9, -2, 1, 3, 10])),
            day.replace(month=(day.month + rng.randint(0, 10)) % 12 + 1),
        ]
    )
    return ways(day), [*ways(moved), rng.choice(ways(day.replace(year=day.year - 1))[:-2])]


def clock_times(hour: int, minute: int) -> list[str]:
    twelve, half = (hour - 1) % 12 + 1, "am" if hour < 12 else "pm"
    short = f"{twelve}:{minute:02}" if minute else str(twelve)
    return [
        f"{hour:02}:{minute:02}",
        f"{short} {half}",
        f"{twelve}:{minute:02} {half.upper()}",
        f"{short} {half[0]}.m.",
    ]


def _time(kind: str, rng: Random) -> Ways:
    hour, minute = rng.randint(1, 23), rng.choice([0, 0, 15, 30, 45, rng.randint(1, 59)])
    other = rng.choice(
        [((hour + rng.choice([12, 12, 1, 2, -1, -2])) % 24, minute), (hour, (minute + 30) % 60)]
    )
    return clock_times(hour, minute), clock_times(*other)


def _share(kind: str, rng: Random) -> Ways:
    same, other = (
        [f"{n}%", f"{n} per cent", _FRACTIONS[n]] for n in rng.sample(list(_FRACTIONS), 2)
    )
    return same, other


def _count(kind: str, rng: Random) -> Ways:
    def ways(power: int) -> list[str]:
        return [
            f"10{'⁰¹²³⁴⁵⁶⁷⁸⁹'[power]}",
            f"10^{power}",
            f"{10**power:,}",
            figures.spell(10**power),
        ]

    power, other = rng.sample(range(2, 10), 2)
    return ways(power), [*ways(other), *[f"10{power}"] * 3]


_WRITERS: dict[str, Callable[[str, Random], Ways]] = {
    **dict.fromkeys(_UNITS, _measure),
    "duration": _duration,
    "money": _money,
    "day": _day,
    "time": _time,
    "share": _share,
    "count": _count,
}
