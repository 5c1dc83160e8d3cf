"""Train the shipped sentence ranker, on the gold evidence of the training parts."""

import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.numpy
import spacy
import typer
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from spacy.language import Language

from spacy_ehian.encoders.hub import DEFAULT_ENCODER
from spacy_ehian.encoders.pair import PairEncoder
from spacy_ehian.files import replacing
from spacy_ehian.pipeline.component import find_verifier
from spacy_ehian.pipeline.targets import is_marked
from spacy_ehian.report.errors import run
from spacy_ehian.text.ranker import Floats, Sought, describe
from spacy_ehian.text.terms import find_content_terms
from spacy_ehian.training.corpus import read_examples

# By file of the mixture, the most claims. The other sets mark all of an article, or none.
_FILES = {"scifact": None, "fm2": None, "wice": None, "climate-fever": 300, "generated": 1500}
_N_NETWORKS, _WIDTH = 4, 16
# A claim with more sentences than this weighs no more for it.
_FULL_WEIGHT = 15


def main(corpus: Path, output: Path, encoder: str = DEFAULT_ENCODER) -> None:
    nlp = spacy.blank("en")
    settings = {"encoder": {"name": encoder}, "selector": {"skim": False}}
    nlp.add_pipe("ehian", config={"pretrained": False, "model": settings})
    nlp.initialize()
    claims = [
        own
        for name, limit in _FILES.items()
        for own in islice(_labelled(nlp, corpus / "mixture" / f"{name}.jsonl"), limit)
    ]
    features, labels = map(np.concatenate, zip(*claims, strict=True))
    sizes = np.array([len(own) for _, own in claims])
    weights = _fit(features, labels, np.repeat((_FULL_WEIGHT / sizes).clip(max=1), sizes))
    with replacing(output) as file:
        file.write(safetensors.numpy.save(weights))
    print(f"Wrote {output}, from {len(labels):,} sentences of {len(claims):,} claims")


def _labelled(nlp: Language, path: Path) -> Iterator[tuple[Floats, Floats]]:
    """For each claim that has evidence: its candidates' features, and which are gold."""
    verifier = find_verifier(nlp)
    encoder = verifier.model.encoder
    assert isinstance(encoder, PairEncoder)
    for example in read_examples(path, nlp):
        for parts, _, gold, _ in verifier.read_lessons([example]):
            if len(parts) > 1 or not gold["evidence"]:
                continue
            [part], features, labels = parts, [], []
            sought, terms = Sought(part.text, encoder), sorted(find_content_terms(part.text))
            for index in (passage.index for passage in part.passages):
                positions = index.candidates(terms)
                features.append(describe(sought, index, positions, encoder).features)
                labels += [
                    is_marked(gold["evidence"], index.article.index, index.spans[position])
                    for position in positions
                ]
            yield np.concatenate(features), np.array(labels, np.float32)


def _fit(features: Floats, labels: Floats, weights: Floats) -> dict[str, Floats]:
    """Give the mean of several networks as one wider one, with the scaling folded in."""
    mean, spread = features.mean(0), features.std(0) + 1e-6
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier(
                (_WIDTH,), alpha=0.3, max_iter=25, learning_rate_init=0.005, random_state=seed
            ).fit((features - mean) / spread, labels, weights)
            for seed in range(_N_NETWORKS)
        ]
    hidden = np.hstack([own.coefs_[0] for own in networks]) / spread[:, None]
    joined = {
        "hidden": hidden,
        "hidden_bias": np.hstack([own.intercepts_[0] for own in networks]) - mean @ hidden,
        "output": np.hstack([own.coefs_[1][:, 0] for own in networks]) / _N_NETWORKS,
        "output_bias": np.mean([own.intercepts_[1] for own in networks], 0),
    }
    return {name: np.ascontiguousarray(own, np.float32) for name, own in joined.items()}


if __name__ == "__main__":
    run(lambda: typer.run(main))
