"""Gather the rows of one claim, wherever in the table they stand."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from .records import Record

Numbers = NDArray[np.int64]


def number_claims(keys: Iterable[object]) -> Numbers:
    """Give each row its claim's number, in order of first appearance.

    keys: Equal for the rows of one claim. None for a row that stands alone.
    """
    digests = (
        hashlib.blake2b(ascii(row if key is None else key).encode(), digest_size=16).digest()
        for row, key in enumerate(keys)
    )
    _, firsts, places = np.unique(np.fromiter(digests, "V16"), True, True)
    return firsts.argsort().argsort()[places]


def gather(records: Callable[[], Iterator[Record]], numbers: Numbers) -> Iterator[list[Record]]:
    """Only the rows that stand apart from their claim's first are kept in memory."""
    is_stray = numbers < np.maximum.accumulate(numbers)
    strays = defaultdict(list)
    for row, record in enumerate(records() if is_stray.any() else ()):
        if is_stray[row]:
            strays[numbers[row]].append(record)
    in_place = (pair for pair in enumerate(records()) if not is_stray[pair[0]])
    for number, own in groupby(in_place, lambda pair: numbers[pair[0]]):
        yield [record for _, record in own] + strays.pop(number, [])
