"""The shortcut audit: score a pipeline again, with each of its inputs spoiled in turn."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from ..pipeline.scorer import score_labels
from ..schema.claims import claim_key
from ..schema.labels import meaning_of
from ..schema.rows import Row
from .statistics import draw_claims, interval, resampled_f1

# Words of debunking and the names of fact-checkers can give the label away.
_CUES = re.compile(
    r"\b(?:hoax\w*|fake[ds]?|rumou?r\w*|debunk\w*|satir\w*|myths?|bogus|false\w*|untrue"
    r"|urban legends?|pants on fire|fact[ -]?check\w*|snopes|politifact|truthorfiction)\b",
    re.I,
)
_INPUTS = {"other_claim": "claim", "other_articles": "articles", "no_sources": "sources"}
_MIN_CLAIMS = 20


def audit(
    verify: Callable[[Iterable[Row]], Iterable[tuple[Row, Any]]], rows: Sequence[Row]
) -> dict[str, Any]:
    """Measure how far macro F1 falls without the right claim, articles, sources or cue words.

    verify: Yields each row with its results.
    rows: The claims, each with a gold label. An abstention counts as `unverified`.
    """

    def predict(chosen: Iterable[Row]) -> list[str]:
        return [meaning_of(result["veracity"]["label"]) for _, result in verify(chosen)]

    gold = [meaning_of(row.label) for row in rows]
    if len({claim_key(row.claim) for row in rows}) < _MIN_CLAIMS or len(set(gold)) < 2:
        raise ValueError(
            f"An audit needs {_MIN_CLAIMS} different labelled claims or more, and two labels."
        )
    baseline = predict(rows)
    draws = draw_claims(len(rows), np.random.default_rng(0))
    baseline_f1 = resampled_f1(gold, baseline, draws)

    def score(changed: list[Row]) -> dict[str, Any] | None:
        """Score the changed rows against the originals, or give None if none has changed."""
        altered = [i for i, row in enumerate(rows) if changed[i] != row]
        if not altered:
            return None
        new_labels = dict(zip(altered, predict(changed[i] for i in altered), strict=True))
        predicted = [new_labels.get(i, label) for i, label in enumerate(baseline)]
        falls = baseline_f1 - resampled_f1(gold, predicted, draws)
        return {
            "macro_f1": score_labels(gold, predicted)["macro_f1"],
            "fall_95_percent_interval": interval(falls),
            "verdicts_changed": float(np.mean(np.array(baseline) != predicted)),
        }

    def score_subset(kept: list[int]) -> dict[str, Any]:
        scores = score_labels([gold[i] for i in kept], [baseline[i] for i in kept])
        return {"claims": len(kept), "macro_f1": scores["macro_f1"]}

    pairs = list(zip(rows, _others(rows), strict=True))
    spoiled = {
        "other_claim": score([_with_claim(row, other) for row, other in pairs]),
        "other_articles": score(
            [replace(row, articles=other.articles) for row, other in pairs]
        ),
        "no_sources": score([_edited(row, _without_source) for row in rows]),
        "cues_masked": score([_edited(row, _without_cues) for row in rows]),
    }
    is_leaked = list(map(_is_leaked, rows))
    return {
        "as_given": score_subset(list(range(len(rows)))),
        "chance": _chance(gold, baseline),
        **spoiled,
        "leaked": score_subset([i for i, leaked in enumerate(is_leaked) if leaked]),
        "clean": score_subset([i for i, leaked in enumerate(is_leaked) if not leaked]),
        "statement": " ".join(_conclusion(name, spoiled[key]) for key, name in _INPUTS.items()),
    }


def _others(rows: Sequence[Row]) -> list[Row]:
    """For each row, pick a random row that has a different claim."""
    by_claim = defaultdict(list)
    for row in rows:
        by_claim[claim_key(row.claim)].append(row)
    rng = Random(0)
    order = rng.sample(list(by_claim), len(by_claim))
    following = dict(zip(order, order[1:] + order[:1], strict=True))
    return [rng.choice(by_claim[following[claim_key(row.claim)]]) for row in rows]


def _with_claim(row: Row, other: Row) -> Row:
    info = {key: value for key, value in row.info.items() if key != "question"}
    if "question" in other.info:
        info["question"] = other.info["question"]
    return replace(row, claim=other.claim, info=info)


def _edited(row: Row, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> Row:
    return replace(row, articles=list(map(edit, row.articles)))


def _without_source(article: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in article.items() if v is None or k not in ("source", "credibility")}


def _without_cues(article: dict[str, Any]) -> dict[str, Any]:
    masked = {key: _CUES.sub("", article[key]) for key in ("text", "title") if article.get(key)}
    return {**article, **masked}


def _is_leaked(row: Row) -> bool:
    """Say whether any of a row's articles holds a cue word."""
    fields = (a.get(key) or "" for a in row.articles for key in ("text", "title", "source"))
    return any(map(_CUES.search, fields))


def _chance(gold: Sequence[str], predicted: Sequence[str]) -> float:
    """Give the macro F1 to expect if the same verdicts were dealt out at random."""
    n_predicted = Counter(predicted)
    f1 = [
        2 * n * n_predicted[label] / (n + n_predicted[label])
        for label, n in Counter(gold).items()
    ]
    return float(np.mean(f1)) / len(gold)


def _conclusion(name: str, scores: dict[str, Any] | None) -> str:
    """Say in a sentence whether the model uses the input called `name`."""
    if scores is None:
        return f"The file cannot show whether the model uses the {name}: it has none to spoil."
    if scores["fall_95_percent_interval"][0] > 0:
        return f"The model uses the {name}."
    if not (changed := scores["verdicts_changed"]):
        return f"The model does not use the {name}."
    return (
        f"The model gains nothing measurable from the {name}, though {changed:.1%} of its "
        "verdicts change."
    )
