"""Just enough English to negate a sentence, ask it, and put it inside another."""

import re
from functools import cache
from random import Random
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from .lexicon import words

# These enclose the questioned words of a claim until its record is made.
OPEN, CLOSE = "⟦", "⟧"

_AUXILIARIES = frozenset("is are was were can will could may must should".split())
_HAVE = {"has": "does", "have": "do", "had": "did"}
_PARTICIPLE = re.compile(r" (?:\w+ly |also )?(?:\w+(?:ed|en|wn)|made|won|led|become|sold)\b")
_NEGATIVE = re.compile(r"\b(?:not|no|never|neither|nor|none|nothing|cannot|if)\b|n['’]t", re.I)
_OPENS_CLAUSE = frozenset("that which who when while because although after where as".split())
_BEFORE_NOUN = frozenset("the a an to of and or in its his her their with by for".split())


class Verb(NamedTuple):
    start: int
    end: int
    auxiliary: str
    lemma: str
    """Empty if the verb is itself the auxiliary."""


def mark(text: str) -> str:
    return OPEN + text + CLOSE


def unmark(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def sentence(text: str) -> str:
    first = len(text) - len(text.lstrip(OPEN))
    text = text[:first] + text[first].upper() + text[first + 1 :]
    return text if unmark(text).endswith((".", "?", "!", ":")) else text + "."


def clause(text: str) -> str:
    """Undo `sentence`, leaving a name its capital."""
    if text.split()[0].lower().strip(",") in STOP_WORDS:
        text = text[0].lower() + text[1:]
    return text.removesuffix(".")


def is_negative(text: str) -> bool:
    return _NEGATIVE.search(text) is not None


def main_verb(text: str) -> Verb | None:
    """Find the first finite verb, unless a subordinate clause comes before it."""
    previous = None
    for word in re.finditer(r"[\w'’-]+", text):
        form, rest = word.group(), text[word.end() :]
        if form.lower() in _OPENS_CLAUSE:
            return None
        if previous and previous not in _BEFORE_NOUN:
            if form in _AUXILIARIES or (form in _HAVE and _PARTICIPLE.match(rest)):
                return Verb(*word.span(), form, "")
            if form in _HAVE:
                return Verb(*word.span(), _HAVE[form], "have")
            if form in _verb_forms() and not rest.startswith((" by ", " of ", ",")):
                return Verb(*word.span(), *_verb_forms()[form])
        previous = form.lower()
    return None


def negate(text: str, rng: Random) -> str | None:
    """Negate the main verb, and mark the change."""
    if is_negative(text) or not (verb := main_verb(text)):
        return None
    form = text[verb.start : verb.end]
    forms = [f"{verb.auxiliary} not {verb.lemma}".strip()] * 4
    if verb.auxiliary not in ("can", "will", "may"):
        forms.append(f"{verb.auxiliary}n't {verb.lemma}".strip())
    forms.append(f"never {form}" if verb.lemma else f"{form} never")
    if verb.lemma not in ("", "have"):
        forms.append(f"{'failed' if verb.auxiliary == 'did' else 'fails'} to {verb.lemma}")
    return text[: verb.start] + mark(rng.choice(forms)) + text[verb.end :]


def ask(text: str) -> str | None:
    """Make a question that "yes" answers."""
    if is_negative(text) or not (verb := main_verb(text)) or "," in text[: verb.start]:
        return None
    pieces = verb.auxiliary, clause(text[: verb.start]), verb.lemma, text[verb.end :]
    return sentence(" ".join(" ".join(pieces).split()).removesuffix(".") + "?")


@cache
def _verb_forms() -> dict[str, tuple[str, str]]:
    forms = {}
    for lemma, *irregular in map(str.split, words("verbs")):
        present = re.sub(r"(?<=[^aeiou])y$", "ie", lemma)
        present += "es" if lemma.endswith(("s", "sh", "ch", "o")) else "s"
        forms[present] = ("does", lemma)
        forms[irregular[0] if irregular else lemma.removesuffix("e") + "ed"] = ("did", lemma)
    return forms
