"""Score the default model on every set, as its users would see it."""

from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
import spacy
import srsly
import typer
from spacy.language import Language

from spacy_ehian.claim_files.docs import make_doc
from spacy_ehian.encoders.hub import DEFAULT_ENCODER
from spacy_ehian.pipeline import shipped
from spacy_ehian.schema.rows import parse_row

from . import answer_sets, calibration, evidence
from .answer_sets import Scored
from .behaviour.answer_cases import AnswerCases
from .behaviour.cases import SOURCES, ClaimCases, make_cases
from .behaviour.checks import find_faults
from .citations import find_swaps
from .claim_sets import macro_f1, part_paths
from .output import write_results
from .questioned import find_changes

UNSEEN = ("fever-symmetric", "averitec")
SECTIONS = ("claims", "answers", "behaviour")
# The sentences that ClaimBuster labels have no articles, and a verdict needs one.
_UNRELATED = [{"text": "The museum is closed on Mondays."}]


def main(
    corpus: Path,
    output: Path,
    weights: Path = shipped.WEIGHTS,
    part: str = "test",
    section: list[str] | None = None,
    limit: int | None = None,
    limited: list[str] | None = None,
    encoder: str = DEFAULT_ENCODER,
    without: str | None = None,
    gpu_id: int = -1,
) -> None:
    """Write OUTPUT as JSON, and a plot of calibration beside it.

    LIMIT samples each set, or only those that LIMITED names.
    """
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    settings = {"encoder": {"name": encoder}, "without": without}
    nlp = load(weights, settings)
    results: dict = {"precision": str(nlp.get_pipe("ehian").model.encoder.dtype)}
    plotted = {}
    if "claims" in (section or SECTIONS):
        sets = verify_sets(nlp, corpus / "evidence", part, limit, limited)
        results["claims"] = score_claims(nlp, sets)
        plotted["claims"] = _as_shown([pair for scored in sets.values() for pair in scored])
    if "answers" in (section or SECTIONS):
        sets = verify_sets(nlp, corpus / "answers", part, limit, limited)
        results["answers"] = score_answers(sets)
        results["answers"]["citations"] = find_swaps(nlp, sets["ragtruth-qa"])
        plotted |= answer_sets.outcomes(_ragtruth(sets))
    if "behaviour" in (section or SECTIONS):
        results["behaviour"] = behaviour(nlp, corpus / "evidence", part)
    write_results(results, output)
    if len(plotted) == 3:
        calibration.plot(plotted, output.with_suffix(".png"))
    print(f"Wrote {output}")


def load(weights: Path, settings: dict) -> Language:
    nlp = spacy.blank("en")
    config = {"pretrained": False, "sources": SOURCES, "model": settings}
    verifier = nlp.add_pipe("ehian", config=config)
    verifier.model.encoder.fetch()
    verifier.model.build(len(verifier.labels))
    shipped.load(verifier.model, weights)
    verifier.cfg["trained"] = True
    return nlp


def verify(nlp: Language, records: list[dict]) -> Scored:
    rows = (parse_row({"articles": _UNRELATED, **record}, with_gold=True) for record in records)
    return list(zip(records, nlp.pipe(make_doc(nlp, row) for row in rows), strict=True))


def verify_sets(
    nlp: Language, folder: Path, part: str, limit: int | None, limited: list[str] | None = None
) -> dict[str, Scored]:
    sets = {}
    for name, path in part_paths(folder, part).items():
        records = list(srsly.read_jsonl(path))
        size = limit if limit and name in (limited or [name]) else len(records)
        sets[name] = verify(nlp, Random(0).sample(records, min(size, len(records))))
    return sets


def score_set(scored: Scored) -> float:
    return macro_f1([r["label"] for r, _ in scored], [d._.veracity.probs for _, d in scored])


def score_claims(nlp: Language, sets: dict[str, Scored]) -> dict:
    scores = {name: score_set(scored) for name, scored in sets.items()}
    trained = [name for name in sets if name not in UNSEEN]
    untitled = [
        {**record, "articles": [{"text": article["text"]} for article in record["articles"]]}
        for record, _ in sets["fm2"]
    ]
    docs = {name: [doc for _, doc in scored] for name, scored in sets.items()}
    marked = ("scifact", "fm2", "wice")
    return {
        "claims": {name: len(scored) for name, scored in sets.items()},
        "macro_f1": {
            "mean_of_trained_sets": mean(scores[name] for name in trained),
            **scores,
            "fm2_without_titles": score_set(verify(nlp, untitled)),
        },
        "calibration": {
            name: calibration.summarise(*_as_shown(scored))
            for name, scored in {"all": sum(sets.values(), []), **sets}.items()
        },
        "evidence": {name: evidence.agreement(docs[name]) for name in marked},
        "fall_on_removing": {name: evidence.removal(nlp, docs[name]) for name in marked},
        "questioned": find_changes(nlp, docs),
    }


def score_answers(sets: dict[str, Scored]) -> dict:
    results = {"calibration": answer_sets.reliability(_ragtruth(sets))}
    for name, scored in sets.items():
        if name == "claimbuster":
            results[name] = answer_sets.statements(scored)
        elif name in ("infotabs", "vitaminc"):
            results[name] = answer_sets.entailed_or_contradicted(scored)
        else:
            results[name] = answer_sets.flags(scored)
        if name.startswith("ragtruth"):
            results[name] |= answer_sets.characters(scored)
            results[name]["calibration"] = answer_sets.reliability(scored)
    return results


def behaviour(nlp: Language, corpus: Path, part: str) -> dict:
    cases = [
        case for kinds in (ClaimCases, AnswerCases) for case in make_cases(corpus, part, kinds)
    ]
    holds = defaultdict(lambda: defaultdict(list))
    for case, faults in zip(cases, find_faults(nlp, cases), strict=True):
        for group in ("all", case.origin, case.variant):
            holds[case.kind][group].append(not faults)
    return {
        kind: {
            "cases": len(groups["all"]),
            **{name: mean(held) for name, held in groups.items()},
        }
        for kind, groups in holds.items()
    }


def _ragtruth(sets: dict[str, Scored]) -> Scored:
    return [
        pair for name, scored in sets.items() if name.startswith("ragtruth") for pair in scored
    ]


def _as_shown(scored: Scored) -> tuple[np.ndarray, np.ndarray]:
    """Give each verdict's score, and whether it is right. A label that a set lacks is wrong."""
    shown = [(record["label"], doc._.veracity) for record, doc in scored]
    pairs = [(found.score, found.label == label) for label, found in shown if not found.reason]
    return tuple(map(np.array, zip(*pairs, strict=True)))


if __name__ == "__main__":
    typer.run(main)
