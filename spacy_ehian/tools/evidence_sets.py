"""Score verdicts on the evidence sets, each within its own labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.corpus import read_docs
from ..pipeline.scorer import score_labels
from ..reading.labels import REFUTED, SUPPORTED, UNVERIFIED


def read_part(corpus: Path, part: str, nlp: Language) -> dict[str, list[Doc]]:
    """Read "dev" or "test" of every set that has it."""
    paths = sorted(corpus.glob(f"*/{part}.jsonl"))
    if not paths:
        raise ValueError(f"{corpus} has no {part} files. Run the step convert-evidence.")
    return {path.parent.name: list(read_docs(path, nlp)) for path in paths}


def macro_f1(docs: Sequence[Doc], probs: Sequence[Mapping[str, float]]) -> float:
    return score_labels(*within_labels(docs, probs))["macro_f1"]


def within_labels(
    docs: Sequence[Doc], probs: Sequence[Mapping[str, float]]
) -> tuple[list[str], list[str]]:
    """Give the gold labels, and the likeliest of the set's labels for each claim."""
    gold = [doc._.claim_gold.label for doc in docs]
    labels = sorted(set(gold))
    return gold, [_choose(found, labels) for found in probs]


def _choose(probs: Mapping[str, float], labels: list[str]) -> str:
    if REFUTED not in labels:
        # A set in which nothing is refuted is scored as supported against the rest.
        best = max(probs, key=probs.__getitem__)
        return best if best == SUPPORTED else UNVERIFIED
    return max(labels, key=lambda label: probs.get(label, 0.0))
