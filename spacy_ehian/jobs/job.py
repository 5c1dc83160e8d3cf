"""Verify a whole claim file: with progress, past bad rows, and losing nothing if stopped."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..batches import batched
from ..claim_files.reading import ClaimFile
from ..report.errors import say
from ..report.progress import showing_progress
from ..schema.labels import FOREIGN
from ..schema.rows import Row
from .gate import Gate
from .journal import Journal, open_journal
from .loading import PipelineSpec
from .matches import Matches
from .outputs import Annotated, Result, check_fits, write_output
from .survey import Survey, survey

if TYPE_CHECKING:
    from spacy.language import Language

# A kill loses at most one batch.
_BATCH_CLAIMS, _BATCH_CHARS = 32, 1_000_000

Show = Callable[[Row, Result], None]
Batches = Iterator[list[Row]]
Verified = Generator[tuple[list[Row], list[Result]]]


@dataclass
class Collection:
    digest: str = ""
    n_left_out: int = 0


@dataclass
class Tally:
    gate: Gate
    n_left_out: int = 0
    """Files of attached folders, and files and lines of the collection, that were not read."""
    n_failed: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    n_errors: int = 0
    first_error: str | None = None
    n_foreign: int = 0
    n_only_own_page: int = 0
    """Claims that had articles, and a `url` that left none."""

    def add(self, row: Row, result: Result) -> None:
        if result["error"]:
            self.n_errors += 1
            self.first_error = self.first_error or result["error"]
            return
        self.labels[result["veracity"]["label"]] += 1
        self.n_failed += self.gate.fails(result["veracity"])
        self.n_foreign += result["veracity"]["reason"] == FOREIGN
        had_articles = "url" in row.info and bool(result.get("articles", row.articles))
        self.n_only_own_page += had_articles and result["veracity"]["reason"] == "no_articles"


def run_job(
    claims: ClaimFile,
    spec: PipelineSpec,
    output: Path | None,
    show: Show | None,
    resume: bool,
    gate: Gate,
    ray: str | None = None,
) -> Tally:
    """
    show: Takes each claim as it is verified.
    ray: The address of the cluster that verifies them, if this process does not.
    """
    # With a cluster, the pipeline is loaded here only to check it and to read its labels.
    local = spec if ray is None else replace(spec, gpu_id=-1)
    verify = _verify_locally if ray is None else partial(_verify_on_cluster, ray, spec)
    if output is not None:
        check_fits(claims, output)
    found = survey(claims, output)
    _say_survey(found)
    if output is None:
        nlp, collection = load_for_job(local)
        return _verify(
            claims, nlp, verify, found, None, show, Tally(gate, collection.n_left_out)
        )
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
        nlp, collection = load_for_job(local)
        journal.start({**job, "the collection": collection.digest})
        if resume:
            say(f"Resuming after {len(journal):,} of {found.n_claims:,} claims.")
        try:
            tally = _verify(
                claims, nlp, verify, found, journal, show, Tally(gate, collection.n_left_out)
            )
            if claims.digest() != job["the claim file"]:
                raise ValueError(f"{claims.name} changed while it was being verified.")
            write_output(Annotated.of_file(claims, journal.__getitem__), nlp, output)
        except KeyboardInterrupt, OSError:
            say(f"Stopped with {len(journal):,} of {found.n_claims:,} claims saved in {path}.")
            say("Run the same command with --resume to finish.")
            raise
    return tally


def load_for_job(spec: PipelineSpec) -> tuple[Language, Collection]:
    """Give the pipeline, and what it searches."""
    from ..pipeline.component import find_verifier
    from ..search.retriever import Retriever

    nlp, collection = spec.load(), Collection()
    for retriever in (each for _, each in nlp.pipeline if isinstance(each, Retriever)):
        index = retriever.refresh(warn=False)
        for problem in index.problems:
            say(f"Left out of the collection: {problem}")
        say(f"Searching {len(index):,} articles.")
        collection.digest += index.digest
        collection.n_left_out += len(index.problems)
    find_verifier(nlp).load()
    return nlp, collection


def _say_survey(found: Survey) -> None:
    if found.n_rows != found.n_claims:
        say(f"{found.n_rows:,} rows make {found.n_claims:,} claims.")
    for error in found.first_errors:
        say(f"Bad row: {error}")
    if more := found.n_bad - len(found.first_errors):
        say(f"And {more:,} more. Each will come out in its place, with its error.")


def _verify(
    claims: ClaimFile,
    nlp: Language,
    verify: Callable[[Language, ClaimFile, int, Batches], Verified],
    found: Survey,
    journal: Journal | None,
    show: Show | None,
    tally: Tally,
) -> Tally:
    from ..pipeline.component import find_verifier

    verifier, n_done = find_verifier(nlp), len(journal or ())
    tally.gate.check(verifier.labels)
    matches = Matches(verifier.credibility)

    def count(row: Row, result: Result) -> None:
        tally.add(row, result)
        matches.add(result.get("articles", row.articles))

    if journal:
        earlier = claims.rows(with_gold=False, with_pages=False)
        for number, row in zip(range(n_done), earlier, strict=False):
            count(row, journal[number])

    @cache
    def leave_out(message: str) -> None:
        say(f"Left out: {message}")
        tally.n_left_out += 1

    left = claims.rows(with_gold=False, start=n_done, leave_out=leave_out)
    has_bar = show is None or not sys.__stdout__ or not sys.__stdout__.isatty()
    with (
        showing_progress(found.n_claims, n_done, has_bar=has_bar) as advance,
        closing(verify(nlp, claims, n_done, in_batches(left))) as batches,
    ):
        for rows, results in batches:
            if journal is not None:
                journal.add(results)
            for row, result in zip(rows, results, strict=True):
                count(row, result)
                if show:
                    show(row, result)
            advance(len(rows))
    matches.say()
    return tally


def _verify_locally(nlp: Language, claims: ClaimFile, start: int, batches: Batches) -> Verified:
    from .verifying import verify_rows

    for rows in batches:
        yield rows, verify_rows(nlp, rows)


def _verify_on_cluster(
    address: str,
    spec: PipelineSpec,
    _: Language,
    claims: ClaimFile,
    start: int,
    batches: Batches,
) -> Verified:
    from .cluster import verify_on_ray

    rows = claims.rows(with_gold=False, with_pages=False, start=start)
    with closing(verify_on_ray(address, spec, batches)) as answers:
        for results in answers:
            yield list(islice(rows, len(results))), results


def verified(nlp: Language, rows: Iterable[Row]) -> Iterator[tuple[Row, Result]]:
    """Stream rows with their results, and stop with an error at one that has none."""
    from .verifying import verify_rows

    for batch in in_batches(rows):
        for row, result in zip(batch, verify_rows(nlp, batch), strict=True):
            if result["error"]:
                raise ValueError(result["error"])
            yield row, result


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    return batched(rows, _BATCH_CLAIMS, _n_chars, _BATCH_CHARS)


def _n_chars(row: Row) -> int:
    return len(row.claim) + sum(len(article["text"]) for article in row.articles)
