"""Measure how far a score can be trusted, by bootstrap intervals and calibration error."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_N_RESAMPLES = 2000
_N_BINS = 10


def draw_claims(n_claims: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw bootstrap samples. Each row holds the claim indexes of one sample."""
    return rng.integers(n_claims, size=(_N_RESAMPLES, n_claims))


def resampled_f1(
    gold: Sequence[str], predicted: Sequence[str], rows: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Give the macro F1 of each bootstrap sample in `rows`."""
    f1 = []
    for label in sorted(set(gold)):
        is_gold, is_predicted = (
            (np.array(labels) == label)[rows] for labels in (gold, predicted)
        )
        both = (is_gold & is_predicted).sum(1)
        f1.append(2 * both / np.maximum(is_gold.sum(1) + is_predicted.sum(1), 1))
    return np.mean(f1, 0)


def interval(values: NDArray[np.float64]) -> list[float]:
    """Give the bounds of the central 95% of the values."""
    return np.percentile(values, [2.5, 97.5]).tolist()


def score_bins(scores: ArrayLike, is_right: ArrayLike) -> list[tuple[float, float, int]]:
    """Give the mean score, the accuracy and the size of each bin of equal width."""
    scores, is_right = np.asarray(scores), np.asarray(is_right)
    bins = np.minimum((scores * _N_BINS).astype(int), _N_BINS - 1)
    members = (bins == number for number in np.unique(bins))
    return [
        (scores[in_bin].mean(), is_right[in_bin].mean(), in_bin.sum()) for in_bin in members
    ]


def calibration_error(scores: ArrayLike, is_right: ArrayLike) -> float:
    """Give the expected calibration error: the mean gap between a bin's score and accuracy."""
    means, accuracies, sizes = np.array(score_bins(scores, is_right)).T
    return float(np.average(np.abs(means - accuracies), weights=sizes))
