"""The Snopes and PolitiFact folds of Popat et al. (2018)."""

from pathlib import Path

import srsly

from .ratings import THREE_CLASSES, recover_ratings
from .records import Parts, Record

N_FOLDS = 5
TASKS = ("snopes", "politifact3", "politifact2")


def popat_folds(assets: Path, task: str) -> list[Parts]:
    """Give the five folds. Each tests on one of the test files, and trains on the others."""
    if task not in TASKS:
        raise ValueError(f"The task is {task!r}. Give one of {', '.join(TASKS)}.")
    folder = assets / "popat" / task.rstrip("23")
    names = ["dev", *(f"test_{k}" for k in range(N_FOLDS))]
    files = [_read(folder / f"{name}.json") for name in names]
    if task == "politifact3":
        files = _in_three_classes(files, assets / "liar")
    dev, *tests = files
    return [
        {
            "train": [r for other in tests if other is not test for r in other],
            "dev": dev,
            "test": test,
        }
        for test in tests
    ]


def _in_three_classes(files: list[list[Record]], liar: Path) -> list[list[Record]]:
    records = [record for file in files for record in file]
    ratings = recover_ratings(records, liar)
    print(f"Leaving out {len(records) - len(ratings)} claims whose rating was not found")
    return [
        [{**r, "label": THREE_CLASSES[ratings[r["id"]]]} for r in file if r["id"] in ratings]
        for file in files
    ]


def _read(path: Path) -> list[Record]:
    # The file is one object keyed by claim, which `datasets` cannot read as a table.
    return [
        {
            "id": claim_id,
            "claim": row["claim_text"],
            "speaker": row.get("claim_source"),
            "articles": [{"text": text, "source": host} for _, text, host in row["evidences"]],
            "label": str(row["cred_label"]).lower(),
        }
        for claim_id, row in srsly.read_json(path).items()
    ]
