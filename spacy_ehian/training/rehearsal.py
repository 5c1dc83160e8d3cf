"""Mix examples of the default model's own training into a user's, so that it forgets less."""

from collections.abc import Sequence
from pathlib import Path

from ..claim_files.reading import read_rows
from ..schema.rows import Row

EXAMPLES = Path(__file__).with_name("rehearsal.jsonl")
# A few claims are repeated until they are about this share of all.
_OWN_SHARE = 0.4


def with_rehearsal(rows: Sequence[Row]) -> list[Row]:
    rehearsed = list(read_rows(EXAMPLES, with_gold=True))
    n_wanted = len(rehearsed) * _OWN_SHARE / (1 - _OWN_SHARE)
    return [*rows] * max(round(n_wanted / len(rows)), 1) + rehearsed
