"""The Snopes and PolitiFact folds of Popat et al. (2018)."""

from pathlib import Path

import srsly

from .records import Parts, Record

N_FOLDS = 5


def popat_fold(folder: Path, fold: int) -> Parts:
    """Fold k tests on its own file, and trains on the other four."""
    if fold not in range(N_FOLDS):
        raise ValueError(f"The fold is {fold}. Give a number from 0 to {N_FOLDS - 1}.")
    folds = [_read(folder / f"test_{k}.json") for k in range(N_FOLDS)]
    test = folds.pop(fold)
    train = [record for records in folds for record in records]
    return {"train": train, "dev": _read(folder / "dev.json"), "test": test}


def _read(path: Path) -> list[Record]:
    # One object keyed by claim, which is no table for `datasets`.
    return [
        {
            "id": claim_id,
            "claim": row["claim_text"],
            "articles": [{"text": text, "source": host} for _, text, host in row["evidences"]],
            "label": str(row["cred_label"]).lower(),
        }
        for claim_id, row in srsly.read_json(path).items()
    ]
