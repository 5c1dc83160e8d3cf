"""Score the default model on the dev parts, with and without skimming."""

from pathlib import Path

import spacy
import typer

from .claim_sets import gold_labels, read_part
from .output import write_results
from .reading import accuracy, verdict_probs


def main(
    corpus: Path = Path("corpus/evidence"),
    output: Path = Path("benchmarks/results/skimming.json"),
) -> None:
    results = {}
    for name, skim in {"skimmed": True, "not skimmed": False}.items():
        nlp = spacy.blank("en")
        nlp.add_pipe("ehian", config={"model": {"selector": {"skim": skim}}})
        sets = read_part(corpus, "dev", nlp)
        gold = {key: gold_labels(docs) for key, docs in sets.items()}
        found = {key: verdict_probs(nlp.pipe(docs)) for key, docs in sets.items()}
        results["claims"] = {key: len(docs) for key, docs in sets.items()}
        results[name] = accuracy(gold, found)
    write_results(results, output)


if __name__ == "__main__":
    typer.run(main)
