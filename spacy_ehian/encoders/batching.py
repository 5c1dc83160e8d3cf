"""Group sequences into passes of about one size."""

import math
from collections.abc import Sequence


def padding(size: int, step: int) -> int:
    """Give what rounds a size up to a whole number of steps.

    torch compiles and keeps a kernel for each shape that it multiplies on a CPU. A kernel for
    every length would cost time, and 800 MB of memory.
    """
    return -size % step


def share_out(lengths: Sequence[int], budget: int, n_threads: int) -> list[list[int]]:
    """Give batches of indices, as many for each thread if there are enough sequences."""
    n_rounds = math.ceil(sum(lengths) / (n_threads * budget))
    batches: list[list[int]] = [[] for _ in range(min(n_rounds * n_threads, len(lengths)))]
    sizes = [0] * len(batches)
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        smallest = sizes.index(min(sizes))
        batches[smallest].append(index)
        sizes[smallest] += lengths[index]
    return batches


def group_by_length(lengths: Sequence[int], spare: int) -> list[list[int]]:
    """Give groups of indices, in each of which padding adds at most `spare` pairs of tokens."""
    groups: list[list[int]] = []
    added = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        added += lengths[groups[-1][0]] ** 2 - lengths[index] ** 2 if groups else 0
        if not groups or added > spare:
            groups.append([])
            added = 0
        groups[-1].append(index)
    return groups
