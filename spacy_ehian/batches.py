"""Group a stream into batches."""

from collections.abc import Callable, Iterable, Iterator
from math import inf


def batched[Item](
    items: Iterable[Item],
    max_items: int,
    size_of: Callable[[Item], int] = lambda _: 0,
    max_size: float = inf,
) -> Iterator[list[Item]]:
    """Yield batches of at most `max_items`. A batch also ends once it reaches `max_size`."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) >= max_items or size >= max_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
