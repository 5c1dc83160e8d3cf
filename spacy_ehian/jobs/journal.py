"""Keep a job's results on disk as they come, so that a stopped job can be finished."""

import json
import os
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from ..claim_files.json_files import write_lines


class Journal:
    """A JSON Lines file with a line that describes the job, then each claim's results."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.path = path
        self._file = file
        self._starts = array("q")
        self._job: dict[str, str] | None = None
        end = file.seek(0)
        for line in file:
            # A kill or a full disk leaves half a line, and a power cut may leave zeros.
            if not line.endswith(b"}\n") or b"\0" in line:
                break
            if self._job is None:
                self._job = _read_job(line, path)
            else:
                self._starts.append(end)
            end += len(line)
        if self._job is None and not _OPENING.startswith(self._head().rstrip(b"\0")):
            raise _not_a_journal(path)
        self._end = end

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, number: int) -> dict[str, Any]:
        self._file.seek(self._starts[number])
        return json.loads(self._file.readline())

    def check(self, job: Mapping[str, str]) -> None:
        """Refuse to resume if anything that the saved results depend on has changed.

        job: A digest of each such thing, under the name that the error message gives it.
        """
        changed = [name for name in job if self._job and self._job.get(name) != job[name]]
        if changed and len(self):
            raise ValueError(
                f"The job cannot be resumed, because {' and '.join(changed)} changed. To "
                f"start again, delete {self.path}."
            )

    def start(self, job: Mapping[str, str]) -> None:
        """Prepare to append: drop a half-written line, or write a new job's first line."""
        self.check(job)
        self._file.truncate(self._end if len(self) else 0)
        if not len(self):
            write_lines([{_KEY: job}], self._file)

    def add(self, results: Iterable[Mapping[str, Any]]) -> None:
        for result in results:
            start = self._file.seek(0, os.SEEK_END)
            write_lines([result], self._file)
            self._starts.append(start)

    def _head(self) -> bytes:
        self._file.seek(0)
        return self._file.read(len(_OPENING))


@contextmanager
def open_journal(path: Path, *, resume: bool) -> Iterator[Journal]:
    """Lock and open a journal. It is deleted if the block succeeds or it has no result."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f"{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"Another job is writing {path}. Wait for it, or stop it.") from None
    journal, is_done = None, False
    try:
        with path.open("a+b") as file:
            journal = Journal(file, path)
            if len(journal) and not resume:
                raise ValueError(
                    f"{path} holds {len(journal):,} results of a job that was stopped. Add "
                    "--resume to finish it, or delete that file to start again."
                )
            yield journal
        is_done = True
    finally:
        if journal is not None and (is_done or not len(journal)):
            path.unlink()
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


_KEY = "spacy-ehian job"
_OPENING = f'{{"{_KEY}"'.encode()


def _read_job(line: bytes, path: Path) -> dict[str, str]:
    if not line.startswith(_OPENING):
        raise _not_a_journal(path)
    return json.loads(line)[_KEY]


def _not_a_journal(path: Path) -> ValueError:
    return ValueError(
        f"{path} is in the way, and is not a job's. Move it, or name another output."
    )
