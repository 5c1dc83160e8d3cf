"""Give each of the processor's threads a pass of its own, which beats sharing every product."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

# A pass may be this much larger than its thread's share, and the threads still pay.
_MAX_IMBALANCE = 1.4


def on_a_thread_each[Item, Result](
    run: Callable[[Item], Result], passes: Sequence[Item], sizes: Sequence[int]
) -> list[Result]:
    """Share torch's threads out among the passes, if that keeps them all busy."""
    n_threads, is_inference = torch.get_num_threads(), torch.is_inference_mode_enabled()
    if n_threads == 1 or max(sizes) * n_threads > _MAX_IMBALANCE * sum(sizes):
        return list(map(run, passes))

    def run_as_caller(item: Item) -> Result:
        with torch.inference_mode(is_inference):
            return run(item)

    with ThreadPoolExecutor(n_threads, initializer=_work_alone) as pool:
        return list(pool.map(run_as_caller, passes))


def _work_alone() -> None:
    """OpenMP's limit holds for the calling thread. torch's own would reach the host's too."""
    # torch sets a new thread's limit when it is first asked, so that must come first.
    torch.get_num_threads()
    _openmp().limit(limits=1)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
