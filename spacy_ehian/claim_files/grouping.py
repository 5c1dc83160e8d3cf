"""Gather the rows of one claim, wherever in the table they stand."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import as_text, unpack
from .columns import Columns, listing
from .records import Record

Numbers = NDArray[np.int64]

_IDENTIFYING_ROLES = ("claim", "id", "question", "speaker")
_MAX_COMPARED_CLAIMS = 10_000


class Grouping(NamedTuple):
    numbers: Numbers
    """For each row, the number of its claim, in order of first appearance."""
    remark: str | None
    """What the user should know about rows that differ only in columns with no role."""


class _Key(NamedTuple):
    identity: tuple[str, ...]
    """The claim, then the other cells that tell claims apart."""
    other_cells: dict[str, str]
    """The filled cells of the columns that have no role."""
    is_bare_answer: bool


def group_rows(
    rows: Iterable[tuple[Record, Columns | None]], *, separate_bare_answers: bool
) -> Grouping:
    """Number the claims of a table that has a row for each claim and article.

    separate_bare_answers: Whether any column with no role keeps equal answers apart, if no
        column is known to hold the question. One answer may be given to two questions.
    """
    first_cells: dict[bytes, dict[str, int]] = {}
    differing: dict[str, bool] = {}

    def digests() -> Iterator[bytes]:
        for row, key in enumerate(_keys(rows)):
            if key is None:
                yield _digest(row)
                continue
            digest, is_separate = (
                _digest(key.identity),
                separate_bare_answers and key.is_bare_answer,
            )
            cells = {name: hash(cell) for name, cell in key.other_cells.items()}
            if len(first_cells) < _MAX_COMPARED_CLAIMS:
                first_cells.setdefault(digest, cells)
            first = first_cells.get(digest, cells)
            for name in first | cells if is_separate else filter(first.__contains__, cells):
                if first.get(name) != cells.get(name):
                    differing[name] = is_separate
            yield _digest((digest, sorted(key.other_cells.items()))) if is_separate else digest

    _, firsts, places = np.unique(np.fromiter(digests(), "V16"), True, True)
    return Grouping(firsts.argsort().argsort()[places], _remark(differing))


def gather(records: Callable[[], Iterator[Record]], numbers: Numbers) -> Iterator[list[Record]]:
    """Yield each claim's records together, in the order of the claims' first rows.

    Only the rows that stand apart from their claim's first are kept in memory.
    """
    is_stray = numbers < np.maximum.accumulate(numbers)
    strays = defaultdict(list)
    for row, record in enumerate(records() if is_stray.any() else ()):
        if is_stray[row]:
            strays[numbers[row]].append(record)
    in_place = (pair for pair in enumerate(records()) if not is_stray[pair[0]])
    for number, group in groupby(in_place, lambda pair: numbers[pair[0]]):
        yield [record for _, record in group] + strays.pop(number, [])


def _keys(rows: Iterable[tuple[Record, Columns | None]]) -> Iterator[_Key | None]:
    """Yield each row's key, or None for a row that is a claim by itself."""
    previous = None
    for record, columns in rows:
        key = _key(record, columns) if columns and _has_one_article(record, columns) else None
        if key and not key.identity[0]:
            # People write a claim on its first row only.
            key = previous if previous and _continues(key, previous) else None
        yield (previous := key)


def _has_one_article(record: Record, columns: Columns) -> bool:
    names = [group.get("article") or group["file"] for group in columns.of_articles]
    is_wide = len(names) != len({"file" in group for group in columns.of_articles})
    holds_list = any(isinstance(unpack(record.fields[name]), list) for name in names)
    return bool(names) and not (columns.is_native or is_wide or holds_list)


def _key(record: Record, columns: Columns) -> _Key:
    def text(name: str | None) -> str:
        return " ".join(str(as_text(record.fields.get(name or "")) or "").split())

    identity = tuple(text(columns.of_claim.get(role)) for role in _IDENTIFYING_ROLES)
    used = {name for _, name in columns.roles}
    others = {name: cell for name in record.fields if name not in used and (cell := text(name))}
    # An id says for certain which rows belong together.
    return _Key(identity, {} if identity[1] else others, columns.has_bare_answers)


def _continues(key: _Key, previous: _Key) -> bool:
    """Say whether a row with no claim says nothing that the row above does not."""
    pairs = list(zip(key.identity, previous.identity, strict=True))
    if key.is_bare_answer:
        pairs += [
            (cell, previous.other_cells.get(n, "")) for n, cell in key.other_cells.items()
        ]
    return all(cell in ("", above) for cell, above in pairs)


def _remark(differing: dict[str, bool]) -> str | None:
    """Tell the user how rows that differ only in columns with no role were treated.

    differing: For each column that differs, whether it kept rows apart.
    """
    if not differing:
        return None
    names = listing(list(differing))
    if any(differing.values()):
        return (
            f"Rows with the same answer that differ in {names} are separate claims. Give "
            "--column id= to gather them, or --column question=NAME to name the question"
        )
    return (
        f"Rows with the same claim are gathered, though they differ in {names}. To keep them "
        "apart, give --column id=NAME or --each-row"
    )


def _digest(value: object) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).digest()
