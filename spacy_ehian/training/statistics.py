"""How far a figure or a score can be trusted: bootstrap intervals, and calibration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_N_RESAMPLES = 2000
_N_BINS = 10


def draw_claims(n_claims: int, rng: np.random.Generator) -> NDArray[np.int64]:
    return rng.integers(n_claims, size=(_N_RESAMPLES, n_claims))


def resampled_f1(
    gold: Sequence[str], predicted: Sequence[str], rows: NDArray[np.int64]
) -> NDArray[np.float64]:
    f1 = []
    for label in sorted(set(gold)):
        is_gold, is_predicted = ((np.array(own) == label)[rows] for own in (gold, predicted))
        both = (is_gold & is_predicted).sum(1)
        f1.append(2 * both / np.maximum(is_gold.sum(1) + is_predicted.sum(1), 1))
    return np.mean(f1, 0)


def interval(values: NDArray[np.float64]) -> list[float]:
    """The central 95%."""
    return np.percentile(values, [2.5, 97.5]).tolist()


def score_bins(scores: ArrayLike, is_right: ArrayLike) -> list[tuple[float, float, int]]:
    """Give the mean score, the accuracy and the size of each bin of equal width."""
    scores, is_right = np.asarray(scores), np.asarray(is_right)
    places = np.minimum((scores * _N_BINS).astype(int), _N_BINS - 1)
    members = (places == place for place in np.unique(places))
    return [(scores[own].mean(), is_right[own].mean(), own.sum()) for own in members]


def calibration_error(scores: ArrayLike, is_right: ArrayLike) -> float:
    means, accuracies, sizes = np.array(score_bins(scores, is_right)).T
    return float(np.average(np.abs(means - accuracies), weights=sizes))
