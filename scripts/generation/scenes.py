"""The kinds of generated example. Each makes a draft of a seed, or None if it cannot."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from . import edits, figures, names
from .drafts import Draft, unverified
from .grammar import ask, clause, is_negative, main_verb, mark, negate, sentence, unmark
from .lexicon import phrase
from .seeds import Seed

Scene = Callable[[Seed, Seed, Random], Draft | None]
"""Takes the seed, and another on an unrelated subject."""

_COUNTED = re.compile(r"%| [a-z]+")


def plain(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The claim or one false version of it, sometimes reworded."""
    if rng.random() < 0.6 and not seed.subject:
        seed = replace(seed, claim=edits.reword(seed.claim, rng))
    draft = _either(seed, rng)
    return draft and replace(draft, asides=[*seed.asides, *of_rival(seed, rng)])


def changed_evidence(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """Change the article, and perhaps the claim too, so that no wording means false."""
    swaps = [swap for swap in edits.swaps(seed, rng) if swap[1].group() in seed.evidence[0]]
    if not seed.is_restated or not swaps or rng.random() < 0.4:
        return _negated_evidence(seed, rng)
    _, found, new = rng.choice(swaps)
    evidence, count = re.subn(rf"\b{re.escape(found.group())}\b", new, seed.evidence[0])
    if count != 1:
        return None
    if rng.random() < 0.3:
        return _draft(seed, edits.replace(found, new), SUPPORTED, evidence)
    return _draft(seed, edits.replace(found, mark(found.group())), REFUTED, evidence)


def compared(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """Ranges, rounding and comparisons."""
    holds = rng.random() < 0.5
    label = SUPPORTED if holds else REFUTED
    kinds = {found.start(): kind for kind, found, _ in edits.swaps(seed, rng)}
    numbers = [
        found
        for found in figures.NUMBER.finditer(seed.claim)
        if kinds.get(found.start()) == "number" and _COUNTED.match(seed.claim, found.end())
    ]
    years = [m for m in re.finditer(r"\b[Ii]n (\d{4})\b", seed.claim) if m.start(1) in kinds]
    if years and not numbers and rng.random() < 0.4:
        year = rng.choice(years)
        period = mark(figures.period(int(year[1]), holds, rng))
        return _draft(seed, sentence(edits.replace(year, period)), label)
    if not numbers or (value := figures.value_of((number := rng.choice(numbers))[0])) < 2:
        return None
    frame, bounds = figures.bound(value, holds, rng)
    start = len(seed.claim[: number.start()].rstrip("$£€"))
    sign = seed.claim[start : number.start()]
    wording = frame.format(*(sign + figures.write(bound) for bound in bounds))
    if rng.random() < 0.12 and seed.is_restated and not frame.startswith(figures.NEAR):
        # A range does not give the figure, but it can rule one out.
        evidence = seed.evidence[0].replace(sign + number[0], wording, 1)
        claim = edits.replace(number, mark(number[0]))
        return _draft(seed, claim, UNVERIFIED if holds else REFUTED, sentence(evidence))
    claim = seed.claim[:start] + mark(wording) + seed.claim[number.end() :]
    return _draft(seed, sentence(claim), label)


def silent(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The article is on another subject, is silent on the point, or lacks a detail."""
    if not (draft := _either(seed, rng)):
        return None
    claim, chance = unmark(draft.claim), rng.random()
    if seed.embellished and chance < 0.6:
        return _draft(seed, seed.embellished, UNVERIFIED)
    if chance < 0.3:
        return unverified(mark(claim), [*other.evidence, *other.asides], other.title)
    _, found, rest = claim.partition(seed.subject or "\n")
    claim = claim.replace(rest, mark(rest)) if found and len(rest) > 2 else claim
    return unverified(claim, seed.asides, seed.title) if seed.asides else None


def someone_else(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """What is said of another subject neither supports nor refutes."""
    if not (said := of_rival(seed, rng)):
        return None
    claim = re.sub(re.escape(seed.subject), lambda m: mark(m[0]), seed.claim, flags=re.I)
    return Draft(claim, UNVERIFIED, said, rng.choice([(), seed.asides]))


def hearsay(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The article quotes or asks the claim, and denies it, confirms it or does neither."""
    if not seed.is_restated or is_negative(seed.claim):
        return None
    stated, claim = seed.evidence[0], seed.claim
    label = rng.choice([SUPPORTED, REFUTED, REFUTED, UNVERIFIED, UNVERIFIED])
    chance = rng.random()
    if chance < 0.1 and (false := edits.falsify(seed, rng)):
        # A denial that goes on to give the truth.
        quoted = _reported(unmark(false), REFUTED, rng)
        claim, label = rng.choice([(claim, SUPPORTED), (false, REFUTED)])
        return _draft(seed, claim, label, *quoted, stated)
    if chance < 0.16:
        # A denial of something else is no denial of the claim.
        denial = " ".join(_reported(other.claim, REFUTED, rng))
        return replace(_draft(seed, claim, SUPPORTED), asides=[denial])
    deciding = _reported(stated, label, rng)
    if chance < 0.24 and label != UNVERIFIED and (negated := negate(claim, rng)):
        claim, label = negated, REFUTED if label == SUPPORTED else SUPPORTED
    elif label != SUPPORTED:
        claim = mark(claim)
    return _draft(seed, claim, label, *deciding)


def leaning(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The deciding sentence has its subject from the one before, or from the title."""
    evidence = _by_pronoun(seed.evidence[0], seed, rng)
    if not evidence or not (draft := _either(seed, rng)):
        return None
    subject, asides = seed.subject, [*other.evidence, *other.asides]
    lead = rng.choice([sentence(phrase("mention", rng, subject)), *seed.asides[:1]])
    if subject.lower() not in lead.lower():
        return None
    if rng.random() < 0.25 and not seed.is_unique:
        subject = _rival(seed, rng)
        lead = _rename(lead, seed, subject)
        draft = replace(draft, claim=unmark(draft.claim), label=UNVERIFIED)
    draft = replace(draft, deciding=[evidence, *seed.evidence[1:]])
    if rng.random() < 0.35:
        return replace(draft, title=sentence(subject)[:-1], needs_title=True, asides=())
    return replace(draft, lead=lead, asides=asides, title=None)


def clauses(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """A sentence of two clauses holds only if both do."""
    if seed.falsified is not None and rng.random() < 0.5:
        aside, *asides = seed.asides
        other = replace(seed, claim=aside, evidence=(aside,), falsified={})
        seed = replace(seed, asides=tuple(asides))
    if not (draft := _either(seed, rng, 0.6)) or len(seed.claim + other.claim) > 330:
        return None
    deciding, asides = [*draft.deciding, *other.evidence], list(seed.asides)
    if draft.label == REFUTED:
        deciding, asides = list(draft.deciding), [" ".join(other.evidence), *asides[:1]]
    elif rng.random() < 0.5:
        draft = replace(draft, claim=mark(clause(unmark(draft.claim))), label=UNVERIFIED)
        deciding = list(other.evidence)
    first, second = rng.sample([draft.claim, other.claim], 2)
    joint = rng.choice([", and ", ", and ", " and ", "; ", ", but ", ", while "])
    if (
        seed.subject == other.subject
        and _opens(first, seed)
        and (short := _by_pronoun(second, seed, rng))
    ):
        second = rng.choice([short, short.split(" ", 1)[1]]) if "and" in joint else short
    claim = sentence(clause(first) + joint + clause(second))
    return replace(draft, claim=claim, deciding=deciding, asides=asides)


def in_context(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The claim follows another sentence, which gives its subject but is not judged."""
    draft = rng.choice([plain, plain, plain, silent, someone_else])(seed, other, rng)
    if not draft or not seed.asides:
        return None
    earlier = rng.choice([*seed.asides, sentence(phrase("list", rng, seed.subject or "it"))])
    claim = _by_pronoun(draft.claim, seed, rng, is_claim=True)
    if not claim or seed.subject.lower() not in earlier.lower() or rng.random() < 0.15:
        claim, earlier = draft.claim, rng.choice([earlier, other.claim, phrase("chatter", rng)])
    elif rng.random() < 0.2:
        # The article bears out the context alone.
        return replace(unverified(mark(unmark(claim)), [earlier]), context=earlier)
    if rng.random() < 0.3:
        earlier = unmark(negate(earlier, rng) or earlier)
    return replace(draft, claim=claim, context=earlier)


def answered(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """A short answer is judged with its question."""
    if not (exchange := _exchange(seed, rng)):
        return None
    question, answer, label = exchange
    draft = _draft(seed, answer, label)
    if rng.random() < 0.25:
        sentences = rng.choice([seed.asides, of_rival(seed, rng), other.evidence])
        draft = unverified(mark(unmark(answer)), sentences or other.evidence)
    return replace(draft, context=question)


def questions_and_answers(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """The article is a question with its answer."""
    if not seed.question:
        return None
    question, answer, wrong = seed.question
    # The answer would not bear out a date beside it.
    if figures.YEAR.search(seed.claim.replace(answer, "")):
        return None
    claim = seed.claim.replace(answer, mark(answer))
    replies = {SUPPORTED: answer, REFUTED: wrong, UNVERIFIED: phrase("no answer", rng)}
    label = rng.choice(list(replies))
    return _draft(seed, claim, label, question, sentence(replies[label]))


def no_statement(seed: Seed, other: Seed, rng: Random) -> Draft | None:
    """A greeting, a question, or an answer without its question."""
    exchange = _exchange(seed, rng)
    context = rng.choice(["", seed.claim])
    if not exchange or rng.random() < 0.55:
        text = phrase("chatter", rng)
        context = rng.choice([context, context, exchange[0] if exchange else ""])
        # After a question, "Sure" is an answer.
        context = "" if context.endswith("?") and len(text.split()) < 3 else context
    elif rng.random() < 0.25:
        text = rng.choice([exchange[0], sentence(phrase("list", rng, seed.subject or "it"))])
    else:
        text, context = unmark(exchange[1]), ""
        if main_verb(text):
            return None
    draft = _draft(seed, text, UNVERIFIED)
    return replace(draft, context=context, is_statement=False)


def _draft(seed: Seed, claim: str, label: str, *deciding: str) -> Draft:
    return Draft(claim, label, deciding or seed.evidence, seed.asides, seed.title)


def _either(seed: Seed, rng: Random, share_true: float = 0.5) -> Draft | None:
    if not (false := edits.falsify(seed, rng)):
        return None
    claim, label = (seed.claim, SUPPORTED) if rng.random() < share_true else (false, REFUTED)
    return _draft(seed, claim, label)


def _negated_evidence(seed: Seed, rng: Random) -> Draft | None:
    evidence, negated = negate(seed.evidence[0], rng), negate(seed.claim, rng)
    if not (seed.is_restated and evidence and negated and (verb := main_verb(seed.claim))):
        return None
    if rng.random() < 0.55:
        return _draft(seed, negated, SUPPORTED, evidence)
    text = seed.claim
    claim = text[: verb.start] + mark(text[verb.start : verb.end]) + text[verb.end :]
    return _draft(seed, claim, REFUTED, evidence)


def _rival(seed: Seed, rng: Random) -> str:
    return seed.rival or names.value(rng.choice(["person", "invented"]), rng)


def _rename(text: str, seed: Seed, name: str) -> str:
    return sentence(re.sub(re.escape(seed.subject), name, text, flags=re.I))


def of_rival(seed: Seed, rng: Random) -> list[str]:
    """The fact, or a false version of it, said of another subject."""
    false = edits.falsify(seed, rng)
    if not (false and _opens(false, seed) and _opens(seed.claim, seed)) or seed.is_unique:
        return []
    return [_rename(unmark(rng.choice([false, false, seed.claim])), seed, _rival(seed, rng))]


def _opens(text: str, seed: Seed) -> bool:
    return bool(seed.subject) and text.lower().startswith(f"{seed.subject.lower()} ")


def _by_pronoun(text: str, seed: Seed, rng: Random, is_claim: bool = False) -> str | None:
    if not _opens(text, seed):
        return None
    # Whether a real subject is a person is not known, so any word must do.
    options = [seed.pronoun] * 4 if seed.rival else ["it", "he", "she", "they"]
    if seed.subject.startswith("the ") and seed.subject.split()[-1].islower():
        options.append(f"{rng.choice(['the', 'this'])} {seed.subject.split()[-1]}")
    if not is_claim and rng.random() < 0.1:
        options = ["the latter", "this", "that one"]
    return sentence(f"{rng.choice(options)} {text[len(seed.subject) + 1 :]}")


def _reported(statement: str, label: str, rng: Random) -> list[str]:
    whole, closing, reply = {
        SUPPORTED: ("affirmed", "confirming", "yes"),
        REFUTED: ("denied", "denying", "no"),
        UNVERIFIED: ("doubted", "leaving open", "no answer"),
    }[label]
    chance, question = rng.random(), ask(statement)
    if chance < 0.35:
        return [sentence(phrase(whole, rng, clause(statement)))]
    if chance < 0.55 and question:
        opening, closing = question, reply
    elif chance < 0.62:
        opening = phrase("doubted", rng, clause(statement))
    else:
        opening = phrase("quoting", rng, clause(statement))
    if label == UNVERIFIED and rng.random() < 0.65:
        return [sentence(opening)]
    ending = phrase(closing, rng)
    if rng.random() < 0.25 and not opening.endswith("?"):
        joint = rng.choice(["; ", " - ", ", and " if label == SUPPORTED else ", but "])
        return [sentence(opening + joint + clause(ending))]
    return [sentence(opening), sentence(ending)]


def _exchange(seed: Seed, rng: Random) -> tuple[str, str, str] | None:
    """Give a question, a marked answer, and the label of that answer."""
    label = rng.choice([SUPPORTED, REFUTED])
    asked = seed.question or _ask_for_figure(seed, rng)
    if asked and rng.random() < 0.75:
        question, right, wrong = asked
        answer = mark(right if label == SUPPORTED else wrong)
        answer = rng.choice([answer, answer, phrase("answer", rng, answer)])
        return question, rng.choice([answer, sentence(answer), sentence(answer)[:-1]]), label
    draft = _either(seed, rng)
    if not draft or not (yes_or_no := ask(unmark(draft.claim))):
        return None
    return yes_or_no, mark(phrase("yes" if draft.label == label else "no", rng)), label


def _ask_for_figure(seed: Seed, rng: Random) -> tuple[str, ...]:
    for kind, found, wrong in edits.swaps(seed, rng):
        is_year = figures.YEAR.fullmatch(found.group())
        if is_year or kind in ("number", "name"):
            word = "what year" if is_year else "how many" if kind == "number" else "what"
            question = sentence(edits.replace(found, word).removesuffix(".") + "?")
            if is_year and (yes_or_no := ask(re.sub(rf" in {found[0]}\.", ".", seed.claim))):
                question = question if found[0] in yes_or_no else f"When {clause(yes_or_no)}"
            return question, found.group(), wrong
    return ()
