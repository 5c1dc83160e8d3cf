"""Write the default model's training mixture, from the training parts and invented facts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import srsly
import typer

from spacy_ehian.report.errors import run
from spacy_ehian.text.sentences import split_sentences
from spacy_ehian.text.terms import find_content_terms

from ..corpora.records import Parts, Record, stable_hash, write
from ..corpora.tables import tabfact_tables
from . import crowds, scenes, structured
from .amounts import amount_example
from .burying import bury, repeat
from .composing import compose
from .counterfactuals import counterfactuals
from .details import missing_details
from .distractors import dissent_example, distractor_example, retelling_example
from .drafts import to_record
from .frames import invented_seed
from .lexicon import phrase
from .omissions import omissions
from .regrouping import regroup
from .rendering import render
from .revisions import revisions_together, speeches
from .scenario_format import MARK, Scenario, read_scenarios
from .seeds import Seed, annotated_seeds, quoted_seeds

# The other sets' claims are tied too loosely to their evidence to be edited.
_ANNOTATED = ("fm2", "scifact", "wice")
_QUOTED = (*_ANNOTATED, "climate-fever")
_CHANGED = (*_QUOTED, "healthver")
_AS_GIVEN = ("ragtruth-qa", "defacto", "bump", "factcg", "begin", "vitaminc", "contractnli")
# The weight of each scene among the examples of its file.
_SCENES: dict[scenes.Scene, int] = {
    scenes.plain: 20,
    scenes.changed_evidence: 7,
    scenes.compared: 18,
    scenes.silent: 7,
    scenes.someone_else: 5,
    scenes.hearsay: 14,
    scenes.leaning: 5,
    scenes.clauses: 6,
    scenes.in_context: 4,
    scenes.answered: 8,
    scenes.questions_and_answers: 2,
    scenes.no_statement: 10,
}
_CROWDS: dict[crowds.Crowd, int] = {
    crowds.articles_apart: 45,
    crowds.both_sides: 22,
    crowds.headline: 10,
    crowds.similar_name: 14,
    crowds.spread: 9,
}
# Of seeds that annotators labelled, of sentences quoted, and of invented facts.
_SEED_WEIGHTS = (15, 35, 50)
_DEV_SCENARIOS = 12
"""One scenario in this many is held out."""


class Seeds:
    def __init__(self, train: Mapping[str, list[Record]], rng: Random) -> None:
        self.annotated = [seed for name in _ANNOTATED for seed in annotated_seeds(train[name])]
        self.quoted = [seed for name in _QUOTED for seed in quoted_seeds(train[name])]
        self.filler = [seed.claim for seed in self.quoted]
        self.rng = rng

    def make[Made](self, scene: Callable[[Seed, Seed, Random], Made | None]) -> Made:
        """Try pairs of seeds on unrelated subjects, until the scene can use one."""
        while True:
            seed, other = self._draw(), self._draw()
            shared = find_content_terms(seed.claim) & find_content_terms(
                " ".join(other.evidence)
            )
            if not shared and (made := scene(seed, other, self.rng)):
                return made

    def sentences(self, size: int) -> Iterator[Record]:
        chosen = self.rng.choices(list(_SCENES), list(_SCENES.values()), k=size)
        for index, scene in enumerate(chosen):
            yield to_record(
                self.make(scene), f"{scene.__name__}-{index}", self.filler, self.rng
            )

    def crowds(self, size: int) -> Iterator[Record]:
        return map(self.make, self.rng.choices(list(_CROWDS), list(_CROWDS.values()), k=size))

    def _draw(self) -> Seed:
        [pool] = self.rng.choices([self.annotated, self.quoted, None], _SEED_WEIGHTS)
        return self.rng.choice(pool) if pool else invented_seed(self.rng)


def split_scenarios() -> tuple[list[Scenario], list[Scenario]]:
    """Give those to train on, and those held out."""
    paths = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))
    parts: tuple[list[Scenario], list[Scenario]] = [], []
    for scenario in (scenario for path in paths for scenario in read_scenarios(path)):
        parts[int(stable_hash(scenario.answer), 16) % _DEV_SCENARIOS == 0].append(scenario)
    return parts


def make_mixture(corpus: Path, assets: Path, scale: float, rng: Random) -> Parts:
    def read(folder: str, name: str) -> list[Record]:
        return list(srsly.read_jsonl(corpus / folder / name / "train.jsonl"))

    def times(count: int) -> range:
        return range(max(round(count * scale), 1))

    claims = {name: read("evidence", name) for name in (*_CHANGED, "citation-integrity")}
    given = {name: read("answers", name) for name in _AS_GIVEN}
    seeds, (scenarios, _) = Seeds(claims, rng), split_scenarios()
    news = sorted(
        {r["articles"][0]["text"] for name in ("defacto", "bump") for r in given[name]}
    )
    details = list(missing_details([*news, *seeds.filler], rng))
    tables = list(tabfact_tables(assets / "tabfact"))
    remarks = [text for s in scenarios for tag, text in MARK.findall(s.answer) if tag == "-"]
    remarks = [text for text in remarks if "«" not in text]
    remarks += [phrase("chatter", rng) for _ in range(len(remarks) // 2)]
    plain = [
        r
        for r in seeds.sentences(len(times(6000)))
        if not r["question"] and r["gold_is_statement"]
    ]
    pools = [plain, given["vitaminc"], details, list(seeds.crowds(len(times(1500))))]
    pages = [[text[slice(*span)] for span in split_sentences(text, 800)] for text in news]
    pages += [rng.choices(seeds.filler, k=20) for _ in news]
    return {
        **regroup(claims, rng),
        **given,
        "counterfactuals": list(counterfactuals([r for n in _CHANGED for r in claims[n]], rng)),
        "infotabs": [
            r for _ in range(2) for r in structured.infoboxes(read("answers", "infotabs"), rng)
        ],
        "revisions": list(revisions_together(given["vitaminc"], rng)),
        "speeches": list(speeches(read("answers", "claimbuster"), seeds.filler, rng)),
        "scenarios": [render(scenario, rng) for scenario in scenarios for _ in times(20)],
        "sentences": list(seeds.sentences(len(times(30_000)))),
        "crowds": list(seeds.crowds(len(times(28_000)))),
        "details": rng.sample(details, min(len(details), len(times(6000)))),
        "amounts": [amount_example(rng) for _ in times(24_000)],
        "cells": list(
            filter(None, (structured.cells(rng.choice(tables), rng) for _ in times(6000)))
        ),
        "records": [structured.described_record(rng) for _ in times(6000)],
        "composed": [_answer(pools, remarks, rng) for _ in times(5000)],
        "buried": [
            bury(rng.choice(pool), pages, rng)
            for pool in rng.choices(pools, [3, 4, 1, 2], k=len(times(8000)))
        ],
        "remarks": [
            compose([], [remark], rng) | _lone_article(seeds.filler, rng) for remark in remarks
        ],
        "repeated": [repeat(rng.choice(rng.choice(pools)), rng) for _ in times(2000)],
        "omissions": list(
            omissions([*given["ragtruth-qa"], *given["vitaminc"][::6], *claims["fm2"]], rng)
        ),
        "chorus": [seeds.make(crowds.chorus) for _ in times(2000)],
        "distractors": [distractor_example(seeds.filler, rng) for _ in times(4000)],
        "dissents": [dissent_example(seeds.filler, rng) for _ in times(4000)],
        "retellings": [retelling_example(seeds.filler, rng) for _ in times(4000)],
    }


def _answer(pools: Sequence[list[Record]], remarks: list[str], rng: Random) -> Record:
    drawn = (rng.choice(pool) for pool in rng.choices(pools, [4, 3, 1, 2], k=50))
    short = (r for r in drawn if sum(len(a["text"]) for a in r["articles"]) < 600)
    return compose(list(islice(short, rng.choice([1, 2, 2, 3, 4]))), remarks, rng)


def _lone_article(filler: list[str], rng: Random) -> Record:
    return {"articles": [{"text": rng.choice(filler)}]}


def main(corpus: Path, assets: Path, scale: float = 1.0, seed: int = 0) -> None:
    """Write CORPUS/mixture, and the scenarios' dev part. SCALE multiplies what is made."""
    rng = Random(seed)
    write(make_mixture(corpus, assets, scale, rng), corpus / "mixture")
    held_out = [
        {**render(scenario, rng), "group": number}
        for number, scenario in enumerate(split_scenarios()[1])
        for _ in range(6)
    ]
    write({"dev": held_out}, corpus / "answers" / "scenarios")


if __name__ == "__main__":
    run(lambda: typer.run(main))
