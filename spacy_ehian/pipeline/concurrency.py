"""What lets one pipeline serve several threads or processes."""

import os
import threading
from multiprocessing.context import get_spawning_popen

import torch


class Guard:
    """Held while the model loads or runs.

    thinc leaves a PyTorch module in training mode after each prediction, so without
    a lock one thread would turn dropout on under another.
    """

    def __init__(self, pid: int | None = None) -> None:
        self._pid = pid or os.getpid()
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[type["Guard"], tuple[int | None]]:
        return Guard, (self._pid if get_spawning_popen() else None,)

    def __enter__(self) -> None:
        if self._pid != os.getpid():
            # In a worker: torch's threads do not survive a fork, and would hang it,
            # and workers that each used every core would only slow one another.
            torch.set_num_threads(1)
            self._pid, self._lock = os.getpid(), threading.RLock()
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()
