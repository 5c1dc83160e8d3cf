"""Search SciFact's abstracts for its claims."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
import typer
from spacy.language import Language

from .output import write_results


def recall(nlp: Language, claims: Path) -> float:
    """The share of claims with a gold abstract for which one is among the first five."""
    rows = [row for row in srsly.read_jsonl(claims) if row["evidence"]]
    docs = nlp.pipe(row["claim"] for row in rows)
    hits = [
        any(article.id in row["evidence"] for article in doc._.articles[:5])
        for row, doc in zip(rows, docs, strict=True)
    ]
    return sum(hits) / len(hits)


def main(scifact: Path, output: Path) -> None:
    claims = scifact / "claims_dev.jsonl"
    with TemporaryDirectory() as index:
        nlp = spacy.blank("en")
        config = {"collection": str(scifact / "corpus.jsonl"), "index": index}
        retriever = nlp.add_pipe("ehian_retriever", config=config)
        started = time.perf_counter()
        results = {"abstracts": len(retriever.refresh())}
        results["indexing_seconds"] = time.perf_counter() - started
        results["gold_in_top_5"] = recall(nlp, claims)
    write_results(results, output)


if __name__ == "__main__":
    typer.run(main)
