"""A linear model on words, word pairs, domains and the speaker.

It is solved by scikit-learn before training starts. Learned step by step with Adam, it
overfits its rare terms.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..network.types import Settings
from ..reading.selection import Part
from ..reading.terms import WORD
from .vocabulary import domains_of, speaker_of

# A term is kept if this share of the claims has it.
_MIN_SHARE = 0.0015
_MAX_TERMS = 200_000
# Of every field but the first. At full weight, short ones drown out the articles.
_SIDE_WEIGHT = 0.3
_SVM_C, _LOGISTIC_C = 0.3, 1.5


def _ngrams(texts: Iterable[str]) -> list[str]:
    terms = []
    for text in texts:
        words = WORD.findall(text.lower())
        terms += [*words, *map(" ".join, pairwise(words))]
    return terms


_TERMS: dict[str, Callable[[Part], list[str]]] = {
    "articles": lambda part: _ngrams(passage.text for passage in part.passages),
    "claim": lambda part: _ngrams([part.text]),
    "domains": lambda part: list(filter(None, domains_of(part))),
    "speaker": lambda part: list(filter(None, [speaker_of(part)])),
}


@dataclass
class NgramModel:
    """weights: For each field, its terms, with what their counts are multiplied by."""

    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    coefficients: list[list[float]] = field(default_factory=list)
    intercepts: list[float] = field(default_factory=list)

    @classmethod
    def fit(
        cls,
        parts: Sequence[Part],
        labels: Sequence[int],
        label_weights: Sequence[float],
        settings: Settings,
        is_svm: bool,
    ) -> "NgramModel":
        """The SVM takes TF-IDF. Else the first field's terms weigh by how much they tell."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        if set(labels) != set(range(len(label_weights))):
            raise ValueError("Each label needs a training claim that has articles.")
        names = [*settings.ngrams, *["domains"] * settings.use_sources]
        model = cls()
        blocks: list[tuple[Any, Any]] = []
        for name in names + ["speaker"] * settings.use_speaker:
            if any(map(_TERMS[name], parts)):
                counter = _counter(name, min_df=_MIN_SHARE, max_features=_MAX_TERMS)
                counts = counter.fit_transform(parts)
                weights = _rarity(counts) if is_svm or blocks else _telling(counts, labels)
                terms = counter.get_feature_names_out().tolist()
                model.weights[name] = dict(zip(terms, weights.tolist(), strict=True))
                blocks.append((counts, weights))
        solver = (
            LinearSVC(C=_SVM_C, random_state=0)
            if is_svm
            else LogisticRegression(C=_LOGISTIC_C, max_iter=1000)
        )
        solver.fit(_features(blocks), labels, [label_weights[label] for label in labels])
        solved = np.column_stack([solver.coef_, solver.intercept_])
        # With two labels there is one row, for the second.
        solved = np.vstack([0 * solved, solved]) if len(solved) == 1 else solved
        model.coefficients, model.intercepts = solved[:, :-1].tolist(), solved[:, -1].tolist()
        return model

    def logits(self, parts: Sequence[Part]) -> NDArray[np.float64]:
        counters, coefficients = self._ready
        blocks = [(counter.transform(parts), weights) for counter, weights in counters]
        return _features(blocks) @ coefficients + self.intercepts

    @cached_property
    def _ready(self) -> tuple[list[tuple[Any, Any]], NDArray[np.float64]]:
        counters = [
            (_counter(name, vocabulary=list(own)), np.array(list(own.values())))
            for name, own in self.weights.items()
        ]
        return counters, np.array(self.coefficients).T.copy()

    def __getstate__(self) -> dict[str, Any]:
        # The counters hold lambdas, which cannot be sent to another process.
        return {name: value for name, value in vars(self).items() if name != "_ready"}


def _counter(name: str, **options: object) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=_TERMS[name], dtype=np.float64, **options)


def _rarity(counts: Any) -> NDArray[np.float64]:
    return 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(0)))


def _telling(counts: Any, labels: Sequence[int]) -> NDArray[np.float64]:
    """How far a term's frequency differs between labels."""
    found = np.array([1 + counts[np.equal(labels, own)].getnnz(0) for own in sorted({*labels})])
    return np.log(found / found.sum(1, keepdims=True)).std(0)


def _features(blocks: Iterable[tuple[Any, Any]]) -> Any:
    """blocks: Each field's counts, and its terms' weights."""
    from scipy.sparse import hstack
    from sklearn.preprocessing import normalize

    scaled: list[Any] = []
    for counts, weights in blocks:
        counts.data = (1 + np.log(counts.data)) * weights[counts.indices]
        scaled.append(normalize(counts) * (_SIDE_WEIGHT if scaled else 1))
    return hstack(scaled, format="csr")
