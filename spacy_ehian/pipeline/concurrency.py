"""A lock that lets one pipeline serve several threads or processes."""

import os
import threading
from multiprocessing.context import get_spawning_popen

import torch


class Guard:
    """A lock that is held while the model loads or runs.

    thinc leaves a PyTorch module in training mode after each prediction, so without
    a lock one thread would turn dropout on under another.
    """

    def __init__(self, pid: int | None = None) -> None:
        self._pid = pid or os.getpid()
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[type[Guard], tuple[int | None]]:
        # A copy for a spawned worker keeps the parent's pid, so that it knows it is a worker.
        return Guard, (self._pid if get_spawning_popen() else None,)

    def __enter__(self) -> None:
        if self._pid != os.getpid():
            # This is a worker process, so it gets one thread. torch's threads would hang it
            # after a fork, and workers that each used every core would slow one another.
            torch.set_num_threads(1)
            self._pid, self._lock = os.getpid(), threading.RLock()
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()
