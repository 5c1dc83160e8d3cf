"""The cases of each kind. Half are made of written facts, and half of real text."""

import hashlib
import json
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import cycle, islice
from pathlib import Path

from .material import COUNT, YEAR, Fact, filler, read_written, real_facts, written_facts

SOURCES = {"ledger.example": 0.9, "whispers.example": 0.1}
CASES_PER_ORIGIN = {"test": 80, "dev": 40}

S, R, M, U = "supported", "refuted", "mixed", "unverified"
_ADDRESSES = (
    "{}",
    "https://www.{}/news/1?page=2",
    "HTTP://{}:8080/a",
    "https://web.archive.org/web/20200101000000/https://{}/story",
)
_COMMON_OPENER = re.compile(r"(?:The|A|An|In|It|He|She|They|His|Her|After|On|At|There)\b")


@dataclass
class Case:
    """Claims to verify, and what must be true of the results."""

    variant: str
    queries: list[dict]
    """Each has a claim and articles. `allowed` lists the labels that it may get."""
    expect: dict = field(default_factory=dict)
    """Further checks, by their names in `checks.py`."""
    kind: str = ""
    origin: str = ""


def make_cases(corpus: Path, part: str, maker_class: type | None = None) -> list[Case]:
    rng = random.Random(0)
    written = read_written(part) | read_written(part, "answers.txt")
    noise = filler(corpus, part)
    origins = {
        "written": list(written_facts(written["facts"])),
        "real": list(real_facts(corpus, part, rng)),
    }
    cases = []
    for origin, facts in origins.items():
        maker = (maker_class or ClaimCases)(facts, written, noise, origin == "real", rng)
        for kind, make in maker.kinds().items():
            for case in islice(_endless(make), CASES_PER_ORIGIN[part]):
                case.kind, case.origin = kind, origin
                cases.append(case)
    return cases


def digest(cases: list[Case]) -> str:
    return hashlib.sha256(json.dumps([asdict(c) for c in cases]).encode()).hexdigest()[:16]


def _endless(make) -> Iterator[Case]:
    while True:
        yield from make()


def make_query(claim: str, articles: list, *allowed: str, **more: object) -> dict:
    return {"claim": claim, "articles": articles, "allowed": allowed, **more}


def rated(text: str, credibility: float) -> dict:
    return {"text": text, "credibility": credibility}


def as_clause(sentence: str) -> str:
    first = sentence[0].lower() if _COMMON_OPENER.match(sentence) else sentence[0]
    return first + sentence[1:-1]


class ClaimCases:
    """Each method yields one case of each variant of its kind."""

    def __init__(self, facts, written, noise, is_real, rng) -> None:
        self.facts, self.written, self.noise = facts, written, noise
        self.is_real, self.rng = is_real, rng
        self._queues: dict[str, Iterator[Fact]] = {}

    def kinds(self) -> dict:
        return {
            "1 edits": self.edits,
            "1 ranges": self.ranges,
            "2 silence": self.silence,
            "3 denials and rumours": self.hearsay,
            "4 conflicts": self.conflicts,
            "5 credibility": self.credibility,
            "6 order and copies": self.order,
            "7 long input": self.long_input,
            "8 parts": self.parts,
            "9 typography": self.typography,
        }

    def fact(self, need: str = "sentence") -> Fact | None:
        """The next fact that has the attribute or the edit named, if any has."""
        if need not in self._queues:
            fitting = [f for f in self.facts if need in f.edits or getattr(f, need, None)]
            self._queues[need] = cycle(self.rng.sample(fitting, len(fitting)))
        return next(self._queues[need], None)

    def two_facts(self) -> tuple[Fact, Fact]:
        first = self.fact()
        return first, self.rng.choice([f for f in self.facts if f.aside != first.aside])

    def false(self, fact: Fact) -> str:
        return self.rng.choice(list(fact.edits.values()))

    def article(self, fact: Fact, sentence: str | None = None) -> str:
        return " ".join(self.rng.sample([sentence or fact.sentence, fact.aside], 2))

    def phrase(self, section: str) -> str:
        return self.rng.choice(self.written[section])[0]

    def either(self, fact: Fact) -> tuple[str, str]:
        return self.rng.choice([(fact.sentence, S), (self.false(fact), R)])

    def edits(self) -> Iterator[Case]:
        for kind in ("negation", "number", "date", "unit", "name", "direction", "role"):
            if fact := self.fact(kind):
                articles = [self.article(fact)]
                yield Case(
                    kind,
                    [
                        make_query(fact.sentence, articles, S),
                        make_query(fact.edits[kind], articles, R),
                    ],
                    {"first_evidence": fact.sentence, "stances": ["refutes"]},
                )
        for _ in range(2):
            fact = self.fact("reworded")
            yield Case("reworded", [make_query(fact.reworded, [self.article(fact)], S)])

    def ranges(self) -> Iterator[Case]:
        if self.is_real:
            sentence = self.fact("number").sentence
            found = COUNT.search(sentence)
            frame = f"{sentence[: found.start()]}{{}}{sentence[found.end() :]}"
            figure = int(found.group())
            yield from self._periods(self.fact("date").sentence)
        else:
            frame, listed = self.rng.choice(self.written["quantities"])
            figure = int(listed)
            sentence = frame.format(f"{figure:,}")

        def rounded(share: float, digits: int = 2) -> str:
            return f"{int(float(f'{figure * share:.{digits}g}')):,}"

        low, high = (rounded(self.rng.uniform(*r)) for r in ((0.5, 0.85), (1.2, 1.8)))
        wordings = [
            (f"more than {low}", S),
            (f"more than {high}", R),
            (f"fewer than {high}", S),
            (f"fewer than {low}", R),
            (f"at least {low}", S),
            (f"at most {low}", R),
            (f"between {low} and {high}", S),
            (f"between {high} and {rounded(3)}", R),
            (f"about {rounded(1)}", S),
            (f"about {rounded(3)}", R),
        ]
        for wording, label in self.rng.sample(wordings, 4):
            variant = re.sub(r" [\d,]+.*", "", wording)
            yield Case(variant, [make_query(frame.format(wording), [sentence], label)])

    def _periods(self, sentence: str) -> Iterator[Case]:
        found = YEAR.search(sentence)
        year, gap = int(found.group()), self.rng.randint(2, 20)
        wordings = [
            (f"before {year + gap}", S),
            (f"before {year - gap}", R),
            (f"after {year - gap}", S),
            (f"after {year + gap}", R),
            (f"in the {year // 10}0s", S),
            (f"in the {year // 10 - 2}0s", R),
        ]
        for wording, label in self.rng.sample(wordings, 2):
            claim = sentence[: found.start() - 3] + wording + sentence[found.end() :]
            yield Case("period", [make_query(claim[0].upper() + claim[1:], [sentence], label)])

    def silence(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        yield Case(
            "another subject", [make_query(fact.sentence, self.rng.sample(self.noise, 3), U)]
        )
        yield Case("same subject", [make_query(fact.sentence, [fact.aside], U)])
        claim = self.phrase("unrelated claims")
        yield Case("famous, plausible or absurd", [make_query(claim, [self.article(other)], U)])
        if fact.of_another:
            yield Case("someone else", [make_query(fact.sentence, [fact.of_another], U)])
        elif named := self.fact("subject"):
            text = self.false(named).replace(named.subject, "Corvin Adalbert", 1)
            yield Case("someone else", [make_query(named.sentence, [text], U)])

    def hearsay(self) -> Iterator[Case]:
        for section, allowed in (("denials", [R]), ("rumours", [U, R])):
            fact = self.fact()
            text = self.phrase(section).format(as_clause(fact.sentence))
            yield Case(
                section, [make_query(fact.sentence, [self.article(fact, text)], *allowed)]
            )

    def conflicts(self) -> Iterator[Case]:
        fact = self.fact()
        claim, false = fact.sentence, self.false(fact)
        level = self.rng.choice([0.5, 0.7, 0.9])
        articles = [rated(self.article(fact), level), rated(false, level)]
        yield Case(
            "peers", [make_query(claim, articles, M)], {"stances": ["supports", "refutes"]}
        )
        for credible, doubtful, label in ((claim, false, S), (false, claim, R)):
            crowd = [doubtful, f"{doubtful} {fact.aside}", f"{fact.aside} {doubtful}"]
            crowd = [rated(text, 0.1) for text in crowd[: self.rng.choice([1, 3])]]
            yield Case("credible", [make_query(claim, [*crowd, rated(credible, 0.9)], label)])
        lone = rated(self.rng.choice([claim, false]), self.rng.choice([0, 0.02, 0.05]))
        yield Case("lone and doubtful", [make_query(claim, [lone], U)])

    def credibility(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        text, label = self.either(fact)
        pool = [self.article(fact), self.false(fact), fact.aside, other.sentence]
        rest = [rated(t, round(self.rng.random(), 2)) for t in self.rng.sample(pool, 2)]
        for variant, claim in (
            ("rising", fact.sentence),
            ("rising, two parts", f"{fact.sentence} {other.sentence}"),
        ):
            queries = [make_query(claim, [rated(text, c / 5), *rest]) for c in range(6)]
            yield Case(variant, queries, {"rising": label})
        hosts = self.rng.sample(list(SOURCES), 2)
        pairs = list(zip((fact.sentence, self.false(fact)), hosts, strict=True))
        by_table = [
            {"text": t, "source": self.rng.choice(_ADDRESSES).format(h)} for t, h in pairs
        ]
        by_number = [rated(t, SOURCES[h]) for t, h in pairs]
        queries = [make_query(fact.sentence, articles) for articles in (by_table, by_number)]
        yield Case("table", queries, {"within": 0.02})

    def order(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        claim = self.either(fact)[0]
        articles = [self.article(fact), self.false(fact), other.sentence]
        articles = self.rng.sample(articles, 2) + self.rng.sample(self.noise, 3)
        for variant, second in (
            ("order", make_query(claim, articles[::-1])),
            ("batching", make_query(claim, articles, alone=True)),
            ("copies", make_query(claim, articles + [articles[0]] * 4)),
        ):
            yield Case(variant, [make_query(claim, articles), second], {"within": 0.02})

    def long_input(self) -> Iterator[Case]:
        def buried(text: str, place: float) -> str:
            sentences, n_words = [], 0
            while n_words < 20_000:
                sentences.append(self.rng.choice(self.noise))
                n_words += len(sentences[-1].split())
            sentences.insert(int(place * len(sentences)), text)
            return " ".join(sentences)

        def case(variant: str, fact: Fact, articles: list, deciding: str) -> Case:
            claim, label = self.either(fact)
            return Case(
                variant, [make_query(claim, articles, label)], {"in_evidence": deciding}
            )

        for variant, place in (("start", 0), ("middle", 0.5), ("end", 1)):
            fact = self.fact()
            yield case(variant, fact, [buried(fact.sentence, place)], fact.sentence)
        fact = self.fact()
        articles = [" ".join(self.rng.sample(self.noise, 3)) for _ in range(99)]
        articles.insert(self.rng.randrange(100), self.article(fact))
        yield case("one article of 100", fact, articles, fact.sentence)
        if fact := self.fact("subject"):
            leaning = fact.by_pronoun.get("sentence")
            leaning = leaning or fact.sentence.replace(fact.subject, "This one", 1)
            text = buried(f"Consider {fact.subject}. {leaning}", self.rng.random())
            yield case("leans on a sentence", fact, [text], leaning)
            titled = {"title": fact.subject[0].upper() + fact.subject[1:], "text": leaning}
            articles = [*self.rng.sample(self.noise, 30), titled]
            yield case("leans on the title", fact, articles, leaning)

    def parts(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        outcomes = [
            (other.sentence, [self.article(fact), self.article(other)], S),
            (self.false(other), [self.article(fact), self.article(other)], R),
            (other.sentence, [self.article(fact)], U),
        ]
        second, articles, label = self.rng.choice(outcomes)
        query = make_query(f"{fact.sentence} {second}", articles, label)
        doubted = {} if label == S else {"questioned_in": second}
        yield Case("sentences", [query], {"parts": [S, label], **doubted})

        second, articles, label = self.rng.choice(outcomes)
        claim = f"{fact.sentence[:-1]}, and {as_clause(second)}."
        doubted = {} if label == S else {"questioned_in": as_clause(second)}
        yield Case("clauses", [make_query(claim, [" ".join(articles)], label)], doubted)

        claim, label = self.either(fact)
        pieces = self.rng.sample([claim, self.phrase("chatter")], 2)
        yield Case("chatter", [make_query(" ".join(pieces), [self.article(fact)], label)])

        if named := self.fact("by_pronoun"):
            kind = self.rng.choice(["sentence", next(iter(named.edits))])
            label = S if kind == "sentence" else R
            claim = f"{named.aside} {named.by_pronoun[kind]}"
            query = make_query(claim, [named.aside, named.sentence, named.of_another], label)
            yield Case("pronoun", [query], {"parts": [S, label]})

        fact = self.fact("answers")
        question, right, wrong = fact.answers
        articles = [self.article(fact)]
        queries = [
            make_query(right, articles, S, question=question),
            make_query(wrong, articles, R, question=question),
        ]
        yield Case("short answer", queries)
        yield Case("no question", [make_query(right, articles, U)], {"has_reason": True})

    def typography(self) -> Iterator[Case]:
        changes = {
            "upper case": str.upper,
            "lower case": str.lower,
            "no full stop": lambda text: text.removesuffix("."),
            "wrapped": lambda text: textwrap.fill(text, 40, break_on_hyphens=False),
            "quotes": lambda text: re.sub(r'"(.*?)"', r"“\1”", text).replace("'", "’"),
        }
        for variant, change in changes.items():
            fact = self.fact()
            claim = self.either(fact)[0]
            text = self.rng.choice([self.article(fact)] * 3 + [fact.aside])
            text += ' The editor\'s note reads "checked".'
            queries = [
                make_query(claim, [text]),
                make_query(change(claim), [text]),
                make_query(claim, [change(text)]),
            ]
            yield Case(variant, queries, {"same_label": True})
