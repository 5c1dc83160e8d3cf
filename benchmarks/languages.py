"""Score the multilingual model on MEMERAG's sentences, beside its bare encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import spacy
import srsly
import typer
from sklearn.metrics import roc_curve

from spacy_ehian.encoders.hub import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.factory import ANY_LANGUAGE, ENGLISH
from spacy_ehian.report.errors import run
from spacy_ehian.schema.extensions import register_extensions
from spacy_ehian.schema.labels import SUPPORTED, UNVERIFIED

from .accuracy import load, verify
from .answer_sets import Scored, flags, is_wrong
from .output import write_results
from .peer import Nli


class BareEncoder(Nli):
    """An NLI model, with the reading and the threshold that are best on some dev sentences."""

    is_apart: bool
    threshold: float

    def __init__(self, name: str, gpu_id: int) -> None:
        from transformers import AutoModelForSequenceClassification

        # Nli itself always loads the English encoder.
        super(Nli, self).__init__(AutoModelForSequenceClassification, name, gpu_id)

    def support(self, records: Sequence[dict], is_apart: bool) -> np.ndarray:
        """Give each claim's best entailment, from its articles one by one or joined."""
        groups = [
            [[article] for article in r["articles"]] if is_apart else [r["articles"]]
            for r in records
        ]
        rows = [
            {"claim": record["claim"], "articles": articles}
            for record, group in zip(records, groups, strict=True)
            for articles in group
        ]
        found = (probs[SUPPORTED] for probs in self(rows))
        return np.array([max(next(found) for _ in group) for group in groups])

    def choose(self, records: Sequence[dict]) -> Scored:
        """Keep the best settings for these records, and give its verdicts on them."""
        supports = {is_apart: self.support(records, is_apart) for is_apart in (True, False)}
        _, self.threshold, self.is_apart = max(
            (*best_threshold(records, support), is_apart)
            for is_apart, support in supports.items()
        )
        return as_verdicts(records, supports[self.is_apart], self.threshold)

    def verify(self, records: Sequence[dict]) -> Scored:
        return as_verdicts(records, self.support(records, self.is_apart), self.threshold)


def best_threshold(records: Sequence[dict], support: np.ndarray) -> tuple[float, float]:
    """Give the highest balanced accuracy, and the least support that passes there."""
    missed, passed, thresholds = roc_curve([not is_wrong(r) for r in records], support)
    best = (passed - missed).argmax()
    return (1 + passed[best] - missed[best]) / 2, float(thresholds[best])


def as_verdicts(records: Sequence[dict], support: np.ndarray, threshold: float) -> Scored:
    """Put the scores on Docs, so that every system is measured by the same code."""
    register_extensions()
    docs = list(spacy.blank(ANY_LANGUAGE).pipe(record["claim"] for record in records))
    for doc, p in zip(docs, support.tolist(), strict=True):
        label = SUPPORTED if p >= threshold else UNVERIFIED
        doc._.veracity = {"label": label, "probs": {SUPPORTED: p}, "reason": None}
    return list(zip(records, docs, strict=True))


def main(
    corpus: Path,
    output: Path,
    weights: Path = shipped.MULTILINGUAL_WEIGHTS,
    english_weights: Path = shipped.WEIGHTS,
    part: str = "test",
    baselines: bool = True,
    gpu_id: int = -1,
) -> None:
    """Write OUTPUT as JSON. The dev part is English, and test adds German and Spanish.

    BASELINES are the bare encoder, whose settings are chosen on English, and the English model.
    """
    if part not in ("dev", "test"):
        raise ValueError(f"The part is {part!r}. Give dev or test.")
    sets = {
        path.parent.name: list(srsly.read_jsonl(path))
        for path in sorted(corpus.glob("languages/*/*.jsonl"))
        if path.stem in ("dev", part)
    }
    if ENGLISH not in sets:
        raise ValueError(f"{corpus} has no languages. Run the step convert-languages.")
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    results = {"multilingual": _score(weights, MULTILINGUAL_ENCODER, sets)}
    if baselines:
        results["english"] = _score(english_weights, DEFAULT_ENCODER, {ENGLISH: sets[ENGLISH]})
        results["bare_encoder"] = _score_bare(sets, gpu_id)
    write_results(results, output)
    print(f"Wrote {output}")


def _score(weights: Path, encoder: str, sets: dict[str, list[dict]]) -> dict:
    nlp = load(weights, {"encoder": {"name": encoder}})
    return {language: flags(verify(nlp, records)) for language, records in sets.items()}


def _score_bare(sets: dict[str, list[dict]], gpu_id: int) -> dict:
    bare = BareEncoder(MULTILINGUAL_ENCODER, gpu_id)
    on_english = flags(bare.choose(sets[ENGLISH]))
    return {
        "settings": {"articles_apart": bare.is_apart, "threshold": bare.threshold},
        ENGLISH: on_english,
        **{name: flags(bare.verify(each)) for name, each in sets.items() if name != ENGLISH},
    }


if __name__ == "__main__":
    run(lambda: typer.run(main))
