"""Group sequences so that little of a batch is padding."""

from collections.abc import Iterator, Sequence


def batch_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yield batches of indices, longest first, whose padded size is within budget."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch:
            longest = lengths[batch[0]]
            # A much shorter sequence would be mostly padding.
            if (len(batch) + 1) * longest > budget or lengths[index] < 0.75 * longest:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch
