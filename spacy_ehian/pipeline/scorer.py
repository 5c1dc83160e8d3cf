"""Score verdicts against gold labels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.training import Example

from ..schema.extensions import get_value
from ..schema.labels import match_label, meaning_of

PREFIX = "veracity_"
_SCORES = ("accuracy", "micro_f1", "macro_f1")


def make_veracity_scorer() -> Callable[..., dict[str, Any]]:
    return score_veracity


def score_veracity(
    examples: Iterable[Example], *, labels: Sequence[str], **kwargs: Any
) -> dict[str, Any]:
    pairs = (
        (get_value("claim_gold", eg.reference), get_value("veracity", eg.predicted))
        for eg in examples
    )
    labelled = ((gold.label, veracity) for gold, veracity in pairs if gold and veracity)
    return {PREFIX + key: value for key, value in score_verdicts(labelled, labels).items()}


def score_verdicts(pairs: Iterable[tuple[str, Any]], labels: Sequence[str]) -> dict[str, Any]:
    """Score pairs of a gold label and a `veracity`. Abstentions are counted apart."""
    gold, predicted, n_abstained = [], [], 0
    for label, veracity in pairs:
        if veracity["reason"] is None:
            gold.append(match_label(label, labels) or meaning_of(label))
            predicted.append(veracity["label"])
        else:
            n_abstained += 1
    return {**score_labels(gold, predicted), "scored": len(gold), "abstained": n_abstained}


def score_labels(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, Any]:
    """Give accuracy and F1 scores. Macro F1 averages the labels that occur in `gold`."""
    from sklearn.metrics import precision_recall_fscore_support

    if not gold:
        return {**dict.fromkeys(_SCORES), "per_label": {}}
    labels = sorted(set(gold))
    columns = precision_recall_fscore_support(
        gold, predicted, labels=labels, average=None, zero_division=0
    )
    per_label = {
        label: {"p": float(p), "r": float(r), "f": float(f), "n": int(n)}
        for label, p, r, f, n in zip(labels, *columns, strict=True)
    }
    accuracy = sum(g == p for g, p in zip(gold, predicted, strict=True)) / len(gold)
    return {
        "accuracy": accuracy,
        # Micro F1 equals accuracy, since each miss is one false positive and one false
        # negative.
        "micro_f1": accuracy,
        "macro_f1": sum(scores["f"] for scores in per_label.values()) / len(labels),
        "per_label": per_label,
    }
