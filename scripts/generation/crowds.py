"""Examples in which several articles, or several sentences of one, bear on a claim."""

import re
from collections.abc import Callable, Sequence
from random import Random

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.evidence import verdict_of
from ..corpora.records import Record, gold_span, join_sentences
from . import edits, names, scenes
from .drafts import marked_spans
from .grammar import clause, sentence, unmark
from .lexicon import phrase
from .seeds import Seed

Said = tuple[str, str]
"""A sentence, and the label that it alone gives the claim."""
Crowd = Callable[[Seed, Seed, Random], Record | None]


def articles_apart(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """Some articles agree, perhaps one dissents, and others are silent on the same subject."""
    if not (sides := _sides(seed, rng)):
        return None
    claim, agreeing, dissenting = sides
    many, few = rng.sample([agreeing, dissenting], 2)
    n_many = (
        rng.choice([0, 1, 1, 1, 1, 2, 2, 3, 5, 9]) if len(claim) < 90 else rng.randint(0, 3)
    )
    said = [(restated(many[0], rng), many[1]) for _ in range(n_many)]
    said += [(rng.choice([few[0], restated(few[0], rng)]), few[1])] * (rng.random() < 0.33)
    silent = [*seed.asides[:4], *other.evidence[:1], *scenes.of_rival(seed, rng)]
    silent.append(sentence(phrase("doubted", rng, clause(unmark(claim)))))
    n_silent = min(max(rng.choice([0, 1, 1, 2, 3]), 2 - len(said)), len(silent))
    said += [(text, UNVERIFIED) for text in rng.sample(silent, n_silent)]
    articles = [
        rng.sample([each, (rng.choice(seed.asides), UNVERIFIED)], 2)
        if seed.asides and rng.random() < 0.25
        else [each]
        for each in dict(said).items()
    ]
    return _record(claim, articles, verdict_of({label for _, label in said}), seed, rng)


def chorus(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """Many articles agree. Their number alone must not be taken for dissent."""
    if len(seed.claim) > 70 or not (sides := _sides(seed, rng)):
        return None
    claim, *said = sides
    many, few = said if rng.random() < 0.8 else said[::-1]
    said = [many] * rng.randint(4, 11) + [few] * (rng.random() < 0.3)
    articles = {_attributed(text, rng): label for text, label in said}
    label = verdict_of(set(articles.values()))
    return _record(claim, [[each] for each in articles.items()], label, seed, rng)


def both_sides(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """One article says a thing twice, or says both things, or corrects itself."""
    if not (sides := _sides(seed, rng)):
        return None
    claim, *said = sides
    first, second = rng.sample(said, 2)
    between = [(text, UNVERIFIED) for text in seed.asides[: rng.choice([0, 0, 1, 2, 4])]]
    label, chance = verdict_of({first[1], second[1]}), rng.random()
    if chance < 0.45:
        second = sentence(phrase("correcting", rng, clause(second[0]))), second[1]
        first, label = (first[0], UNVERIFIED), second[1]
    elif chance < 0.55:
        # A correction of something else leaves the claim as it was.
        correction = sentence(phrase("correcting", rng, clause(other.claim)))
        second, label = (correction, UNVERIFIED), first[1]
    elif chance < 0.68:
        second, label = (restated(first[0], rng), first[1]), first[1]
    return _record(claim, [[first, *between, second]], label, seed, rng)


def headline(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """A title is context. Whatever it says, the text decides."""
    if len(seed.claim) > 130 or not (sides := _sides(seed, rng)):
        return None
    claim, *said = sides
    empty = [(phrase("boilerplate", rng), UNVERIFIED) for _ in range(rng.randint(1, 2))]
    body = rng.choice([empty, empty, [(other.claim, UNVERIFIED)], [said[0]], [said[1], *empty]])
    record = _record(claim, [body], verdict_of({label for _, label in body}), seed, rng)
    record["articles"][0]["title"] = rng.choice([unmark(claim), said[0][0], said[1][0]])[:-1]
    return record


def similar_name(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """What is said of a name that differs by a letter or a word is about something else."""
    if seed.is_unique or not seed.rival or not (sides := _sides(seed, rng)):
        return None
    claim, *said = sides
    words = re.findall(r"\b[A-Z][a-z]{4,}", seed.subject)
    if not words or not all(words[-1] in text for text in (claim, said[0][0], said[1][0])):
        return None
    name, place = words[-1], rng.randrange(1, len(words[-1]))
    lookalike = rng.choice(
        [
            *[name[:place] + rng.choice("aeioudlnprst") + name[place + 1 :]] * 2,
            name[: max(place, 4)] + names.invent(rng).lower()[-3:],
        ]
    )
    if lookalike == name or unmark(claim).find(name) != claim.find(name):
        return None
    own, rival = rng.sample(said, 2)
    sentences = [own] * (rng.random() < 0.75) + [
        (rival[0].replace(name, lookalike), UNVERIFIED)
    ]
    sentences += [(text, UNVERIFIED) for text in seed.asides[: rng.randint(0, 2)]]
    rng.shuffle(sentences)
    articles = rng.choice([[sentences], [[each] for each in sentences]])
    return _record(
        claim, articles, verdict_of({label for _, label in sentences}), seed, rng, False
    )


def spread(seed: Seed, other: Seed, rng: Random) -> Record | None:
    """Each clause of the claim is in an article of its own."""
    if len(seed.claim + other.claim) > 260 or len(seed.evidence + other.evidence) > 2:
        return None
    claim = sentence(
        f"{clause(seed.claim)}{rng.choice([', and ', ' and ', '; '])}{clause(other.claim)}"
    )
    articles = [[(each.evidence[0], SUPPORTED)] for each in (seed, other)]
    is_whole = rng.random() < 0.6
    articles = articles if is_whole else [rng.choice(articles)]
    articles += [[(text, UNVERIFIED)] for text in seed.asides[: rng.randint(not is_whole, 2)]]
    record = _record(claim, articles, SUPPORTED if is_whole else UNVERIFIED, seed, rng, False)
    record["gold_evidence"] = [{**span, "is_partial": True} for span in record["gold_evidence"]]
    return record


def _sides(seed: Seed, rng: Random) -> tuple[str, Said, Said] | None:
    """Give a marked claim, a sentence that supports it, and one that refutes it."""
    if not seed.is_restated or not (false := edits.falsify(seed, rng)):
        return None
    true, opposite = seed.evidence[0], unmark(false)
    if rng.random() < 0.5:
        return seed.claim, (true, SUPPORTED), (opposite, REFUTED)
    return false, (opposite, SUPPORTED), (true, REFUTED)


def restated(text: str, rng: Random) -> str:
    frame = rng.choice(["outlet", "outlet", "affirmed", None])
    return sentence(phrase(frame, rng, clause(text))) if frame else text


def _attributed(text: str, rng: Random) -> str:
    """Some sources have names, which are no part of what they say."""
    if rng.random() < 0.6:
        return sentence(phrase("outlet", rng, clause(text)))
    return f"The {names.value('place', rng)} {phrase('newspaper', rng, clause(text))}."


def _record(
    claim: str,
    articles: Sequence[Sequence[Said]],
    label: str,
    seed: Seed,
    rng: Random,
    may_have_title: bool = True,
) -> Record:
    title = seed.title if may_have_title and rng.random() < 0.2 else None
    return crowd_record(claim, articles, label, title)


def crowd_record(
    claim: str, articles: Sequence[Sequence[Said]], label: str, title: str | None
) -> Record:
    texts, evidence = [], []
    for number, said in enumerate(articles):
        text, spans = join_sentences(text for text, _ in said)
        texts.append({"text": text, "title": title})
        evidence += [
            gold_span(number, span, stance)
            for span, (_, stance) in zip(spans, said, strict=True)
            if stance != UNVERIFIED
        ]
    is_denied = label not in (SUPPORTED, UNVERIFIED)
    return {
        "claim": unmark(claim),
        "articles": texts,
        "label": label,
        "gold_evidence": evidence,
        "gold_questioned": (marked_spans(claim) or None) if is_denied else None,
    }
