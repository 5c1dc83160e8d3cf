"""Read the word lists, phrases and frames beside this file."""

import re
from functools import cache
from pathlib import Path
from random import Random

_CHOICE = re.compile(r"\[([^\]]*)\]")


@cache
def sections(name: str) -> dict[str, list[str]]:
    """Give a file's lines, by the [heading] above them."""
    found: dict[str, list[str]] = {}
    for line in Path(__file__).with_name(f"{name}.txt").read_text("utf8").splitlines():
        if re.fullmatch(r"\[[a-z ]+\]", line):
            lines = found[line[1:-1]] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


@cache
def words(name: str) -> list[str]:
    [line] = sections("words")[name]
    return line.split(", ")


@cache
def counterparts(name: str) -> dict[str, list[str]]:
    """Read a list of pairs of words, both ways."""
    table: dict[str, list[str]] = {}
    for entry in words(name):
        one, other = (word.replace("_", " ") for word in entry.split())
        table.setdefault(one, []).append(other)
        table.setdefault(other, []).append(one)
    return table


def phrase(name: str, rng: Random, statement: str = "") -> str:
    frame = rng.choice(sections("phrases")[name])
    frame = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("/")), frame)
    return frame.replace("{}", statement)
