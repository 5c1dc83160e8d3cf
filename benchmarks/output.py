"""Take and write a benchmark's figures."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from spacy_ehian.files import replacing


def write_results(results: dict, path: Path) -> None:
    with replacing(path) as file:
        file.write(f"{json.dumps(_rounded(results), indent=2)}\n".encode())


def seconds_of(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def run_python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def peak_gb() -> float:
    """Of this process so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def _rounded(value: object) -> object:
    if isinstance(value, dict):
        return {key: _rounded(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(float(value), 4) if isinstance(value, float) else value
