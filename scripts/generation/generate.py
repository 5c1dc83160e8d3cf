"""Make training examples from the training parts, and from invented facts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random

import srsly
import typer

from spacy_ehian.report.errors import run
from spacy_ehian.text.terms import find_content_terms

from ..corpora.records import Record, write
from . import scenes
from .counterfactuals import counterfactuals
from .drafts import to_record
from .frames import invented_seed
from .seeds import Seed, annotated_seeds, quoted_seeds

# The other sets' claims are tied too loosely to their evidence to be edited.
_ANNOTATED = ("fm2", "scifact", "wice")
_QUOTED = (*_ANNOTATED, "climate-fever")
_CHANGED = (*_QUOTED, "healthver")
_SECOND_STAGE_DIVISOR = 16
# The weight of each scene among the examples.
_SHARES: dict[scenes.Scene, int] = {
    scenes.plain: 25,
    scenes.changed_evidence: 7,
    scenes.compared: 16,
    scenes.silent: 7,
    scenes.someone_else: 5,
    scenes.hearsay: 12,
    scenes.leaning: 5,
    scenes.clauses: 6,
    scenes.in_context: 6,
    scenes.answered: 6,
    scenes.questions_and_answers: 2,
    scenes.no_statement: 3,
}
# Of seeds that annotators labelled, of sentences quoted, and of invented facts.
_SEED_WEIGHTS = (15, 35, 50)


def generate(train: Mapping[str, list[Record]], size: int, rng: Random) -> Iterator[Record]:
    annotated = [s for name in _ANNOTATED for s in annotated_seeds(train[name])]
    quoted = [seed for name in _QUOTED for seed in quoted_seeds(train[name])]

    filler = [seed.claim for seed in quoted]

    def draw() -> Seed:
        [pool] = rng.choices([annotated, quoted, None], _SEED_WEIGHTS)
        return rng.choice(pool) if pool else invented_seed(rng)

    for index, scene in enumerate(rng.choices(list(_SHARES), list(_SHARES.values()), k=size)):
        draft = None
        while draft is None:
            seed, other = draw(), draw()
            if not find_content_terms(seed.claim) & find_content_terms(
                " ".join(other.evidence)
            ):
                draft = scene(seed, other, rng)
        yield to_record(draft, f"{scene.__name__}-{index}", filler, rng)


def main(corpus: Path, size: int, seed: int = 0) -> None:
    """Add SIZE examples to the mixture in CORPUS, and write those of the second stage."""
    train = {name: list(srsly.read_jsonl(corpus / name / "train.jsonl")) for name in _CHANGED}
    write({"generated": list(generate(train, size, Random(seed)))}, corpus / "mixture")
    rng = Random(seed + 1)
    second_stage = {
        "counterfactuals": list(counterfactuals([r for n in _CHANGED for r in train[n]], rng)),
        "generated": list(generate(train, size // _SECOND_STAGE_DIVISOR, rng)),
    }
    write(second_stage, corpus / "second-stage")


if __name__ == "__main__":
    run(lambda: typer.run(main))
