"""Score the default model beside the peer and a linear probe."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from scripts.evidence_sets import (
    Probs,
    gold_labels,
    likeliest,
    macro_f1,
    read_part,
    within_labels,
)
from spacy_ehian.encoders.hub import DEFAULT_ENCODER
from spacy_ehian.pipeline import shipped
from spacy_ehian.training.statistics import draw_claims, interval, resampled_f1

from . import calibration, evidence
from .baselines import Baselines
from .behaviour.cases import SOURCES, digest, make_cases
from .behaviour.checks import find_faults
from .output import write_results
from .questioned import find_changes

UNSEEN = ("fever-symmetric", "averitec")

Gold = dict[str, list[str]]
Found = dict[str, list[Probs]]


def main(
    corpus: Path,
    output: Path,
    weights: Path = shipped.WEIGHTS,
    part: str = "test",
    encoder: str = DEFAULT_ENCODER,
    precision: str = "auto",
    gpu_id: int = -1,
) -> None:
    """Write OUTPUT as JSON, and a plot of calibration beside it."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    settings = {"name": encoder, "precision": precision}
    nlp = load(weights, settings)
    sets = {name: list(nlp.pipe(docs)) for name, docs in read_part(corpus, part, nlp).items()}
    gold = {name: gold_labels(docs) for name, docs in sets.items()}
    baselines = Baselines(settings, corpus)
    systems = {"default": verdict_probs, "peer": baselines.peer, "probe": baselines.probe}
    found = {
        system: {name: list(predict(docs)) for name, docs in sets.items()}
        for system, predict in systems.items()
    }
    results = {
        "precision": str(nlp.get_pipe("ehian").model.encoder.dtype).removeprefix("torch."),
        "claims": {name: len(docs) for name, docs in sets.items()},
        "macro_f1": {system: accuracy(gold, own) for system, own in found.items()},
        "gain_95_percent_interval": {
            system: _gains(gold, found["default"], found[system])
            for system in ("peer", "probe")
        },
        "calibration": {system: reliability(gold, own) for system, own in found.items()},
        **explanations(nlp, sets),
        "behaviour": behaviour(nlp, corpus, part),
    }
    write_results(results, output)
    outcomes = {system: _pooled(_outcomes(gold, own)) for system, own in found.items()}
    calibration.plot(outcomes, output.with_suffix(".png"))
    print(f"Wrote {output}")


def load(weights: Path, encoder: dict) -> Language:
    nlp = spacy.blank("en")
    config = {"pretrained": False, "sources": SOURCES, "model": {"encoder": encoder}}
    verifier = nlp.add_pipe("ehian", config=config)
    verifier.model.encoder.fetch()
    verifier.model.build(len(verifier.labels))
    shipped.load(verifier.model, weights)
    verifier.cfg["trained"] = True
    return nlp


def accuracy(gold: Gold, found: Found) -> dict:
    return _with_mean({name: macro_f1(gold[name], found[name]) for name in gold})


def reliability(gold: Gold, found: Found) -> dict:
    """`as_shown` takes the verdict and score that a user sees, on sets that can score it."""
    outcomes = _outcomes(gold, found)
    has_all = [name for name in gold if {"refuted", "unverified"} <= set(gold[name])]
    outcomes = {
        "pooled": _pooled(outcomes),
        "as_shown": _pooled({name: _outcome(gold[name], found[name]) for name in has_all}),
        "as_shown_all_sets": _pooled({n: _outcome(gold[n], found[n]) for n in gold}),
        **outcomes,
    }
    return {name: calibration.summarise(*own) for name, own in outcomes.items()}


def explanations(nlp: Language, sets: dict[str, list[Doc]]) -> dict:
    marked = ("scifact", "fm2", "wice")
    return {
        "evidence": {name: evidence.agreement(sets[name]) for name in marked},
        "fall_on_removing": {name: evidence.removal(nlp, sets[name]) for name in marked},
        "questioned": find_changes(nlp, sets),
    }


def behaviour(nlp: Language, corpus: Path, part: str) -> dict:
    cases = make_cases(corpus, part)
    holds = defaultdict(lambda: defaultdict(list))
    for case, faults in zip(cases, find_faults(nlp, cases), strict=True):
        for group in ("all", case.origin, case.variant):
            holds[case.kind][group].append(not faults)
    shares = {
        kind: {"cases": len(own["all"]), **{group: mean(held) for group, held in own.items()}}
        for kind, own in holds.items()
    }
    return {"digest": digest(cases), **shares}


def verdict_probs(docs: Iterable[Doc]) -> list[Probs]:
    return [doc._.veracity.probs for doc in docs]


def _with_mean(by_set: dict) -> dict:
    trained = [score for name, score in by_set.items() if name not in UNSEEN]
    return {"mean_of_trained_sets": np.mean(trained, 0), **by_set}


def _outcome(gold: list[str], probs: list[Probs]) -> tuple[np.ndarray, np.ndarray]:
    """Give each verdict's score, and whether it is right."""
    scores = np.array([max(own.values()) for own in probs])
    return scores, np.array(list(map(likeliest, probs))) == np.array(gold)


def _outcomes(gold: Gold, found: Found) -> dict:
    return {n: _outcome(gold[n], list(within_labels(gold[n], found[n]))) for n in gold}


def _pooled(outcomes: dict) -> tuple[np.ndarray, ...]:
    return tuple(map(np.concatenate, zip(*outcomes.values(), strict=True)))


def _gains(gold: Gold, found: Found, rival: Found) -> dict:
    """Bootstrap the difference in macro F1, drawing the same claims for both."""
    rng, gains = np.random.default_rng(0), {}
    for name, labels in gold.items():
        rows = draw_claims(len(labels), rng)
        ours, theirs = (
            resampled_f1(labels, list(map(likeliest, within_labels(labels, own[name]))), rows)
            for own in (found, rival)
        )
        gains[name] = ours - theirs
    return {name: interval(own) for name, own in _with_mean(gains).items()}


if __name__ == "__main__":
    typer.run(main)
