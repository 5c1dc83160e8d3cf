"""The commands that score a pipeline."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..claim_files.reading import ClaimFile
from ..files import replacing
from ..jobs.gate import gate_errors
from ..jobs.job import load_for_job, verified
from ..jobs.matches import Matches
from ..report.terminal import print_audit
from ..schema.labels import DEFAULT_LABELS, SUPPORTED, match_label
from ..schema.rows import Row
from .options import PIPELINE_HELP, Claims, Reading, Verifying

if TYPE_CHECKING:
    from spacy.language import Language

_SCORED_KEYS = ("label", "score", "reason")

Pipeline = Annotated[str, Argument(help=PIPELINE_HELP, show_default=False)]
Scores = Annotated[
    Path | None, Option("--output", "-o", help="Write the scores to this file too, as JSON.")
]


def evaluate(
    pipeline: Pipeline,
    file: Claims,
    *,
    output: Scores = None,
    verifying: Verifying,
    reading: Reading,
) -> None:
    """Score a pipeline on the claims that have a label, and print the scores as JSON.

    "gate" has the false alarms and the misses at several values of --min-support.
    """
    nlp, labels, rows = _prepare(pipeline, file, output, verifying, reading)
    from ..pipeline.component import find_verifier
    from ..pipeline.scorer import score_verdicts

    matches, pairs = Matches(find_verifier(nlp).credibility), []
    for row, result in verified(nlp, rows):
        matches.add(result.get("articles", row.articles))
        pairs.append((row.label, {key: result["veracity"][key] for key in _SCORED_KEYS}))
    scores = score_verdicts(pairs, labels)
    matches.say()
    if match_label(SUPPORTED, labels):
        scores["gate"] = gate_errors(pairs)
    print(json.dumps(scores, indent=2))
    write_scores(scores, output)


def audit(
    pipeline: Pipeline,
    file: Claims,
    *,
    output: Scores = None,
    verifying: Verifying,
    reading: Reading,
) -> None:
    """Say whether a pipeline uses the claim, the articles and the sources, or a shortcut."""
    if verifying.collection:
        raise ValueError(
            "An audit spoils each claim's articles, so it needs them. Write them to a .jsonl "
            "file with annotate --collection, and audit that."
        )
    nlp, _, rows = _prepare(pipeline, file, output, verifying, reading)
    from ..training.audit import audit as run_audit

    scores = run_audit(partial(verified, nlp), list(rows))
    print_audit(scores)
    write_scores(scores, output)


def write_scores(scores: dict[str, Any], output: Path | None) -> None:
    if output is not None:
        with replacing(output) as out:
            out.write(f"{json.dumps(scores, indent=2)}\n".encode())


def _prepare(
    pipeline: str, file: str, output: Path | None, verifying: Verifying, reading: Reading
) -> tuple[Language, Sequence[str], Iterator[Row]]:
    spec = verifying.spec(pipeline, reading.page_encoding, output)
    claims = reading.open(file, output, needs_articles=not spec.searches)
    # A score that left out bad rows would mislead, so any is an error, and found at once.
    n_labelled = 0
    for row in claims.rows(with_gold=True, with_pages=False):
        if row.error:
            raise ValueError(row.error)
        n_labelled += row.gold is not None
    if not n_labelled:
        raise ValueError(f'No line of {claims.name} has a "label" to score against.')
    from ..pipeline.component import find_verifier

    nlp, _ = load_for_job(spec)
    labels = find_verifier(nlp).labels
    return nlp, labels, _labelled(claims, labels)


def _labelled(claims: ClaimFile, labels: Sequence[str]) -> Iterator[Row]:
    for row in (row for row in claims.good_rows(with_gold=True) if row.gold):
        if not match_label(row.label, [*labels, *DEFAULT_LABELS]):
            raise ValueError(
                f"{row.place} has the label {row.label!r}, which the pipeline can never "
                f"give. Use {', '.join(labels)}."
            )
        yield row
