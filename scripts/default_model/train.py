"""Train the weights that ship in the package, and calibrate them on the dev parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean
from typing import Annotated, Any

import spacy
import torch
import typer
from spacy.language import Language
from spacy.util import fix_random_seed, load_config
from torch import Tensor

from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.component import find_verifier
from spacy_ehian.pipeline.model import Memory, VerifierModel
from spacy_ehian.pipeline.targets import Lesson
from spacy_ehian.report.errors import run
from spacy_ehian.schema.labels import DEFAULT_LABELS
from spacy_ehian.training.calibration import calibrate
from spacy_ehian.training.corpus import read_examples

from ..evidence_sets import macro_f1, part_paths, within_labels
from .tuning import resample, tune_reading, tune_review


def main(
    config: Path,
    corpus: Path,
    checkpoints: Path,
    output: Path,
    first_stage: Annotated[
        Path | None, typer.Option(help="Weights whose first stage is kept, not trained.")
    ] = None,
    gpu_id: int = -1,
) -> None:
    """An interrupted run goes on from its last state in the folder CHECKPOINTS."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    recipe = load_config(config)["recipe"]
    fix_random_seed(recipe["seed"])
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"pretrained": False, "model": recipe["model"]})
    nlp.initialize()
    model = find_verifier(nlp).model

    def stream(folder: Path, stage: Mapping[str, Any]) -> tuple[list[Lesson], Random]:
        rng, lessons = Random(recipe["seed"]), []
        for name, passes in stage["passes"].items():
            lessons += resample(
                _read(nlp, folder / f"{name}.jsonl"), passes, stage["balance"], rng
            )
        return lessons, rng

    reading, review = recipe["reading"], recipe["review"]
    if first_stage is None:
        selector = model.selector
        model.selector = replace(selector, max_pieces=reading["max_pieces"])
        tune_reading(
            model, *stream(corpus / "mixture", reading), checkpoints, **reading["schedule"]
        )
        model.selector = selector
    else:
        shipped.load(model, first_stage, keeping=("reviewer.", "temperature"))
    model.remember(Memory(checkpoints / "states"))
    tune_review(model, *stream(corpus, review), checkpoints, **review["schedule"])
    sets = {name: _read(nlp, path) for name, path in part_paths(corpus, "dev").items()}
    _calibrate(
        model, sets, _read(nlp, corpus / recipe["plain_claims"])[: recipe["n_plain_claims"]]
    )
    shipped.export(model, output)
    print(f"Wrote {output}")


def _read(nlp: Language, path: Path) -> list[Lesson]:
    return find_verifier(nlp).read_lessons(read_examples(path, nlp))


def _calibrate(
    model: VerifierModel, dev: Mapping[str, Sequence[Lesson]], plain: Sequence[Lesson]
) -> None:
    """plain: Generated claims. On the dev sets alone, it would learn to doubt easy ones."""
    sets = [*dev.values(), plain]
    golds = [[DEFAULT_LABELS[lesson.label] for lesson in own] for own in sets]

    def by_set(probs: Tensor) -> list[tuple[list[str], list[Any]]]:
        rows = (dict(zip(DEFAULT_LABELS, row.unbind(), strict=True)) for row in probs.unbind())
        return [(gold, [next(rows) for _ in gold]) for gold in golds]

    def restrict(probs: Tensor) -> Tensor:
        nothing = probs.new_zeros(())
        rows: list[Any] = [row for own in by_set(probs) for row in within_labels(*own)]
        cells = [row.get(label, nothing) for row in rows for label in DEFAULT_LABELS]
        return torch.stack(cells).view_as(probs)

    lessons = [lesson for own in sets for lesson in own]
    probs = calibrate(model, lessons, restrict, model.network.get_buffer("reviewer.sharpness"))
    scores = {name: macro_f1(*own) for name, own in zip(dev, by_set(probs), strict=False)}
    print(
        f"Dev macro F1 {mean(scores.values()):.3f}",
        *(f"{name} {score:.3f}" for name, score in scores.items()),
        sep=", ",
    )


if __name__ == "__main__":
    run(lambda: typer.run(main))
