"""Make training examples from the training parts, and from invented facts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random

import srsly
import typer

from ...reading.terms import find_content_terms
from ..corpora.records import Record, write
from ..errors import run
from . import scenes
from .counterfactuals import counterfactuals
from .drafts import to_record
from .frames import invented_seed
from .seeds import Seed, annotated_seeds, quoted_seeds

# The other sets' claims are tied too loosely to their evidence to be edited.
_ANNOTATED = ("fm2", "scifact", "wice")
_QUOTED = (*_ANNOTATED, "climate-fever")
# In the other sets, a claim is often refuted by one of several details.
_REVERSIBLE = ("scifact", "climate-fever", "healthver")
_EDITED = (*_REVERSIBLE, "fm2", "wice", "citation-integrity")
# How many examples of each scene there are in a hundred.
_SHARES: dict[scenes.Scene, int] = {
    scenes.plain: 24,
    scenes.changed_evidence: 7,
    scenes.compared: 13,
    scenes.silent: 7,
    scenes.someone_else: 5,
    scenes.hearsay: 12,
    scenes.leaning: 5,
    scenes.clauses: 6,
    scenes.in_context: 8,
    scenes.answered: 6,
    scenes.questions_and_answers: 2,
    scenes.no_statement: 5,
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
    """Add counterfactuals, and SIZE other examples, to the mixture in CORPUS."""
    rng, mixture = Random(seed), corpus / "mixture"
    train = {name: list(srsly.read_jsonl(corpus / name / "train.jsonl")) for name in _QUOTED}
    changed = [
        made
        for name in _EDITED
        for record in srsly.read_jsonl(mixture / f"{name}.jsonl")
        for made in counterfactuals(record, rng, can_reverse=name in _REVERSIBLE)
    ]
    write({"counterfactuals": changed, "generated": list(generate(train, size, rng))}, mixture)


if __name__ == "__main__":
    run(lambda: typer.run(main))
