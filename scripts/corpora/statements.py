"""The sets of single statements: VitaminC, ContractNLI and ClaimBuster."""

import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

import srsly

from spacy_ehian.schema.labels import SUPPORTED, UNVERIFIED, meaning_of

from .evidence import from_snippets
from .records import Parts, Record, changed_spans, detokenize, gold_span, held_out_ids, hold_out

_DEV_SHARE = 0.02
_MAX_CHANGED_CHARS = 40


def vitaminc(folder: Path) -> Parts:
    """Convert VitaminC, without the pages that a test set also has.

    A case has two claims and two revisions of a sentence, which differ by a small edit.
    """
    overlapping = held_out_ids("vitaminc_pages")
    cases = defaultdict(list)
    for name in ("vitaminc_real", "vitaminc_synthetic"):
        with zipfile.ZipFile(folder / f"{name}.zip") as archive:
            for row in map(json.loads, archive.read(f"{name}/test.jsonl").splitlines()):
                if row["page"] not in overlapping:
                    texts = {key: detokenize(row[key]) for key in ("claim", "evidence", "page")}
                    cases[row["case_id"]].append({**row, **texts})
    records = [_revision(row, rows) for rows in cases.values() for row in rows]
    train, dev = hold_out(records, _DEV_SHARE, lambda record: record["group"])
    return {"train": train, "dev": dev}


def contractnli(folder: Path) -> Parts:
    records = []
    for name in ("train_truncated", "dev"):
        given = srsly.read_json(folder / f"{name}.json")
        for document in given["documents"]:
            for key, annotation in document["annotation_sets"][0]["annotations"].items():
                label = (
                    UNVERIFIED if not annotation["spans"] else meaning_of(annotation["choice"])
                )
                spans = [document["spans"][number] for number in annotation["spans"]]
                records.append(
                    {
                        "claim": given["labels"][key]["hypothesis"],
                        "articles": [{"text": document["text"]}],
                        "label": label,
                        "gold_evidence": [gold_span(0, span, label) for span in spans],
                    }
                )
    return {"train": records}


def claimbuster(folder: Path) -> Parts:
    """Convert ClaimBuster, whose claims have no articles and only `is_worth_checking`."""

    def read(part: str) -> list[Record]:
        return [
            # Some of the file's text was decoded wrongly, several times over.
            {
                "claim": re.sub(r"[^\0-\x7f]+", "", row["text"]),
                "is_worth_checking": bool(row["label"]),
            }
            for row in srsly.read_json(folder / f"{part}.json")
        ]

    train, dev = hold_out(read("train"), 0.1, lambda record: record["claim"])
    return {"train": train, "dev": dev, "test": read("test")}


def _revision(row: Record, case: list[Record]) -> Record:
    label = meaning_of(row["label"])
    record = from_snippets(
        row["case_id"], row["claim"], [(row["page"], row["evidence"], label)]
    )
    # The words in doubt are those that a claim which this revision supports does not have.
    wrong = next(
        (
            changed_spans(row["claim"], other["claim"])
            for other in case
            if other["evidence"] == row["evidence"] and meaning_of(other["label"]) == SUPPORTED
        ),
        [],
    )
    is_small = 0 < sum(span["end"] - span["start"] for span in wrong) <= _MAX_CHANGED_CHARS
    return {**record, "gold_questioned": wrong if is_small else None, "group": row["page"]}
