"""Score verdicts on the evidence sets, each within its own labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from spacy_ehian.pipeline.scorer import score_labels
from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

Probs = Mapping[str, float]


def part_paths(corpus: Path, part: str) -> dict[str, Path]:
    """Find "dev" or "test" of every set that has it."""
    paths = sorted(corpus.glob(f"*/{part}.jsonl"))
    if not paths:
        raise ValueError(f"{corpus} has no {part} files. Run the step convert-evidence.")
    return {path.parent.name: path for path in paths}


def likeliest(probs: Probs) -> str:
    return max(probs, key=probs.__getitem__)


def within_labels(gold: Sequence[str], probs: Iterable[Probs]) -> Iterator[Probs]:
    """Give each claim's probabilities, renormalised over the labels that its set uses."""
    labels = sorted(set(gold))
    for claim_probs in probs:
        if REFUTED not in labels:
            # A set in which nothing is refuted is scored as supported against the rest.
            yield {SUPPORTED: claim_probs[SUPPORTED], UNVERIFIED: 1 - claim_probs[SUPPORTED]}
        else:
            kept = {label: claim_probs.get(label, 0.0) + 1e-9 for label in labels}
            yield {label: p / sum(kept.values()) for label, p in kept.items()}


def macro_f1(gold: Sequence[str], probs: Iterable[Probs]) -> float:
    return score_labels(gold, list(map(likeliest, within_labels(gold, probs))))["macro_f1"]
