"""Score the default model with and without skimming, on the same claims."""

from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import srsly
import typer
from spacy.language import Language

from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.model import TrainingCache

from . import answer_sets
from .accuracy import UNSEEN, load, score_set, verify
from .answer_sets import Scored
from .claim_sets import part_paths
from .output import write_results

# By name, how many answers are scored at most. Every claim is.
_ANSWERS = {"ragtruth-qa": 900, "ragtruth-summaries": 200, "tofueval": 200}


def main(
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/skimming.json"),
    parts: list[str] | None = None,
    limit: int | None = None,
) -> None:
    """PARTS are dev and test unless named. LIMIT samples each set."""
    with TemporaryDirectory() as folder:
        pipelines = [load(shipped.WEIGHTS, {"selector": {"skim": on}}) for on in (True, False)]
        for nlp in pipelines:
            # Windows that skimming leaves whole are encoded once.
            nlp.get_pipe("ehian").model.use_cache(TrainingCache(Path(folder)))
        results = {
            part: _score_part(pipelines, corpus, part, limit)
            for part in parts or ("dev", "test")
        }
    write_results(results, output)


def _score_part(pipelines: list[Language], corpus: Path, part: str, limit: int | None) -> dict:
    claims, answers = (part_paths(corpus / kind, part) for kind in ("evidence", "answers"))
    paths = {name: path for name, path in claims.items() if name not in UNSEEN}
    paths |= {name: path for name, path in answers.items() if name in _ANSWERS}
    sets = {}
    for name, path in paths.items():
        records = list(srsly.read_jsonl(path))
        size = min(limit or _ANSWERS.get(name, len(records)), len(records))
        skimmed, whole = (verify(nlp, Random(0).sample(records, size)) for nlp in pipelines)
        score = _flags_f1 if name in _ANSWERS else score_set
        sets[name] = {"size": size, "skimmed": score(skimmed), "whole": score(whole)}
    means = {key: mean(each[key] for each in sets.values()) for key in ("skimmed", "whole")}
    return {**sets, "mean": means}


def _flags_f1(scored: Scored) -> float:
    return answer_sets.flags(scored)["f1"]


if __name__ == "__main__":
    typer.run(main)
