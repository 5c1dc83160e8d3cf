"""Group sequences so that little of a batch is padding."""

from collections.abc import Iterator, Sequence


def batch_by_length(
    lengths: Sequence[int], budget: int, min_fill: float
) -> Iterator[list[int]]:
    """Yield batches of indices, longest first, whose padded size is within budget.

    min_fill: No sequence is shorter than this share of its batch's longest.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch:
            longest = lengths[batch[0]]
            if (len(batch) + 1) * longest > budget or lengths[index] < min_fill * longest:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch
