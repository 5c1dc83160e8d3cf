"""Do the runs that the results file lacks, one on each core."""

import os
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated

import srsly
import typer

from scripts.corpora.__main__ import read_folds
from scripts.corpora.records import write
from spacy_ehian.report import errors

from ..output import write_results
from .plan import Run, planned_runs
from .runs import start_worker, train_and_score

Names = Annotated[list[str] | None, typer.Option(help="Only these. Give it once for each.")]


def main(
    assets: Path,
    corpus: Path,
    output: Path,
    task: Names = None,
    system: Names = None,
    cores: int | None = None,
    gpu_id: int = -1,
) -> None:
    """OUTPUT is rewritten after each run, so an interruption loses only those under way."""
    done = _recorded(output)
    wanted = [
        run
        for run in planned_runs()
        if run.task in (task or [run.task]) and run.system in (system or [run.system])
    ]
    if not wanted:
        raise ValueError(f"No planned run has a task in {task} and a system in {system}.")
    if not (assets / "rumoureval2017").exists():
        print(f"Leaving out RumourEval, which is not in {assets / 'rumoureval2017'}")
        wanted = [run for run in wanted if run.task != "rumoureval"]
    todo = [run for run in wanted if run not in done]
    print(f"{len(todo)} of {len(wanted)} runs to do", flush=True)
    for name in {run.task for run in todo}:
        for fold, parts in enumerate(read_folds(assets, name)):
            write(parts, corpus / name / str(fold))
    pool = ProcessPoolExecutor(
        cores or os.cpu_count(), get_context("spawn"), start_worker, (gpu_id,)
    )
    try:
        runs = {pool.submit(train_and_score, run, corpus): run for run in todo}
        for future in as_completed(runs):
            run = runs[future]
            done[run] = scores = future.result()
            write_results(_by_system(done), output)
            print(*run, f"{scores['core_seconds']} s", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _recorded(output: Path) -> dict[Run, dict]:
    """Read the runs in the results file, without those whose config has changed since."""
    tasks = srsly.read_json(output) if output.exists() else {}
    recorded = {
        Run(task, system, scores["fold"]): scores
        for task, systems in tasks.items()
        for system, summary in systems.items()
        for scores in summary["runs"]
    }
    return {run: scores for run, scores in recorded.items() if scores["config"] == run.digest()}


def _by_system(done: dict[Run, dict]) -> dict:
    tasks: dict = {}
    for run, scores in sorted(done.items()):
        tasks.setdefault(run.task, {}).setdefault(run.system, []).append(scores)
    return {
        task: {system: _summary(runs) for system, runs in systems.items()}
        for task, systems in tasks.items()
    }


def _summary(runs: list[dict]) -> dict:
    folds = [run["macro_f1"] for run in runs]
    by_label: dict = {}
    for run in runs:
        for label, scores in run["per_label"].items():
            by_label.setdefault(label, []).append(scores)
    return {
        "macro_f1": mean(folds),
        "micro_f1": mean(run["micro_f1"] for run in runs),
        "folds": folds,
        "standard_deviation": stdev(folds) if len(folds) > 1 else None,
        "per_label": {
            label: {key: mean(scores[key] for scores in by_fold) for key in "prf"}
            for label, by_fold in by_label.items()
        },
        "runs": runs,
    }


if __name__ == "__main__":
    errors.run(lambda: typer.run(main))
