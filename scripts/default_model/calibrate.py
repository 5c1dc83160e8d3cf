"""Set how cautious the trained reader is, and fit its temperature on dev claims."""

from pathlib import Path
from random import Random

import spacy
import srsly
import torch
import typer
from spacy.util import load_config

from spacy_ehian.pipeline import shipped
from spacy_ehian.report.errors import run
from spacy_ehian.training.calibration import calibrate

from .train import make_reader, read_records


def main(config: Path, corpus: Path, weights: Path, gpu_id: int = -1) -> None:
    """Rewrite WEIGHTS. Running it again gives the same result."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    recipe = load_config(config)["recipe"]
    nlp, model = make_reader(recipe["model"], weights)
    rng = Random(recipe["seed"])
    model.network.prior.copy_(torch.tensor(recipe["calibration"]["prior"]))
    records = []
    for name, count in recipe["calibration"]["claims"].items():
        found = list(srsly.read_jsonl(corpus / name / "dev.jsonl"))
        records += rng.sample(found, min(count, len(found)))
    calibrate(model, read_records(nlp, records))
    shipped.export(model, weights)
    print(f"Wrote {weights}, with a temperature of {model.network.temperature.item():.2f}")


if __name__ == "__main__":
    run(lambda: typer.run(main))
