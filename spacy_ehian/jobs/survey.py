"""Go through a claim file before the model loads, so that mistakes show at once."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from ..claim_files.reading import ClaimFile
from ..pages.reading import stamp

_MAX_ERRORS_KEPT = 3


@dataclass
class Survey:
    n_claims: int = 0
    n_rows: int = 0
    n_bad: int = 0
    first_errors: list[str] = field(default_factory=list)
    files_digest: str = ""
    """A hash that changes when any attached file does."""


def survey(claims: ClaimFile, output: Path | None) -> Survey:
    """Count the claims and the bad ones, and refuse a file in which none can be verified."""
    summary, digest = Survey(), hashlib.sha256()
    for row in claims.rows(with_gold=False, with_pages=False):
        summary.n_claims += 1
        summary.n_rows += 1 + len(row.other_rows)
        if row.error:
            summary.n_bad += 1
            summary.first_errors += [row.error] * (summary.n_bad <= _MAX_ERRORS_KEPT)
        for path in row.files:
            check_apart(output, path)
            digest.update(ascii((path.name, stamp(path)[:2])).encode())
    if not summary.n_claims:
        raise ValueError(f"{claims.name} has no claims.")
    if summary.n_bad == summary.n_claims:
        raise ValueError(f"No claim can be verified. {summary.first_errors[0]}")
    summary.files_digest = digest.hexdigest()
    return summary


def check_apart(output: Path | None, given: str | Path | None) -> None:
    """Refuse an output that would replace an input, or become part of one."""
    if output is None or given is None or not Path(given).exists():
        return
    if output.exists() and output.samefile(given):
        raise ValueError(f"The output {output} is the input {given}. Name another file.")
    if output.resolve().is_relative_to(Path(given).resolve()):
        raise ValueError(f"The output {output} is inside the input {given}. Put it elsewhere.")
