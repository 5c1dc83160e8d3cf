"""Verify a whole claim file: with progress, past bad rows, and losing nothing if stopped."""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..batches import batched
from ..claim_files.reading import ClaimFile
from ..files import replacing
from ..report.errors import say
from ..report.progress import Progress
from ..schema.rows import Row
from .journal import Journal, open_journal
from .loading import PipelineSpec
from .matches import Matches
from .outputs import Annotated, Result, check_fits, find_writer
from .survey import Survey, survey

if TYPE_CHECKING:
    from spacy.language import Language

# A kill loses at most one batch.
_BATCH_CLAIMS, _BATCH_CHARS = 32, 1_000_000

Show = Callable[[Row, Result], None]
Verified = Generator[tuple[list[Row], list[Result]]]


@dataclass
class Tally:
    labels: Counter[str] = field(default_factory=Counter)
    n_errors: int = 0
    first_error: str | None = None
    n_left_bare: int = 0
    """Claims that had articles, and a `url` that left none."""

    def add(self, row: Row, result: Result) -> None:
        if result["error"]:
            self.n_errors += 1
            self.first_error = self.first_error or result["error"]
            return
        self.labels[result["veracity"]["label"]] += 1
        had_articles = "url" in row.info and bool(result.get("articles", row.articles))
        self.n_left_bare += had_articles and result["veracity"]["reason"] == "no_articles"


def run_job(
    claims: ClaimFile,
    spec: PipelineSpec,
    output: Path | None,
    show: Show | None,
    resume: bool,
    ray: str | None = None,
) -> Tally:
    """
    show: Takes each claim as it is verified.
    ray: The address of the cluster that verifies them, if this process does not.
    """
    # With a cluster, the pipeline is loaded here only to check it and to read its labels.
    own = spec if ray is None else replace(spec, gpu_id=-1)
    verify = _verify_here if ray is None else partial(_verify_there, ray, spec)
    if output is not None:
        check_fits(claims, output)
    found = survey(claims, output)
    _say_survey(found)
    if output is None:
        nlp, _ = load_for_job(own)
        return _verify(claims, nlp, verify, found, None, show)
    with ExitStack() as stack:
        path = output.with_name(f"{output.name}.partial")
        if output.exists() and not output.is_file():
            path = Path(stack.enter_context(TemporaryDirectory()), "partial")
        journal = stack.enter_context(open_journal(path, resume=resume))
        job = {
            "the claim file": claims.digest(),
            "the way it is read": repr(claims.options),
            "the attached files": found.files_digest,
            "the model or its sources": spec.digest(),
        }
        journal.check(job)
        nlp, collection = load_for_job(own)
        journal.start({**job, "the collection": collection})
        if resume:
            say(f"Resuming after {len(journal):,} of {found.n_claims:,} claims.")
        try:
            tally = _verify(claims, nlp, verify, found, journal, show)
            if claims.digest() != job["the claim file"]:
                raise ValueError(f"{claims.name} changed while it was being verified.")
            _write(claims, nlp, journal, output)
        except (KeyboardInterrupt, OSError):
            say(f"Stopped with {len(journal):,} of {found.n_claims:,} claims saved in {path}.")
            say("Run the same command with --resume to finish.")
            raise
    return tally


def load_for_job(spec: PipelineSpec) -> tuple["Language", str]:
    """Give the pipeline, and a digest of what it searches."""
    from ..pipeline.component import find_verifier
    from ..search.retriever import Retriever

    nlp, digest = spec.load(), ""
    for retriever in (own for _, own in nlp.pipeline if isinstance(own, Retriever)):
        index = retriever.refresh(warn=False)
        for problem in index.problems:
            say(f"Left out of the collection: {problem}")
        say(f"Searching {len(index):,} articles.")
        digest += index.digest
    find_verifier(nlp).load()
    return nlp, digest


def _say_survey(found: Survey) -> None:
    if found.n_rows != found.n_claims:
        say(f"{found.n_rows:,} rows make {found.n_claims:,} claims.")
    for error in found.first_errors:
        say(f"Bad row: {error}")
    if more := found.n_bad - len(found.first_errors):
        say(f"And {more:,} more. Each will come out in its place, with its error.")


def _verify(
    claims: ClaimFile,
    nlp: "Language",
    verify: Callable[["Language", ClaimFile, int], Verified],
    found: Survey,
    journal: Journal | None,
    show: Show | None,
) -> Tally:
    from ..pipeline.component import find_verifier

    verifier, tally, n_done = find_verifier(nlp), Tally(), len(journal or ())
    matches = Matches(verifier.credibility)

    def count(row: Row, result: Result) -> None:
        tally.add(row, result)
        matches.add(result.get("articles", row.articles))

    if journal:
        earlier = claims.rows(with_gold=False, with_pages=False)
        for number, row in zip(range(n_done), earlier, strict=False):
            count(row, journal[number])
    progress = Progress(found.n_claims, n_done)
    verified = verify(nlp, claims, n_done)
    try:
        for rows, results in verified:
            if journal is not None:
                journal.add(results)
            progress.clear()
            for row, result in zip(rows, results, strict=True):
                count(row, result)
                if show:
                    show(row, result)
            progress.advance(len(rows))
    finally:
        progress.clear()
        verified.close()
    matches.say()
    return tally


def _verify_here(nlp: "Language", claims: ClaimFile, start: int) -> Verified:
    from .verifying import verify_rows

    for rows in _batches(claims, start):
        yield rows, verify_rows(nlp, rows)


def _verify_there(
    address: str, spec: PipelineSpec, _: "Language", claims: ClaimFile, start: int
) -> Verified:
    from .cluster import verify_on_ray

    rows = claims.rows(with_gold=False, with_pages=False, start=start)
    with closing(verify_on_ray(address, spec, _batches(claims, start))) as batches:
        for results in batches:
            yield list(islice(rows, len(results))), results


def _batches(claims: ClaimFile, start: int) -> Iterator[list[Row]]:
    rows = claims.rows(with_gold=False, start=start)
    return batched(rows, _BATCH_CLAIMS, _n_chars, _BATCH_CHARS)


def _n_chars(row: Row) -> int:
    return len(row.claim) + sum(len(article["text"]) for article in row.articles)


def _write(claims: ClaimFile, nlp: "Language", journal: Journal, output: Path) -> None:
    from ..pipeline.component import find_verifier

    verifier = find_verifier(nlp)
    annotated = Annotated(
        claims, journal.__getitem__, verifier.labels, verifier.credibility, str(nlp.lang)
    )
    with replacing(output) as file:
        find_writer(output)(annotated, file)
        # The journal is deleted next, so this must have reached the disk.
        file.flush()
        if not output.exists() or output.is_file():
            os.fsync(file.fileno())
