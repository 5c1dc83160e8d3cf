"""Time the default settings beside the peers, in alternating rounds on the same claims.

Each system has a process of its own, so that its peak memory is its own. One runs at a time.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import torch
import typer

from spacy_ehian.encoders.device import fastest_dtype

from . import peer, workloads
from .output import peak_gb, seconds_of, write_results

_N_SINGLE = 15
_system: Any


class Default:
    """With evidence and questioned spans, which cannot be turned off."""

    def __init__(self, gpu_id: int = -1) -> None:
        import spacy

        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
        self.nlp = spacy.blank("en")
        self.nlp.add_pipe("ehian")

    def make_doc(self, row: dict):
        doc = self.nlp.make_doc(row["claim"])
        doc._.articles = row["articles"]
        doc._.claim_info = {"question": row.get("question")}
        return doc

    def forget_articles(self) -> None:
        """So that no timing gains from articles that an earlier one has split."""
        from spacy_ehian.text.sentence_index import ArticleCache

        self.nlp.get_pipe("ehian").model.article_cache = ArticleCache()

    def __call__(self, rows: list[dict]) -> list[peer.Probs]:
        return [dict(doc._.veracity.probs) for doc in self.nlp.pipe(map(self.make_doc, rows))]


SYSTEMS = {"default": Default, workloads.NLI: peer.Nli, workloads.TOKENS: peer.TokenClassifier}


def main(
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/speed.json"),
    size: int = 100,
    rounds: int = 4,
    workload: list[str] | None = None,
    gpu_id: int = -1,
) -> None:
    """SIZE is the number of inputs in a workload. Run it on an idle machine."""
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for name in SYSTEMS
        }
        # First, since a child's peak starts from the size of its parent.
        for name, pool in pools.items():
            pool.submit(_load, name, gpu_id).result()
        compared = {}
        for name in workload or workloads.WORKLOADS:
            rows, spare = workloads.inputs(corpus, name, size)
            pair = {key: pools[key] for key in ("default", workloads.WORKLOADS[name][1])}
            compared[name] = _compare(pair, rows, spare, rounds)
            print(name, compared[name], flush=True)
        peaks = {name: pool.submit(peak_gb).result() for name, pool in pools.items()}
    write_results(
        {"machine": _machine(gpu_id), "workloads": compared, "peak_gb": peaks}, output
    )
    print(f"Wrote {output}")


def _compare(pools: dict, rows: list[dict], spare: list[dict], n_rounds: int) -> dict:
    default, rival = pools
    settings = pools[rival].submit(_tune, spare).result()
    pools[default].submit(_timed, spare).result()
    seconds = _alternate(pools, [rows[n::n_rounds] for n in range(n_rounds)])
    alone = _alternate(pools, [[row] for row in rows[:_N_SINGLE]])
    return {
        "inputs": len(rows),
        "peer": {"name": rival, **settings},
        "per_second": {name: len(rows) / sum(each) for name, each in seconds.items()},
        "against_peer": sum(seconds[rival]) / sum(seconds[default]),
        "by_round": [b / a for a, b in zip(seconds[default], seconds[rival], strict=True)],
        "one_input_seconds": {name: median(each) for name, each in alone.items()},
    }


def _load(name: str, gpu_id: int) -> None:
    global _system
    _system = SYSTEMS[name](gpu_id)


def _tune(rows: list[dict]) -> dict:
    return _system.tune(rows)


def _timed(rows: list[dict]) -> float:
    if isinstance(_system, Default):
        _system.forget_articles()
    return seconds_of(lambda: _system(rows))


def _alternate(pools: dict[str, ProcessPoolExecutor], rounds: list[list[dict]]) -> dict:
    """Each system goes first in turn."""
    names, found = list(pools), {name: [] for name in pools}
    for number, rows in enumerate(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            found[name].append(pools[name].submit(_timed, rows).result())
    return found


def _machine(gpu_id: int) -> dict:
    device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
    return {
        "cpu": torch.cpu.get_capabilities().get("cpu_name"),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name(device) if gpu_id >= 0 else None,
        "precision": str(fastest_dtype(device)).removeprefix("torch."),
        "torch": str(torch.__version__),
    }


if __name__ == "__main__":
    typer.run(main)
