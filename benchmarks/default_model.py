"""Score the default model on the test parts, beside its encoder and a linear probe.

The systems, each scored within a set's own labels:

joined   The bare encoder on a claim's joined articles, in chunks of 300 words. The
         most decided chunk wins.
encoder  The bare encoder on the passages that the component selects, under its rule.
probe    As `encoder`, with logistic regression on the encoder's first token, trained
         on the default model's mixture.
default  The component.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import mean

import numpy as np
import spacy
import srsly
import torch
import typer
from rich.progress import track
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from torch import Tensor

from spacy_ehian.encoders.base import Encoding, Pair
from spacy_ehian.encoders.cache import use_cache
from spacy_ehian.network.rule import NEITHER, deciding_part, weigh_stances
from spacy_ehian.pipeline.component import ClaimVerifier
from spacy_ehian.pipeline.corpus import read_docs
from spacy_ehian.pipeline.model import pairs_of
from spacy_ehian.pipeline.targets import passage_targets
from spacy_ehian.reading.labels import REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.tools.evidence_sets import macro_f1, read_part, within_labels

Probs = dict[str, float]
Stances = Callable[[Encoding], Tensor]

CHUNK_WORDS = 300
# Chosen on the dev parts, among powers of ten.
PROBE_C = 0.001
N_RESAMPLES = 1000


def main(corpus: Path, cache: Path, weights: Path, output: Path, part: str = "test") -> None:
    nlp = spacy.blank("en")
    verifier = nlp.add_pipe("ehian")
    nlp.initialize()
    verifier.model.build(len(verifier.labels), weights.read_bytes())
    use_cache(verifier.model.encoder, cache)
    probe = fit_probe(nlp, verifier, sorted(corpus.glob("mixture/*.jsonl")))
    systems: dict[str, Callable[[list[Doc]], Iterable[Probs]]] = {
        "default": lambda docs: (doc._.veracity.probs for doc in nlp.pipe(docs)),
        "probe": lambda docs: by_rule(verifier, docs, probe),
        "encoder": lambda docs: by_rule(verifier, docs, zero_shot),
        "joined": lambda docs: read_joined(verifier, docs),
    }
    sets = read_part(corpus, part, nlp)
    results, resampled = {}, {}
    for system, predict in systems.items():
        probs = {name: list(predict(docs)) for name, docs in track(sets.items(), system)}
        scores = {name: macro_f1(sets[name], probs[name]) for name in sets}
        results[system] = {"mean": mean(scores.values()), **scores}
        resampled[system] = resample_means(sets, probs)
        print(system, *(f"{k} {v:.3f}" for k, v in results[system].items()), sep=", ")
    gains = {
        system: np.percentile(resampled["default"] - means, [2.5, 97.5]).round(4).tolist()
        for system, means in resampled.items()
        if system != "default"
    }
    srsly.write_json(
        output,
        {
            "claims": {name: len(docs) for name, docs in sets.items()},
            "macro_f1": {
                system: {name: round(score, 4) for name, score in scores.items()}
                for system, scores in results.items()
            },
            "gain_of_default_95_percent_interval": gains,
        },
    )


def zero_shot(encoding: Encoding) -> Tensor:
    assert encoding.stances is not None
    return encoding.stances.softmax(-1).cpu()


def read_joined(verifier: ClaimVerifier, docs: list[Doc]) -> Iterator[Probs]:
    for batch in minibatch(docs, 32):
        chunks = [joined_chunks(doc) for doc in batch]
        pairs = [pair for own in chunks for pair in own]
        stances = zero_shot(verifier.model.encoder.encode(pairs, is_train=False))
        for own in stances.split([len(own) for own in chunks]):
            decided = own[own[:, NEITHER].argmin()]
            yield dict(zip((SUPPORTED, REFUTED, UNVERIFIED), decided.tolist(), strict=True))


def joined_chunks(doc: Doc) -> list[Pair]:
    texts, previous_title = [], None
    for article in doc._.articles:
        if (title := article.get("title")) and title != previous_title:
            texts.append(title if title.endswith(".") else f"{title}.")
        texts.append(article.text)
        previous_title = title
    words = " ".join(texts).split()
    return [
        Pair(doc.text, " ".join(words[start : start + CHUNK_WORDS]))
        for start in range(0, len(words), CHUNK_WORDS)
    ]


def by_rule(verifier: ClaimVerifier, docs: list[Doc], read_stances: Stances) -> Iterator[Probs]:
    for doc in docs:
        parts = verifier.read_parts(doc)
        stances = read_stances(verifier.model.encoder.encode(pairs_of(parts), is_train=False))
        part_ids = torch.tensor([i for i, part in enumerate(parts) for _ in part.passages])
        credibility = torch.full(part_ids.shape, 0.5)
        probs, _ = weigh_stances(stances, credibility, part_ids, len(parts))
        yield dict(zip(verifier.labels, deciding_part(probs).tolist(), strict=True))


def fit_probe(nlp: Language, verifier: ClaimVerifier, files: list[Path]) -> Stances:
    features, stances = [], []
    for doc in (doc for path in files for doc in read_docs(path, nlp)):
        if len(parts := verifier.read_parts(doc)) == 1:
            features.append(
                summaries(verifier.model.encoder.encode(pairs_of(parts), is_train=False))
            )
            stances += [
                passage_targets(p, doc._.claim_gold.evidence)[0] for p in parts[0].passages
            ]
    known = np.array(stances) >= 0
    probe = make_pipeline(
        StandardScaler(), LogisticRegression(C=PROBE_C, class_weight="balanced", max_iter=1000)
    )
    probe.fit(np.concatenate(features)[known], np.array(stances)[known])
    return lambda encoding: torch.tensor(probe.predict_proba(summaries(encoding))).float()


def summaries(encoding: Encoding) -> np.ndarray:
    assert encoding.summaries is not None
    return encoding.summaries.cpu().numpy()


def resample_means(sets: dict[str, list[Doc]], probs: dict[str, list[Probs]]) -> np.ndarray:
    """Bootstrap the mean over sets. One seed gives every system the same claims."""
    rng = np.random.default_rng(0)
    by_set = []
    for name, docs in sets.items():
        gold, predicted = map(np.array, within_labels(docs, probs[name]))
        rows = rng.integers(len(docs), size=(N_RESAMPLES, len(docs)))
        f1 = []
        for label in np.unique(gold):
            is_gold, is_predicted = (gold == label)[rows], (predicted == label)[rows]
            both = (is_gold & is_predicted).sum(1)
            f1.append(2 * both / np.maximum(is_gold.sum(1) + is_predicted.sum(1), 1))
        by_set.append(np.mean(f1, 0))
    return np.mean(by_set, 0)


if __name__ == "__main__":
    typer.run(main)
