"""How far a job is, and how long it has left, on standard error."""

import sys
from datetime import timedelta
from time import monotonic

_SECONDS_BETWEEN_LOG_LINES = 10


class Progress:
    """One line that is rewritten on a terminal; in a log, a line now and then."""

    def __init__(self, total: int, n_done: int) -> None:
        self._total, self._n_done, self._n_before = total, n_done, n_done
        self._started = monotonic()
        self._next_line = self._started
        self._width = 0
        self._show("")

    def advance(self, n_claims: int) -> None:
        self._n_done += n_claims
        now = monotonic()
        pace = (now - self._started) / (self._n_done - self._n_before)
        if now >= self._next_line and (n_left := self._total - self._n_done):
            self._show(f", about {timedelta(seconds=round(pace * n_left))} left")
            self._next_line = now + _SECONDS_BETWEEN_LOG_LINES * (not sys.stderr.isatty())

    def clear(self) -> None:
        if self._width:
            print("\r", " " * self._width, "\r", sep="", end="", file=sys.stderr, flush=True)
            self._width = 0

    def _show(self, estimate: str) -> None:
        self.clear()
        line = f"{self._n_done:,} of {self._total:,} claims{estimate}"
        is_terminal = sys.stderr.isatty()
        print(line, end="" if is_terminal else "\n", file=sys.stderr, flush=True)
        self._width = len(line) * is_terminal
