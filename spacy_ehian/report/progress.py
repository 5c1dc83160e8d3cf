"""How far a job is, and how long it has left, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TimeRemainingColumn

from .errors import say

_COUNT = "{task.completed:,} of {task.total:,} claims"
_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def showing_progress(
    total: int, n_done: int, *, has_bar: bool
) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the number of claims just done.

    has_bar: False if results are being printed to the terminal, where they show the progress.
    """
    console = Console(stderr=True)
    columns = _COUNT, BarColumn(), TimeRemainingColumn()
    progress = Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,
    )
    task_id = progress.add_task("", total=total, completed=n_done)
    [task], next_line = progress.tasks, monotonic()

    def log() -> None:
        seconds = task.time_remaining
        estimate = "" if seconds is None else f", about {timedelta(seconds=seconds)} left"
        if not console.is_terminal:
            say(_COUNT.format(task=task) + estimate)

    def advance(n_claims: int) -> None:
        nonlocal next_line
        progress.advance(task_id, n_claims)
        if not task.finished and monotonic() >= next_line:
            log()
            next_line = monotonic() + _SECONDS_BETWEEN_LOG_LINES

    # The pace is measured between two calls, so this one marks the start.
    progress.advance(task_id, 0)
    log()
    with progress if has_bar and console.is_terminal else nullcontext():
        yield advance
