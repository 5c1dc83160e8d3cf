"""Train the weights that ship in the package, and calibrate them on the dev parts."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_config
from torch import Tensor

from ..pipeline import shipped
from ..pipeline.component import ClaimVerifier
from ..pipeline.corpus import read_examples
from ..pipeline.model import chunks, pair_sizes
from ..pipeline.targets import Lesson
from ..reading.selection import Part
from .errors import run
from .evidence_sets import by_rule, gold_labels, macro_f1, read_part, within_labels
from .tuning import Schedule, resample, tune

_TEMPERATURES = [step / 10 for step in range(7, 31)]
# Annotators err, so one confident miss must not decide the temperature.
_MIN_PROBABILITY = 0.01


def main(config: Path, corpus: Path, checkpoints: Path, output: Path, gpu_id: int = -1) -> None:
    """An interrupted run goes on from its last state in the folder CHECKPOINTS."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    recipe = load_config(config)["recipe"]
    nlp, verifier = untrained(recipe)
    lessons = {
        name: verifier.read_lessons(read_examples(corpus / "mixture" / f"{name}.jsonl", nlp))
        for name in recipe["passes"]
    }
    train(verifier, lessons, read_part(corpus, "dev", nlp), recipe, checkpoints)
    shipped.export(verifier.model, output)
    print(f"Wrote {output}")


def untrained(recipe: Mapping[str, Any]) -> tuple[Language, ClaimVerifier]:
    fix_random_seed(recipe["seed"])
    nlp = spacy.blank("en")
    verifier = nlp.add_pipe("ehian", config={"pretrained": False, "model": recipe["model"]})
    assert isinstance(verifier, ClaimVerifier)
    verifier.initialize(list)
    return nlp, verifier


def train(
    verifier: ClaimVerifier,
    lessons: Mapping[str, Sequence[Lesson]],
    dev: Mapping[str, Sequence[Doc]],
    recipe: Mapping[str, Any],
    checkpoints: Path,
) -> None:
    rng = Random(recipe["seed"])
    stream = [
        lesson
        for name, passes in recipe["passes"].items()
        for lesson in resample(lessons[name], passes, recipe["balance"], rng)
    ]
    tune(verifier.model, stream, Schedule(**recipe["schedule"]), rng, checkpoints)
    _calibrate(verifier, dev)


def _calibrate(verifier: ClaimVerifier, dev: Mapping[str, Sequence[Doc]]) -> None:
    """Set the temperature at which the dev labels are likeliest."""
    sets = {name: (gold_labels(docs), _read(verifier, docs)) for name, docs in dev.items()}

    def surprise(temperature: float) -> float:
        return -sum(
            math.log(max(probs[label], _MIN_PROBABILITY))
            for gold, read in sets.values()
            for label, probs in zip(
                gold, within_labels(gold, verdicts(read, temperature)), strict=True
            )
        )

    def verdicts(read: list[tuple[list[Part], Tensor]], temperature: float) -> list[Any]:
        return [by_rule(parts, (logits / temperature).softmax(-1)) for parts, logits in read]

    best = min(_TEMPERATURES, key=surprise)
    verifier.model.network.get_buffer("task.temperature").fill_(best)
    scores = {name: macro_f1(gold, verdicts(read, best)) for name, (gold, read) in sets.items()}
    print(
        f"Temperature {best}, dev macro F1 {mean(scores.values()):.3f}",
        *(f"{name} {score:.3f}" for name, score in scores.items()),
        sep=", ",
    )


@torch.inference_mode()
def _read(verifier: ClaimVerifier, docs: Sequence[Doc]) -> list[tuple[list[Part], Tensor]]:
    """Give each claim's parts, with the stance logits of their passages."""
    read: list[tuple[list[Part], Tensor]] = []
    for claims in chunks(map(verifier.read_parts, docs), lambda parts: parts):
        output = verifier.model.predict([part for parts in claims for part in parts]).output
        sizes = [len(pair_sizes(parts)) for parts in claims]
        read += zip(claims, output.stance_logits.cpu().split(sizes), strict=True)
    return read


if __name__ == "__main__":
    run(lambda: typer.run(main))
