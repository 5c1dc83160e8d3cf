"""Fine-tune the default model on a few claims of another kind, and see what it forgets.

The claims are Snopes's, which the default model was never trained on.
"""

from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import spacy
import srsly
import typer
from sklearn.metrics import f1_score
from spacy.language import Language

from scripts.corpora.popat import popat_folds
from spacy_ehian.pipeline.model import TrainingCache
from spacy_ehian.schema.labels import REFUTED, SUPPORTED

from . import answer_sets
from .accuracy import score_set, verify, verify_sets
from .output import run_python, write_results

_LABELS = {"true": SUPPORTED, "false": REFUTED}


def main(
    assets: Path = Path("assets"),
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/corrections.json"),
    corrections: int = 50,
    claims: int = 120,
) -> None:
    fold, rng = popat_folds(assets, "snopes")[0], Random(1)
    taught, held_out = (
        [{**record, "label": _LABELS[record["label"]]} for record in rng.sample(part, size)]
        for part, size in ((fold["train"], corrections), (fold["test"], claims))
    )
    default = spacy.blank("en")
    default.add_pipe("ehian")
    default.initialize()
    with TemporaryDirectory() as folder:
        file, tuned = Path(folder, "corrections.jsonl"), Path(folder, "tuned")
        srsly.write_jsonl(file, taught)
        run_python("-m", "spacy_ehian", "train", file, "--output", tuned)
        # The two share an encoder, so each claim is encoded once.
        cache, results = TrainingCache(Path(folder)), {}
        for name, nlp in (("before", default), ("after", spacy.load(tuned))):
            nlp.get_pipe("ehian").model.use_cache(cache)
            results[name] = _score(nlp, held_out, corpus)
    write_results({"corrections": corrections, "claims": claims, **results}, output)


def _score(nlp: Language, held_out: list[dict], corpus: Path) -> dict:
    shown = [doc._.veracity.label for _, doc in verify(nlp, held_out)]
    gold = [record["label"] for record in held_out]
    dev = {
        name: score_set(scored)
        for name, scored in verify_sets(nlp, corpus / "evidence", "dev", None).items()
    }
    answers = list(srsly.read_jsonl(corpus / "answers/ragtruth-qa/dev.jsonl"))
    return {
        "snopes": f1_score(gold, shown, labels=list(_LABELS.values()), average="macro"),
        "dev_claims": {"mean": mean(dev.values()), **dev},
        "dev_answers": answer_sets.flags(verify(nlp, answers))["f1"],
    }


if __name__ == "__main__":
    typer.run(main)
