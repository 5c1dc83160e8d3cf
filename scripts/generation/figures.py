"""Find, change, compare and spell out the numbers and years in a sentence."""

import re
from random import Random

from .lexicon import words

YEAR = re.compile(r"(?<![\w$£€.,–/-])(?:1[4-9]|20)\d\d(?![\w%–/-]|[.,]\d)")
NUMBER = re.compile(
    rf"(?<![\w.,–/:-])(?!{YEAR.pattern})(?:\d{{1,3}}(?:,\d{{3}})+|[1-9]\d*(?:\.\d+)?|0\.\d+)"
    r"(?![\w–/:-]|[.,]\d)"
)
_MONTHS = "|".join(words("month"))
_VAGUE_BEFORE = re.compile(
    r"\b(?:than|over|under|about|around|least|most|nearly|almost|approximately|some|up to"
    r"|roughly|between|before|after|since|until|estimated|and|or|above|below)\W+\Z",
    re.I,
)
_DAY = re.compile(rf"(?:{_MONTHS}) \d+\Z|\A\d+ (?:{_MONTHS})")
_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_SPELLED = re.compile(rf"(?<![\w-])(?:{'|'.join(_ONES[2:] + _TENS)})(?![\w-])")
ABOVE = ("more than", "more than", "over", "at least", "above", "upwards of", "no fewer than")
BELOW = ("less than", "fewer than", "under", "at most", "below", "no more than")
NEAR = ("about", "around", "roughly", "approximately", "some", "close to")


def exact(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Find the figures that no word such as "about" or "before" makes vague."""
    return [m for m in pattern.finditer(text) if not _VAGUE_BEFORE.search(text[: m.start()])]


def is_day(found: re.Match[str]) -> bool:
    text = found.string
    return bool(_DAY.search(text[: found.end()]) or _DAY.match(text[found.start() :]))


def value_of(figure: str) -> float:
    return float(figure.replace(",", ""))


def write(value: float) -> str:
    return f"{round(value, 3):,.12g}"


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def draw(rng: Random, low: float, high: float) -> float:
    """Draw a whole number between two powers of ten, often a round one."""
    return rounded(int(10 ** rng.uniform(low, high)), rng.choice([1, 2, 2, 2, 3, 6]))


def other_number(figure: str, rng: Random) -> str:
    value = value_of(figure)
    digits = len(re.sub(r"\D", "", figure).strip("0"))
    while True:
        swapped = re.sub(r"(\d)(\D?)(\d)", r"\3\2\1", figure, count=1)
        scaled = rounded(value * 2 ** rng.uniform(-2, 2), digits + (value < 100))
        other = rng.choice(
            [
                value * 10,
                value / 10,
                value_of(swapped),
                value + rng.randint(-3, 3),
                *[scaled] * 3,
            ]
        )
        other = other if "." in figure else round(other)
        if other > 0 and abs(other - value) > (0.08 * value if value > 100 else 0):
            return write(other)


def other_year(year: str, rng: Random) -> str:
    gap = rng.choice([1, 2, 10, rng.randint(1, 9), rng.randint(3, 40), 100])
    return str(int(year) + (gap if int(year) + gap < 2026 and rng.random() < 0.5 else -gap))


def bound(value: float, holds: bool, rng: Random) -> tuple[str, list[float]]:
    """Give a comparison such as "over {}" with its figures, true of `value` or not."""

    def beside(direction: int, least: float = 0.08) -> float:
        while True:
            factor = (1 + rng.choice([least, 0.3, 1]) * rng.uniform(1, 2.5)) ** direction
            other = rounded(value * factor, rng.choice([1, 2, 2, 3]))
            other = round(other) if value >= 10 else round(other, 2)
            if (other / value) ** direction > 1 + least:
                return other

    kind, side = rng.choice(["side", "side", "side", "between", "near"]), rng.choice([1, -1])
    if kind == "side":
        return f"{rng.choice(ABOVE if side > 0 else BELOW)} {{}}", [
            beside(-side if holds else side)
        ]
    if kind == "near":
        close = rounded(value, 1 if abs(rounded(value, 1) / value - 1) < 0.06 else 2)
        return f"{rng.choice(NEAR)} {{}}", [close if holds else beside(side, 0.5)]
    first = beside(side)
    second = beside(-side) if holds else rounded(first * rng.choice([1.5, 2, 3]) ** side, 2)
    return "between {} and {}", sorted([first, second])


def period(year: int, holds: bool, rng: Random) -> str:
    """Give a time such as "before 1950", which `year` is in or not."""
    side, gap = rng.choice([1, -1]), rng.choice([rng.randint(1, 6), rng.randint(3, 40)])
    miss = 0 if holds else side * rng.randint(1, 4)
    kind = rng.choice(["side", "side", "side", "between", "decade", "century"])
    if kind == "side":
        word = rng.choice(["after", "later than"] if side > 0 else ["before", "prior to"])
        return f"{word} {year - side * gap if holds else year + side * gap}"
    if kind == "between":
        start = year - rng.randint(1, gap) + miss * (gap + 2)
        return f"between {start} and {start + gap + 1}"
    century = (year - 1) // 100 + 1 + (miss and side)
    if kind == "century" and century <= 21:
        return f"in the {century}{'st' if century == 21 else 'th'} century"
    return f"in the {year // 10 + miss}0s"


def spell(number: int) -> str:
    if number < 20:
        return _ONES[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f"-{_ONES[number % 10]}" if number % 10 else "")
    size, name = next(scale for scale in _SCALES if number >= scale[0])
    head, rest = divmod(number, size)
    joint = " and " if rest < 100 else " "
    return f"{spell(head)} {name}" + (joint + spell(rest) if rest else "")


def in_digits(text: str) -> str:
    def convert(found: re.Match[str]) -> str:
        word = found.group()
        return str(_ONES.index(word) if word in _ONES else 10 * _TENS.index(word) + 20)

    return _SPELLED.sub(convert, text)


def reword(text: str, rng: Random) -> str:
    """Write each number another way, at the same value."""

    def convert(found: re.Match[str]) -> str:
        value, figure = value_of(found.group()), found.group()
        has_sign = re.search(r"[$£€]\W?\Z", text[: found.start()])
        if "." in figure or has_sign or is_day(found):
            return figure
        forms = [] if YEAR.fullmatch(str(int(value))) else [str(int(value))]
        if value < 1000 or rounded(value, 3) == value:
            forms += [spell(int(value))] * 3
        if 1000 < value < 10_000 and value % 100 == 0 and value % 1000:
            forms += [f"{spell(int(value) // 100)} hundred"] * 6
        if value >= 10**6 and rounded(value, 3) == value:
            forms += [f"{write(value / 10**6)} million"] * 4
        return rng.choice(forms or [figure])

    return NUMBER.sub(convert, text).replace("%", rng.choice([" percent", " per cent"]))
