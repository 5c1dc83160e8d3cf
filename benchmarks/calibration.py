"""Measure and plot how far a verdict's score can be trusted."""

from pathlib import Path

import numpy as np

from spacy_ehian.training.statistics import calibration_error, score_bins

CONFIDENT = 0.9


def summarise(scores: np.ndarray, is_right: np.ndarray) -> dict:
    confident = is_right[scores >= CONFIDENT]
    return {
        "verdicts": len(scores),
        "accuracy": is_right.mean(),
        "ece": calibration_error(scores, is_right),
        "confident_share": len(confident) / len(scores),
        "confident_accuracy": confident.mean() if len(confident) else None,
    }


def plot(systems: dict[str, tuple[np.ndarray, np.ndarray]], path: Path) -> None:
    """Draw reliability, and accuracy against coverage, from scores and their outcomes."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4), layout="constrained")
    reliability, coverage = figure.subplots(1, 2)
    reliability.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for (name, (scores, is_right)), style in zip(
        systems.items(), ("-", "--", ":"), strict=True
    ):
        bins = np.array([row for row in score_bins(scores, is_right) if row[2] >= 10]).reshape(
            -1, 3
        )
        reliability.plot(bins[:, 0], bins[:, 1], "o" + style, label=name)
        counts = np.arange(1, len(scores) + 1)
        accuracy = is_right[np.argsort(-scores)].cumsum() / counts
        shown = counts >= 0.02 * len(scores)
        coverage.plot(counts[shown] / len(scores), accuracy[shown], style, label=name)
    reliability.set(
        title="Reliability", xlabel="score", ylabel="share of verdicts that are right"
    )
    reliability.set(xlim=(0.2, 1), ylim=(0, 1))
    coverage.set(title="Accuracy against coverage", xlabel="share of claims kept, surest first")
    coverage.set(ylabel="accuracy")
    reliability.legend()
    figure.savefig(path, dpi=100)
