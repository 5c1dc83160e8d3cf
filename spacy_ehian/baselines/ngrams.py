"""A linear model on words, word pairs, domains and the speaker.

scikit-learn fits it before training starts, since it overfits its rare terms if it is trained
step by step with Adam.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..network.settings import Settings
from .ngram_fields import FIELDS, field_names
from .passages import Part

# A term is kept only if at least this share of the training parts has it.
_MIN_SHARE = 0.0015
_MAX_TERMS = 200_000
_SVM_C, _LOGISTIC_C = 0.3, 1.0
# Even with weighted labels the model predicts rare labels too seldom, so their intercepts are
# raised.
_RARE_LABEL_LIFT = 0.15


@dataclass
class NgramModel:
    """The fitted linear model, as plain data that can be saved as JSON.

    weights: For each field, the weight of each of its terms.
    neural_scale: The weight of a network's logits beside these. It is below 1, since a network
        is overconfident.
    """

    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    coefficients: list[list[float]] = field(default_factory=list)
    intercepts: list[float] = field(default_factory=list)
    neural_scale: float = 0.2

    @classmethod
    def fit(
        cls,
        parts: Sequence[Part],
        labels: Sequence[int],
        label_weights: Sequence[float],
        settings: Settings,
        is_svm: bool,
    ) -> NgramModel:
        """Fit logistic regression, or with `is_svm` an SVM on plain TF-IDF."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        if set(labels) != set(range(len(label_weights))):
            raise ValueError("Each label needs a training claim that has articles.")
        model, blocks = cls(), {}
        for name in field_names(settings):
            if any(map(FIELDS[name].terms, parts)):
                counter = _counter(name, min_df=_MIN_SHARE, max_features=_MAX_TERMS)
                counts = counter.fit_transform(parts)
                by_label = FIELDS[name].weighs_by_label and not is_svm
                weights = _label_contrast(counts, labels) if by_label else _idf(counts)
                terms = counter.get_feature_names_out().tolist()
                model.weights[name] = dict(zip(terms, weights.tolist(), strict=True))
                blocks[name] = counts, weights
        solver = (
            LinearSVC(C=_SVM_C, random_state=0)
            if is_svm
            else LogisticRegression(alpha=1 / _LOGISTIC_C, max_iter=1000)
        )
        solver.fit(_features(blocks), labels, [label_weights[label] for label in labels])
        solved = np.column_stack([solver.coef_, solver.intercept_])
        # With two labels scikit-learn gives one row, for the second. The first gets zeros.
        solved = np.vstack([0 * solved, solved]) if len(solved) == 1 else solved
        if not is_svm:
            solved[:, -1] -= _RARE_LABEL_LIFT * np.log(np.bincount(labels) / len(labels))
        model.coefficients, model.intercepts = solved[:, :-1].tolist(), solved[:, -1].tolist()
        return model

    def logits(self, parts: Sequence[Part]) -> NDArray[np.float64]:
        counters, coefficients = self._compiled
        blocks = {
            name: (counter.transform(parts), weights)
            for name, (counter, weights) in counters.items()
        }
        return _features(blocks) @ coefficients + self.intercepts

    @cached_property
    def _compiled(self) -> tuple[dict[str, tuple[Any, Any]], NDArray[np.float64]]:
        """Each field's term counter and weights, and the coefficients, ready for scoring."""
        counters = {
            name: (
                _counter(name, vocabulary=list(term_weights)),
                np.array(list(term_weights.values())),
            )
            for name, term_weights in self.weights.items()
        }
        return counters, np.array(self.coefficients).T.copy()

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled"}

    # The counters hold lambdas, which cannot be sent to another process.
    __getstate__ = to_json


def _counter(name: str, **options: object) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=FIELDS[name].terms, dtype=np.float64, **options)


def _idf(counts: Any) -> NDArray[np.float64]:
    return 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(0)))


def _label_contrast(counts: Any, labels: Sequence[int]) -> NDArray[np.float64]:
    """Weigh each term by how much its log frequency differs between the labels."""
    frequencies = np.array(
        [1 + counts[np.equal(labels, label)].getnnz(0) for label in sorted({*labels})]
    )
    return np.log(frequencies / frequencies.sum(1, keepdims=True)).std(0)


def _features(blocks: Mapping[str, tuple[Any, Any]]) -> Any:
    """Join the fields into one sparse matrix. `blocks` has each one's counts and weights."""
    from scipy.sparse import hstack
    from sklearn.preprocessing import normalize

    scaled: list[Any] = []
    for name, (counts, weights) in blocks.items():
        counts.data = (1 + np.log(counts.data)) * weights[counts.indices]
        scaled.append(normalize(counts) * FIELDS[name].scale)
    return hstack(scaled, format="csr")
