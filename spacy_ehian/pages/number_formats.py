"""Show a spreadsheet's number or date as its cell's format does."""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"((?:{_LITERAL}|[^;])*+);?")
_DIGITS = re.compile(r"[#0?]+(?:,[#0?]+)*(?:\.(?P<decimals>[#0?]*))?(?P<scale>,*)")
_TOKEN = re.compile(rf"{_LITERAL}|{_DIGITS.pattern}|General|.", re.I)
_CURRENCY = re.compile(r"\[\$([^-\]]*)")
# A cell keeps 15 digits, and rounds halves up.
_CELL_DIGITS = Context(15, ROUND_HALF_UP)
_ROOMY = Context(1000, ROUND_HALF_UP)


def format_value(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(_CELL_DIGITS.create_decimal(repr(value)), number_format)
    if isinstance(value, datetime.date):
        return _format_date(value, re.sub(_LITERAL, "", number_format).lower())
    if isinstance(value, datetime.time):
        return _format_time(value)
    return str(value)


def _format_number(number: Decimal, number_format: str) -> str:
    plain = f"{number.normalize():f}"
    sections = _SECTION.findall(number_format)[:-1] or [""]
    # The sections are for positive numbers, negative ones and zero.
    index = 1 if number < 0 else 2 if number == 0 else 0
    index = index if index < len(sections) else 0
    tokens = list(_TOKEN.finditer(sections[index]))
    slots = [token for token in tokens if _DIGITS.fullmatch(token[0]) or token[0] == "General"]
    if number_format.startswith(";;"):
        return ""
    # Fractions, exponents and conditions are rare, and the plain number is as true.
    if len(slots) != 1 or re.search(r"\[[<>=]", number_format):
        return plain
    size = abs(number) * 100 ** sum(token[0] == "%" for token in tokens)
    text = "".join(
        _digits(size, t) if t is slots[0] else _literal(t[0]) for t in tokens
    ).strip()
    # Accounts show a loss in brackets or in red. The model needs the sign.
    return f"-{text.strip('()')}" if number < 0 and "-" not in text else text


def _digits(size: Decimal, slot: re.Match[str]) -> str:
    if slot[0] == "General":
        return f"{size.normalize():f}"
    decimals, whole_slot = slot["decimals"] or "", slot[0].partition(".")[0].rstrip(",")
    size = _ROOMY.quantize(size.scaleb(-3 * len(slot["scale"])), Decimal(10) ** -len(decimals))
    whole, _, fraction = f"{size:{',' * (',' in whole_slot)}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return whole.zfill(whole_slot.count("0")) + f".{fraction}" * bool(fraction)


def _literal(token: str) -> str:
    if currency := _CURRENCY.match(token):
        return currency[1]
    return "" if token[0] in "[_*" else token.strip('"').removeprefix("\\")


def _format_date(value: datetime.date, codes: str) -> str:
    """Write the month as a word, since the order of day and month differs by country."""
    parts = [str(value.day), calendar.month_name[value.month], str(value.year)]
    is_shown = ["d" in codes, "d" in codes or ("m" in codes and "h" not in codes), "y" in codes]
    shown = [part for part, is_in in zip(parts, is_shown, strict=True) if is_in]
    if "h" in codes and isinstance(value, datetime.datetime):
        is_midnight = value.time() == datetime.time()
        shown += [_format_time(value.time())] * (not (shown and is_midnight))
    return " ".join(shown or parts)


def _format_time(value: datetime.time) -> str:
    return value.isoformat("seconds" if value.second else "minutes")
