"""Score verdicts on generated text: which answers are flagged, and which of their words."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import roc_auc_score
from spacy.tokens import Doc

from spacy_ehian.schema.labels import NO_STATEMENT, REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.training.statistics import draw_claims, interval

from .calibration import summarise

Scored = Sequence[tuple[dict, Doc]]
"""Records, each with its verified Doc."""


def is_flagged(doc: Doc) -> bool:
    return doc._.veracity.label != SUPPORTED and doc._.veracity.reason != NO_STATEMENT


def is_wrong(record: dict) -> bool:
    if "gold_parts" in record:
        return any(
            {SUPPORTED, NO_STATEMENT}.isdisjoint(p["label"]) for p in record["gold_parts"]
        )
    return record["label"] != SUPPORTED


def flags(scored: Scored) -> dict:
    wrong, flagged = np.array([(is_wrong(r), is_flagged(doc)) for r, doc in scored]).T
    doubts = [
        0 if d._.veracity.reason else 1 - d._.veracity.probs[SUPPORTED] for _, d in scored
    ]
    counts = np.stack([wrong & flagged, wrong, flagged, ~wrong & ~flagged, ~wrong], 1)
    totals = counts.sum(0)
    return {
        "answers": len(scored),
        "sources": len({record["group"] for record, _ in scored}),
        **_with_interval("f1", _f1, counts, scored),
        **_with_interval("balanced_accuracy", _balanced_accuracy, counts, scored),
        "precision": totals[0] / max(totals[2], 1),
        "recall": totals[0] / max(totals[1], 1),
        "false_alarms": 1 - totals[3] / max(totals[4], 1),
        "auc": roc_auc_score(wrong, doubts),
    }


def characters(scored: Scored) -> dict:
    """The F1 of questioned characters, and the share of wrong spans that lie in parts."""
    counts, in_parts = [], []
    for record, doc in scored:
        wrong, questioned = _covered(record["gold_questioned"]), _covered(doc._.questioned)
        counts.append([len(wrong & questioned), len(wrong), len(questioned)])
        parts = _covered(doc._.veracity.parts)
        spans = (_covered([span]) for span in record["gold_questioned"])
        in_parts += [2 * len(span & parts) > len(span) for span in spans]
    return {
        **_with_interval("character_f1", _f1, np.array(counts), scored),
        "wrong_spans": len(in_parts),
        "wrong_spans_in_parts": np.mean(in_parts),
    }


def entailed_or_contradicted(scored: Scored) -> dict:
    probs = [(r, doc._.veracity.probs) for r, doc in scored if r["label"] != UNVERIFIED]
    right = [(p[SUPPORTED] > p[REFUTED]) == (r["label"] == SUPPORTED) for r, p in probs]
    counts = np.array([(each, 1) for each in right])
    return {
        "claims": len(right),
        **_with_interval("accuracy", lambda totals: totals[0] / totals[1], counts, probs),
        "accuracy_of_three_labels": np.mean(
            [doc._.veracity.label == r["label"] for r, doc in scored]
        ),
    }


def reliability(scored: Scored) -> dict:
    """Of the labels and scores that users see. A contradicted span makes its text `refuted`."""
    return {name: summarise(*pair) for name, pair in outcomes(scored).items()}


def outcomes(scored: Scored) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    answers, parts = [], []
    for record, doc in scored:
        if (veracity := doc._.veracity).reason is None:
            answers.append((veracity.score, veracity.label == record["label"]))
        parts += [
            (part.score, part.label == part_label(record, part)) for part in veracity.parts
        ]
    return {
        name: tuple(map(np.array, zip(*pairs, strict=True)))
        for name, pairs in (("answers", answers), ("parts", parts))
    }


def part_label(record: dict, part: dict) -> str:
    spans = record["gold_questioned"]
    wrong = (
        s["label"]
        for s in spans
        if min(s["end"], part["end"]) - max(s["start"], part["start"]) > 1
    )
    return min(wrong, default=SUPPORTED)


def statements(scored: Scored) -> dict:
    worth, kept = np.array(
        [(r["is_worth_checking"], doc._.veracity.reason is None) for r, doc in scored]
    ).T
    return {
        "worth_checking": int(worth.sum()),
        "worth_checking_in_parts": kept[worth].mean(),
        "others": int((~worth).sum()),
        "others_left_out": 1 - kept[~worth].mean(),
    }


def _covered(spans: Sequence[dict]) -> set[int]:
    return {place for span in spans for place in range(span["start"], span["end"])}


def _f1(totals: np.ndarray) -> np.ndarray:
    return 2 * totals[0] / np.maximum(totals[1] + totals[2], 1)


def _balanced_accuracy(totals: np.ndarray) -> np.ndarray:
    return (totals[0] / np.maximum(totals[1], 1) + totals[3] / np.maximum(totals[4], 1)) / 2


def _with_interval(name: str, score: Callable, counts: np.ndarray, scored: Sequence) -> dict:
    """Score summed counts, and give a 95% interval by resampling sources."""
    _, sources = np.unique([str(record["group"]) for record, _ in scored], return_inverse=True)
    by_source = np.stack([np.bincount(sources, column) for column in counts.T])
    draws = by_source[:, draw_claims(by_source.shape[1], np.random.default_rng(0))].sum(-1)
    return {name: float(score(by_source.sum(1))), f"{name}_interval": interval(score(draws))}
