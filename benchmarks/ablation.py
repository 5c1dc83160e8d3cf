"""Train the reader's network anew, with and without EHIAN's layers, and score it on dev claims.

Each network learns the same states of the shipped encoder, which stays frozen.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import srsly
import typer
from sklearn.metrics import f1_score
from spacy.language import Language
from spacy.util import fix_random_seed, load_config

from scripts.default_model import reader
from scripts.default_model.train import draw_records, read_records
from scripts.generation import crowds
from scripts.generation.generate import Seeds
from spacy_ehian.batches import batched
from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.model import TrainingCache
from spacy_ehian.schema.labels import DEFAULT_LABELS, MIXED

from . import answer_sets, evidence
from .accuracy import load, score_set, verify, verify_sets
from .claim_sets import part_paths
from .output import write_results


def main(
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/ablation.json"),
    config: Path = Path("configs/default.cfg"),
    weights: Path = shipped.WEIGHTS,
    share: float = 0.025,
    seeds: int = 2,
    size: int = 200,
) -> None:
    """SHARE is how much of the recipe is learned. SIZE limits each dev set."""
    recipe, nlp = load_config(config)["recipe"], load(weights, {})
    model, schedule = nlp.get_pipe("ehian").model, reader.Schedule(**recipe["schedule"])
    records = draw_records(corpus, recipe["passes"], share, Random(0))
    batches = batched(records, len(records), reader.estimate_pieces, schedule.batch_pieces)
    encoded = reader.encode_once(model, partial(read_records, nlp), list(batches))
    generated, results = _generate(corpus, size), {}
    with TemporaryDirectory() as folder:
        model.use_cache(TrainingCache(Path(folder)))
        for without in (None, "gil", "iil"):
            model.settings, runs = replace(model.settings, without=without), []
            for seed in range(seeds):
                fix_random_seed(seed)
                model.build(len(DEFAULT_LABELS))
                reader.train_network(model, encoded, schedule)
                runs.append(_score(nlp, corpus, generated, size))
            scores = {name: [run[name] for run in runs] for name in runs[0]}
            results[without or "nothing"] = {
                "weights": sum(each.numel() for each in model.network.parameters()),
                **{name: {"mean": mean(each), "runs": each} for name, each in scores.items()},
            }
    write_results({"records": len(records), "size": size, "without": results}, output)


def _generate(corpus: Path, size: int) -> list[list[dict]]:
    """Make dissenting articles and spread facts, from dev text and invented facts."""
    paths = part_paths(corpus / "evidence", "dev")
    seeds = Seeds({name: list(srsly.read_jsonl(p)) for name, p in paths.items()}, Random(1))
    return [
        [seeds.make(crowd) for _ in range(size)]
        for crowd in (crowds.articles_apart, crowds.spread)
    ]


def _score(nlp: Language, corpus: Path, generated: list[list[dict]], size: int) -> dict:
    claims = verify_sets(nlp, corpus / "evidence", "dev", size)
    answers = list(srsly.read_jsonl(corpus / "answers/ragtruth-qa/dev.jsonl"))
    apart, spread = (verify(nlp, records) for records in generated)
    is_mixed = [(r["label"] == MIXED, doc._.veracity.label == MIXED) for r, doc in apart]
    marked = [doc for name in ("scifact", "fm2") for _, doc in claims[name]]
    return {
        "claims": mean(map(score_set, claims.values())),
        "answers": answer_sets.flags(verify(nlp, answers[:size]))["f1"],
        "sentence_f1": evidence.agreement(marked)["sentence_f1"],
        "mixed_f1": f1_score(*zip(*is_mixed, strict=True), zero_division=0),
        "spread": mean(doc._.veracity.label == r["label"] for r, doc in spread),
    }


if __name__ == "__main__":
    typer.run(main)
