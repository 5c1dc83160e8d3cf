"""Rewrite the result tables of a Markdown page, and draw its plot.

Each table stands between a comment that names it and an "end" comment.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import srsly
import typer

from scripts.corpora.popat import N_FOLDS, TASKS
from spacy_ehian.training.statistics import draw_claims, interval

from .plan import MAIN, PAPER_TASKS, VARIANTS
from .published import MACRO_F1

_TITLES = dict(
    zip(TASKS, ("Snopes", "PolitiFact, 3 classes", "PolitiFact, binary"), strict=True)
)
_SPOILED = ("other_claim", "other_articles", "no_sources", "cues_masked", "leaked", "clean")
_NOT_RUN = "not run"

Rows = Iterator[list[str]]


def main(results: Path, page: Path) -> None:
    by_task = srsly.read_json(results)
    tables = {
        **{task: _scores(by_task, task, MAIN) for task in TASKS},
        **{f"{task} audit": _audits(by_task.get(task, {})) for task in TASKS},
        **{
            f"{task} variants": _scores(by_task, task, ["ehian", *VARIANTS])
            for task in PAPER_TASKS
        },
        "headline": _by_task(by_task, ["ehian-best", "linear", "ehian", "svm"]),
        "full size": _full_size(by_task),
        "replies": _replies(by_task.get("rumoureval", {}).get("defend")),
    }

    def fill(block: re.Match) -> str:
        head, *rows = tables[block[1]]
        lines = (f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))
        return f"<!-- {block[1]} -->\n{''.join(lines)}<!-- end -->"

    text = re.sub(
        r"<!-- ([\w ]+) -->\n.*?<!-- end -->", fill, page.read_text("utf8"), flags=re.S
    )
    page.write_text(text, "utf8")
    _plot(by_task, results.with_suffix(".png"))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".replace("0.", ".")


def _with_spread(scores: dict | None) -> str:
    if scores is None:
        return _NOT_RUN
    n_folds, spread = len(scores["folds"]), _figure(scores["standard_deviation"])
    partial = f" ({n_folds} of {N_FOLDS} folds)" * (n_folds < N_FOLDS)
    return _figure(scores["macro_f1"]) + f" ± {spread}" * bool(spread) + partial


def _published(task: str, system: str) -> float | None:
    return dict(zip(PAPER_TASKS, MACRO_F1.get(system, ()), strict=False)).get(task)


def _scores(by_task: dict, task: str, systems: list[str]) -> Rows:
    labels = ["true", "false", *["mixed"] * (task == "politifact3")]
    yield [
        "system",
        "macro F1",
        "published",
        "micro F1",
        *(f"{label}: P, R, F1" for label in labels),
    ]
    for system in systems:
        scores = by_task.get(task, {}).get(system)
        rest = [""] * (1 + len(labels))
        if scores:
            by_label = (
                ", ".join(map(_figure, scores["per_label"][label].values())) for label in labels
            )
            rest = [_figure(scores["micro_f1"]), *by_label]
        yield [f"`{system}`", _with_spread(scores), _figure(_published(task, system)), *rest]


def _audits(systems: dict) -> Rows:
    yield ["system", "as given", "chance", *(key.replace("_", " ") for key in _SPOILED)]
    for system in (system for system in MAIN if system in systems):
        if audit := systems[system]["runs"][0].get("audit"):
            scores = [
                audit["as_given"],
                {"macro_f1": audit["chance"]},
                *map(audit.get, _SPOILED),
            ]
            yield [f"`{system}`", *map(_marking_falls, scores)]


def _marking_falls(scores: dict | None) -> str:
    """Give a macro F1, in bold if it is significantly below the one as given."""
    if scores is None:
        return ""
    has_fallen = scores.get("fall_95_percent_interval", [0])[0] > 0
    return f"**{_figure(scores['macro_f1'])}**" if has_fallen else _figure(scores["macro_f1"])


def _by_task(by_task: dict, systems: list[str]) -> Rows:
    yield ["system", *_TITLES.values()]
    for system in systems:
        yield [
            f"`{system}`",
            *(_with_spread(by_task.get(task, {}).get(system)) for task in TASKS),
        ]


def _full_size(by_task: dict) -> Rows:
    yield ["macro F1 on fold 0", *map(_TITLES.get, PAPER_TASKS)]
    for system in ("ehian", "ehian-full"):
        summaries = (by_task.get(task, {}).get(system) for task in PAPER_TASKS)
        yield [
            f"`{system}`",
            *(_figure(scores["folds"][0]) if scores else _NOT_RUN for scores in summaries),
        ]


def _replies(scores: dict | None) -> Rows:
    yield ["macro F1", "threads", "NDCG", "NDCG at random", "gain, 95% interval"]
    if scores:
        ours, chance = (
            np.concatenate([run["ndcg"][key] for run in scores["runs"]])
            for key in ("model", "random")
        )
        gains = (ours - chance)[draw_claims(len(ours), np.random.default_rng(0))].mean(1)
        means = map(_figure, (ours.mean(), chance.mean()))
        yield [
            _with_spread(scores),
            str(len(ours)),
            *means,
            " to ".join(map(_figure, interval(gains))),
        ]


def _plot(by_task: dict, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, task in zip(figure.subplots(1, len(TASKS), sharey=True), TASKS, strict=True):
        for row, system in enumerate(MAIN):
            folds = by_task.get(task, {}).get(system, {}).get("folds", [])
            [ours] = axes.plot(folds, [row] * len(folds), "o", color="C0", alpha=0.6)
            [theirs] = axes.plot(_published(task, system) or np.nan, row, "x", color="black")
        axes.set(title=_TITLES[task], xlabel="macro F1", ylim=(len(MAIN) - 0.5, -0.5))
        axes.set_yticks(range(len(MAIN)), MAIN)
        axes.grid(axis="y", alpha=0.3)
    figure.legend([ours, theirs], ["one fold", "published"], loc="outside right upper")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    typer.run(main)
