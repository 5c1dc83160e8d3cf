"""Time the default settings beside the peer, in alternating rounds on the same claims.

Each system has a process of its own, so that its peak memory is its own. One runs at a time.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import torch
import typer

from spacy_ehian.encoders.device import fastest_dtype

from . import peer, workloads
from .output import peak_gb, write_results

_N_SINGLE = 9
_system: Callable[[list[dict]], list[peer.Probs]]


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
        return doc

    def __call__(self, rows: list[dict]) -> list[peer.Probs]:
        return [dict(doc._.veracity.probs) for doc in self.nlp.pipe(map(self.make_doc, rows))]


SYSTEMS = {"default": Default, "tuned": peer.Tuned, "stock": peer.Stock}


def main(
    corpus: Path = Path("corpus/evidence"),
    output: Path = Path("benchmarks/results/speed.json"),
    rounds: int = 3,
    scale: int = 2,
    workload: list[str] | None = None,
    gpu_id: int = -1,
) -> None:
    """SCALE multiplies the claims in a round. Run it on an idle machine."""
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for name in SYSTEMS
        }
        # First, since a child's peak starts from the size of its parent.
        warm_up = workloads.read_claims(corpus, "scifact", "dev")[:3]
        for name, pool in pools.items():
            pool.submit(_load, name, gpu_id, warm_up).result()
        compared = {}
        for name, claims in workloads.rounds(corpus, rounds, scale).items():
            if name in (workload or [name]):
                compared[name] = _summary(claims, _alternate(pools, claims))
                print(name, compared[name], flush=True)
        alone = _alternate(
            pools, [[row] for row in workloads.three_paragraphs(corpus, _N_SINGLE)]
        )
        peaks = {name: pool.submit(peak_gb).result() for name, pool in pools.items()}
    results = {
        "machine": _machine(gpu_id),
        "workloads": compared,
        "one_claim_seconds": {name: median(s for s, _ in own) for name, own in alone.items()},
        "peak_gb": peaks,
    }
    write_results(results, output)
    print(f"Wrote {output}")


def _load(name: str, gpu_id: int, warm_up: list[dict]) -> None:
    global _system
    _system = SYSTEMS[name](gpu_id)
    _system(warm_up)


def _timed(rows: list[dict]) -> tuple[float, list[peer.Probs]]:
    started = time.perf_counter()
    probs = _system(rows)
    return time.perf_counter() - started, probs


def _alternate(pools: dict[str, ProcessPoolExecutor], rounds: list[list[dict]]) -> dict:
    """Each system goes first in turn."""
    names, found = list(pools), {name: [] for name in pools}
    for number, rows in enumerate(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            found[name].append(pools[name].submit(_timed, rows).result())
    return found


def _summary(rounds: list[list[dict]], found: dict) -> dict:
    from .claim_sets import macro_f1

    gold = [row["label"] for rows in rounds for row in rows]
    seconds = {name: [own for own, _ in timed] for name, timed in found.items()}
    summary: dict = {"claims": len(gold)}
    for name, timed in found.items():
        summary[name] = {
            "claims_per_second": len(gold) / sum(seconds[name]),
            "macro_f1": macro_f1(gold, [own for _, probs in timed for own in probs]),
            "round_seconds": seconds[name],
        }
    for rival in ("tuned", "stock"):
        summary[f"against_{rival}"] = sum(seconds[rival]) / sum(seconds["default"])
    return summary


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
