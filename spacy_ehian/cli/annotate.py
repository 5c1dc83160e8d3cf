"""The command that verifies a file of claims."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import IO, Annotated

from typer import Exit, Option

from ..claim_files.json_files import write_lines
from ..jobs.cluster import check_address
from ..jobs.job import Show, run_job
from ..jobs.outputs import Result, as_line, find_writer
from ..report.errors import FAILED_GATE, INCOMPLETE, say
from ..report.summaries import REASON_HINTS
from ..report.terminal import print_verdict
from ..schema.labels import FOREIGN
from ..schema.rows import Row
from ..training.configs import DEFAULT
from .options import Claims, Gating, Model, Reading, Verifying


def annotate(
    file: Claims,
    *,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .html report; or the claims with their results, as .jsonl, .json, .csv, "
            ".tsv, .xlsx, .parquet or .spacy.",
        ),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Finish a stopped job that had this --output.")
    ] = False,
    report: Annotated[
        bool, Option("--report", help="Print the readable report even to a pipe.")
    ] = False,
    ray: Annotated[
        str | None,
        Option(
            help='Verify on the Ray cluster at HOST:PORT, or on this machine\'s ("auto"); '
            '"local" starts one for this job alone.',
            metavar="ADDRESS",
        ),
    ] = None,
    model: Model = DEFAULT,
    verifying: Verifying,
    gating: Gating,
    reading: Reading,
) -> None:
    """Verify a file of claims: a report on a terminal, JSON Lines to a pipe, or --output.

    A bad row comes out in its place with an error, and the exit status is then 3.
    """
    if resume and output is None:
        raise ValueError("Only a job that writes a file can be resumed. Give its --output.")
    if ray is not None:
        check_address(ray)
    spec = verifying.spec(model, reading.page_encoding, output)
    claims = reading.open(file, output, needs_articles=not spec.searches)
    if spec.collection and claims.path.resolve().is_relative_to(
        Path(spec.collection).resolve()
    ):
        raise ValueError(
            f"{claims.name} is in the collection, and would support itself. Move it."
        )
    show: Show | None = None
    if output is not None:
        find_writer(output)
    if report or (output is None and sys.stdout.isatty()):
        show = partial(print_verdict, file=sys.stdout)
    elif output is None:
        show = partial(_print_line, file=sys.stdout.buffer)
    # What a library prints, as Ray does when a worker dies, must not land among the results.
    with redirect_stdout(sys.stderr):
        tally = run_job(claims, spec, output, show, resume, gating.gate(), ray)
    counts = ", ".join(f"{n:,} {label}" for label, n in tally.labels.most_common())
    say(f"{f'Wrote {output}' if output else 'Done'}: {counts or 'no verdicts'}.")
    if tally.n_only_own_page:
        say(
            f"{tally.n_only_own_page:,} had no article but the page at their url, which is "
            "where the claim appeared. If it is the article's address, give "
            "--column source=NAME."
        )
    if tally.n_foreign:
        say(f"{tally.n_foreign:,} are in another language. {REASON_HINTS[FOREIGN]}")
    if tally.n_errors:
        say(f"{tally.n_errors:,} could not be verified. The first: {tally.first_error}")
    finish(tally.n_failed, is_incomplete=bool(tally.n_errors or tally.n_left_out))


def finish(n_failed: int, *, is_incomplete: bool) -> None:
    if n_failed:
        say(f"{n_failed:,} failed the gate.")
    if n_failed or is_incomplete:
        raise Exit(FAILED_GATE if n_failed else INCOMPLETE)


def _print_line(row: Row, result: Result, file: IO[bytes]) -> None:
    write_lines([as_line(row, result)], file)
