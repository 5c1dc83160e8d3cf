"""Score verdicts on the evidence sets, each within its own labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import torch
from spacy.language import Language
from spacy.tokens import Doc
from torch import Tensor

from ..network.rule import combine_parts, weigh_stances
from ..pipeline.corpus import read_docs
from ..pipeline.scorer import score_labels
from ..reading.labels import DEFAULT_LABELS, REFUTED, SUPPORTED, UNVERIFIED
from ..reading.selection import Part

Probs = Mapping[str, float]


def read_part(corpus: Path, part: str, nlp: Language) -> dict[str, list[Doc]]:
    """Read "dev" or "test" of every set that has it."""
    paths = sorted(corpus.glob(f"*/{part}.jsonl"))
    if not paths:
        raise ValueError(f"{corpus} has no {part} files. Run the step convert-evidence.")
    return {path.parent.name: list(read_docs(path, nlp)) for path in paths}


def gold_labels(docs: Iterable[Doc]) -> list[str]:
    return [doc._.claim_gold.label for doc in docs]


def likeliest(probs: Probs) -> str:
    return max(probs, key=probs.__getitem__)


def within_labels(gold: Sequence[str], probs: Iterable[Probs]) -> Iterator[Probs]:
    """Give each claim's probabilities, given that its label is one of its set's."""
    labels = sorted(set(gold))
    for found in probs:
        if REFUTED not in labels:
            # A set in which nothing is refuted is scored as supported against the rest.
            yield {SUPPORTED: found[SUPPORTED], UNVERIFIED: 1 - found[SUPPORTED]}
        else:
            own = {label: found.get(label, 0.0) + 1e-9 for label in labels}
            yield {label: p / sum(own.values()) for label, p in own.items()}


def macro_f1(gold: Sequence[str], probs: Iterable[Probs]) -> float:
    return score_labels(gold, list(map(likeliest, within_labels(gold, probs))))["macro_f1"]


def by_rule(parts: Sequence[Part], stances: Tensor) -> Probs:
    """Find a claim's verdict from the (P, 3) probabilities of its passages' stances."""
    passages = [(i, passage) for i, part in enumerate(parts) for passage in part.passages]
    credibility = torch.tensor([passage.article.credibility for _, passage in passages])
    part_ids = torch.tensor([i for i, _ in passages])
    probs, _ = weigh_stances(stances, credibility, part_ids, len(parts))
    return dict(zip(DEFAULT_LABELS, combine_parts(probs).tolist(), strict=True))
