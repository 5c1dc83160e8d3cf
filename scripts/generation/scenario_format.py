"""Read the model-written scenarios. Their format is in scenarios/README.md."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MARK = re.compile(r"⟦([-?]|\d+\+?(?: \d+\+?)*): ?([^⟦⟧]+)⟧")
EDIT = re.compile(r"«([^«»|]*)((?:\|[!?=][^«»|]*)+)»")
_SECTION = re.compile(r"^--- (article|answer|dissent)(?:: (.*))?\n", re.M)


class Evidence(NamedTuple):
    sentence: str
    """The number of the answer's sentence."""
    start: int
    end: int
    is_whole: bool
    """Whether this source needs no other to support the sentence."""


class Source(NamedTuple):
    title: str | None
    text: str
    evidence: list[Evidence]


@dataclass
class Scenario:
    question: str | None
    answer: str = ""
    """With its marks."""
    articles: list[Source] = field(default_factory=list)
    dissents: list[Source] = field(default_factory=list)


def read_scenarios(path: Path) -> list[Scenario]:
    scenarios, errors = [], []
    for number, text in enumerate(path.read_text("utf8").split("=====\n")[1:], 1):
        try:
            scenarios.append(_parse(text))
        except ValueError as error:
            errors.append(f"{path.name}, scenario {number}: {error}")
    if errors:
        raise ValueError("\n".join(errors))
    return scenarios


def _parse(text: str) -> Scenario:
    head, *sections = _SECTION.split(text)
    scenario = Scenario(head.removeprefix("question:").strip() or None)
    for kind, title, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if kind == "answer":
            scenario.answer = body.strip()
        else:
            sources = scenario.articles if kind == "article" else scenario.dissents
            sources.append(_parse_source(title, body.strip()))
    _check(scenario)
    return scenario


def _parse_source(title: str | None, marked: str) -> Source:
    text, evidence, position = "", [], 0
    for mark in MARK.finditer(marked):
        text += marked[position : mark.start()]
        span = len(text), len(text) + len(mark[2])
        evidence += [Evidence(n.rstrip("+"), *span, "+" not in n) for n in mark[1].split()]
        text, position = text + mark[2], mark.end()
    text += marked[position:]
    _refuse_stray_marks(text)
    return Source(title, text, evidence)


def _check(scenario: Scenario) -> None:
    _refuse_stray_marks(MARK.sub(lambda mark: EDIT.sub("", mark[2]), scenario.answer))
    tagged = [(tag, text) for tag, text in MARK.findall(scenario.answer) if tag not in "-?"]
    sentences = dict(tagged)
    cited = {item.sentence for source in scenario.articles for item in source.evidence}
    if not scenario.answer or len(sentences) < len(tagged) or cited != set(sentences):
        raise ValueError(
            f"the answer has the sentences {[tag for tag, _ in tagged]}, but the articles "
            f"have evidence for {sorted(cited)}."
        )
    for dissent in scenario.dissents:
        opposed = {item.sentence for item in dissent.evidence}
        if len(opposed) != 1 or "|!" not in sentences.get(min(opposed), ""):
            raise ValueError("a dissent must oppose one sentence, which has a ! wording.")


def _refuse_stray_marks(text: str) -> None:
    if stray := re.search(".{0,30}[⟦⟧«»].{0,30}", text):
        raise ValueError(f"a mark is malformed, nested or out of place in {stray[0]!r}.")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, len(read_scenarios(Path(name))))
