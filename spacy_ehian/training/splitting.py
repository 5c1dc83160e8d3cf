"""Make the train and dev parts of a user's labelled claims, and check them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from ..claim_files.reading import ClaimFile
from ..schema.claims import claim_key
from ..schema.labels import meaning_of
from ..schema.rows import Row

_DEV_SHARE = 0.2


def read_parts(
    file: ClaimFile, dev_file: ClaimFile | None, seed: int, say: Callable[[str], None]
) -> tuple[list[Row], list[Row]]:
    """Give the train and dev rows. Without a dev file, a share of `file` is held out."""
    rows = _labelled(file, say)
    if len({meaning_of(row.label) for row in rows}) < 2:
        raise ValueError(
            f"{rows[0].place} has the label {rows[0].label!r}, and so has every other line. "
            "Training needs two labels or more."
        )
    train, dev = (rows, _labelled(dev_file, say)) if dev_file else _split(rows, Random(seed))
    if not dev:
        raise ValueError(
            f"{file.name} has too few claims to hold some out. Give more, or --dev."
        )
    _check_dev(train, dev)
    return train, dev


def _labelled(file: ClaimFile, say: Callable[[str], None]) -> list[Row]:
    rows = list(file.good_rows(with_gold=True))
    unlabelled = [row for row in rows if row.gold is None]
    if len(unlabelled) == len(rows):
        raise ValueError(f'No line of {file.name} has a "label" to learn from.')
    if unlabelled:
        first = unlabelled[0].place
        say(f"Leaving out {len(unlabelled):,} lines with no label. The first: {first}.")
    return [row for row in rows if row.gold is not None]


def _split(rows: Sequence[Row], rng: Random) -> tuple[list[Row], list[Row]]:
    """Hold out a share of each label's claims, with all the lines of a claim together."""
    labels = defaultdict(set)
    for row in rows:
        labels[claim_key(row.claim)].add(meaning_of(row.label))
    by_labels = defaultdict(list)
    for key, claim_labels in sorted(labels.items()):
        by_labels[frozenset(claim_labels)].append(key)
    held = {
        key
        for keys in by_labels.values()
        for key in rng.sample(keys, round(_DEV_SHARE * len(keys)))
    }
    return (
        [row for row in rows if claim_key(row.claim) not in held],
        [row for row in rows if claim_key(row.claim) in held],
    )


def _check_dev(train: Sequence[Row], dev: Sequence[Row]) -> None:
    """Refuse a dev row whose claim is also in training, or whose label is not."""
    seen = {claim_key(row.claim): row for row in reversed(train)}
    labels = {meaning_of(row.label): row.label for row in train}
    for row in dev:
        if twin := seen.get(claim_key(row.claim)):
            raise ValueError(
                f"{row.place} has the claim of {twin.place}. A claim that was trained on "
                "cannot measure the model: keep it in one file."
            )
        if meaning_of(row.label) not in labels:
            raise ValueError(
                f"{row.place} has the label {row.label!r}, which no training line has. "
                f"They have {', '.join(sorted(labels.values()))}."
            )
