"""Train the weights that ship in the package: first the ranker, then the reader."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.util import fix_random_seed, load_config

from spacy_ehian.claim_files.docs import make_doc
from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.component import find_verifier
from spacy_ehian.pipeline.model import LabelledClaim
from spacy_ehian.pipeline.reader.model import ReaderModel
from spacy_ehian.report.errors import run
from spacy_ehian.schema.rows import parse_row
from spacy_ehian.training.corpus import make_example

from ..corpora.records import Record
from .ranker import train_ranker
from .reader import Schedule, train_reader


def main(
    config: Path,
    corpus: Path,
    checkpoints: Path,
    output: Path,
    share: float = 1.0,
    without: str | None = None,
    start: Path | None = None,
    gpu_id: int = -1,
) -> None:
    """An interrupted run goes on from its last state in the folder CHECKPOINTS.

    SHARE shortens the run, and WITHOUT leaves out EHIAN's layers: iil for all, or gil.
    START is a file of weights from the same recipe, whose reader is trained further.
    """
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    recipe = load_config(config)["recipe"]
    fix_random_seed(recipe["seed"])
    nlp, model = make_reader({**recipe["model"], "without": without}, start)
    rng = Random(recipe["seed"])
    if start is None:
        ranked = draw_records(corpus, recipe["ranker"], 1, Random(recipe["seed"]))
        model.load_ranker(train_ranker(model, ranked, checkpoints))
    else:
        # With the first run's seed, a share of a file would be the records already learned.
        rng = Random(start.read_bytes())
    records = draw_records(corpus, recipe["passes"], share, rng)
    schedule = Schedule(**recipe["schedule"])
    train_reader(model, records, lambda batch: read_records(nlp, batch), schedule, checkpoints)
    shipped.export(model, output)
    print(f"Wrote {output}")


def make_reader(settings: Mapping, weights: Path | None) -> tuple[Language, ReaderModel]:
    """Give a pipeline and its model, with any weights loaded, but not their calibration."""
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"pretrained": False, "model": settings})
    nlp.initialize()
    model = find_verifier(nlp).model
    assert isinstance(model, ReaderModel)
    if weights is not None:
        shipped.load(model, weights)
        model.network.temperature.fill_(1)
        model.network.prior.zero_()
    return nlp, model


def read_records(nlp: Language, records: Sequence[Record]) -> list[LabelledClaim]:
    docs = (make_doc(nlp, parse_row(record, with_gold=True)) for record in records)
    return find_verifier(nlp).read_examples(make_example(nlp, doc) for doc in docs)


def draw_records(
    corpus: Path, passes: Mapping[str, float], share: float, rng: Random
) -> list[Record]:
    """Shuffle the files' records together, with the passes over each file one after another."""
    timed = []
    for name, count in passes.items():
        records = list(srsly.read_jsonl(corpus / "mixture" / f"{name}.jsonl"))
        stream = [
            r
            for _ in range(math.ceil(count * share))
            for r in rng.sample(records, len(records))
        ]
        stream = stream[: round(count * share * len(records))]
        timed += [((n + rng.random()) / len(stream), record) for n, record in enumerate(stream)]
    return [record for _, record in sorted(timed, key=lambda pair: pair[0])]


if __name__ == "__main__":
    run(lambda: typer.run(main))
