"""The commands that give verdicts."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Any

from typer import Argument, Exit, Option

from ..claim_files.json_files import write_lines
from ..files import replacing
from ..jobs.cluster import check_address
from ..jobs.job import Show, load_for_job, run_job
from ..jobs.matches import Matches
from ..jobs.outputs import Result, as_line, find_writer
from ..jobs.survey import check_apart
from ..pages.reading import is_page, read_page, walk
from ..pages.text_files import check_encoding
from ..report.errors import INCOMPLETE, say
from ..report.terminal import print_verdict
from ..schema.claims import MAX_ARTICLES, MAX_TOTAL_CHARS
from ..schema.rows import Row, parse_row
from ..training.configs import DEFAULT
from .options import Claims, Model, Reading, Verifying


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
    show: Show | None = None
    if output is not None:
        find_writer(output)
    if report or (output is None and sys.stdout.isatty()):
        show = partial(print_verdict, file=sys.stdout)
    elif output is None:
        show = partial(_print_line, file=sys.stdout.buffer)
    # What a library prints, as Ray does when a worker dies, must not land among the results.
    with redirect_stdout(sys.stderr):
        tally = run_job(claims, spec, output, show, resume, ray)
    counts = ", ".join(f"{n:,} {label}" for label, n in tally.labels.most_common())
    say(f"{f'Wrote {output}' if output else 'Done'}: {counts or 'no verdicts'}.")
    if tally.n_left_bare:
        say(
            f"{tally.n_left_bare:,} had no article but the page at their url, which is where "
            "the claim appeared. If it is the article's address, give --column source=NAME."
        )
    if tally.n_errors:
        say(f"{tally.n_errors:,} could not be verified. The first: {tally.first_error}")
        raise Exit(INCOMPLETE)


def check(
    claim: Annotated[str, Argument(help="The claim, in quotes.", show_default=False)],
    pages: Annotated[
        list[Path] | None,
        Argument(
            help="Text, Markdown, HTML or PDF files, or folders of them.", show_default=False
        ),
    ] = None,
    *,
    question: Annotated[str | None, Option(help="The question that the claim answers.")] = None,
    url: Annotated[
        str | None, Option(help="Where the claim appeared. That page is not evidence.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a .html report or .jsonl too.")
    ] = None,
    encoding: Annotated[
        str, Option("--page-encoding", "--encoding", help="Of text and Markdown files.")
    ] = "utf-8",
    model: Model = DEFAULT,
    verifying: Verifying,
) -> None:
    """Verify one claim against saved pages, and print the verdict with its evidence."""
    if bool(pages) == bool(verifying.collection):
        raise ValueError("Give the pages to read after the claim, or else --collection.")
    if output and (output.is_dir() or output.suffix.lower() not in (".html", ".jsonl")):
        raise ValueError(f"The output {output} must be a .html or .jsonl file.")
    for path in pages or ():
        check_apart(output, path)
    spec = verifying.spec(model, check_encoding(encoding), output)
    unread: list[str] = []
    articles = list(_read_pages(pages or [], encoding, unread))
    if pages and not articles:
        raise ValueError("There is no text, Markdown, HTML or PDF file that can be read.")
    info = {key: own for key, own in (("question", question), ("url", url)) if own}
    row = parse_row({"claim": claim, **info, "articles": articles}, with_gold=False)
    from ..jobs.verifying import verify_rows
    from ..pipeline.component import find_verifier

    nlp, _ = load_for_job(spec)
    [result] = verify_rows(nlp, [row])
    print_verdict(row, result)
    line, matches = as_line(row, result), Matches(find_verifier(nlp).credibility)
    matches.add(line["articles"])
    matches.say()
    if output is not None:
        _write_one(line, matches.table, output)
    if unread or result["error"]:
        raise Exit(INCOMPLETE)


def _print_line(row: Row, result: Result, file: IO[bytes]) -> None:
    write_lines([as_line(row, result)], file)


def _read_pages(
    paths: list[Path], encoding: str, unread: list[str]
) -> Iterator[dict[str, Any]]:
    """A file that is named must be read. One in a folder may be left out, and is then named."""
    files = [
        (file, path.is_dir())
        for path in paths
        for file in (walk(path) if path.is_dir() else [path])
    ]
    too_many = ValueError(
        f"These pages are past the limit of {MAX_ARTICLES:,} articles, or {MAX_TOTAL_CHARS:,} "
        "characters, a claim. Search their folder with --collection."
    )
    if sum(is_page(file) for file, _ in files) > MAX_ARTICLES:
        raise too_many
    n_chars = 0
    for file, is_in_folder in files:
        try:
            page = read_page(file, str(file), encoding)
        except ValueError as error:
            if not is_in_folder:
                raise
            say(f"Left out: {error}")
            unread += [str(file)] * is_page(file)
            continue
        if (n_chars := n_chars + len(page["text"])) > MAX_TOTAL_CHARS:
            raise too_many
        yield page


def _write_one(line: dict[str, Any], table: Mapping[str, float], output: Path) -> None:
    from ..report.page import make_page

    with replacing(output) as file:
        if output.suffix.lower() == ".html":
            file.write(make_page([line], table).encode())
        else:
            write_lines([line], file)
