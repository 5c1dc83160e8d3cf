"""Time the reading and writing of each format beside the model, and stream a large file."""

import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
import typer

from spacy_ehian.claim_files.csv_files import write_csv
from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.jobs import verifying
from spacy_ehian.jobs.gate import Gate
from spacy_ehian.jobs.job import run_job
from spacy_ehian.jobs.loading import PipelineSpec

from .output import write_results

_N_CLAIMS = 400
_ROUTES = ("csv", "xlsx", "parquet", "jsonl", "spacy", "html")


def share_of_files(claims: Path, work: Path) -> dict:
    """Measure the share of a job's time that goes into reading and writing each format.

    Each job reads the format that it writes. Short claims are the worst case.
    """
    rows = islice(srsly.read_jsonl(claims), _N_CLAIMS)
    table = [(row["id"], row["claim"], row["articles"][0]["text"]) for row in rows]
    with (work / "in.csv").open("wb") as file:
        write_csv([("id", "claim", "article"), *table], file, ",")
    spec, verify = PipelineSpec(), verifying.verify_rows
    nlp, given = spec.load(), list(ClaimFile(work / "in.csv").good_rows(with_gold=False))
    verify(nlp, given[:8])
    started = time.perf_counter()
    results = dict(zip((row.id for row in given), verify(nlp, given), strict=True))
    model_seconds = time.perf_counter() - started
    # The jobs reuse those results, so that their time excludes the model's.
    verifying.verify_rows = lambda _, rows: [results[row.id] for row in rows]
    PipelineSpec.load = lambda _: nlp
    shares = {}
    for suffix in _ROUTES:
        path = work / f"first.{suffix}"
        run_job(ClaimFile(work / "in.csv"), spec, path, None, False, Gate())
        started = time.perf_counter()
        source = ClaimFile(work / "in.csv" if suffix == "html" else path)
        run_job(source, spec, work / f"second.{suffix}", None, False, Gate())
        seconds = time.perf_counter() - started
        shares[suffix] = seconds / (seconds + model_seconds)
    return {"claims": len(given), "model_seconds": model_seconds, "share_of_job": shares}


def stream(megabytes: int, work: Path) -> dict:
    """Measure the peak memory of annotating a file of this size.

    Each article is the claim's own page, so it is read and written but never encoded.
    """
    path = work / "large.jsonl"
    with path.open("w") as file:
        for number in range(megabytes * 100):
            article = {"text": f"Sentence {number:>9} here. " * 395, "source": "a.example/p"}
            line = {"claim": f"Claim w{number}.", "url": "a.example/p", "articles": [article]}
            print(json.dumps(line), file=file)
    command = [sys.executable, "-m", "spacy_ehian", "annotate", path, "-o", work / "out.jsonl"]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return {
        "megabytes": round(path.stat().st_size / 1e6),
        "peak_gb": usage.ru_maxrss / 1e6,
    }


def main(claims: Path, output: Path) -> None:
    with TemporaryDirectory() as work:
        # The streams run first, since a child's peak memory starts from its parent's size.
        streams = [stream(megabytes, Path(work)) for megabytes in (100, 1000)]
        write_results({"streams": streams, **share_of_files(claims, Path(work))}, output)


if __name__ == "__main__":
    typer.run(main)
