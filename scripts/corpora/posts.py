"""Posts and news items with their replies, which dEFEND was made for."""

from pathlib import Path

import srsly

from spacy_ehian.schema.claims import MAX_ARTICLES, claim_key

from .popat import N_FOLDS
from .records import DEV_SHARE, Parts, Record, hold_out, load_table, split

_TEST_SHARE = 0.25


def rumoureval_folds(folder: Path) -> list[Parts]:
    """Give folds that test each event only once, since its threads resemble each other."""
    from sklearn.model_selection import GroupKFold

    records = [
        {
            "id": row["id"],
            "claim": row["text"],
            "articles": [{"text": r["text"], "stance": r["stance"]} for r in row["replies"]],
            "label": row["label"],
            "event": row["event"] or "unnamed",
        }
        for part in ("train", "dev", "test")
        for row in srsly.read_jsonl(folder / f"{part}.jsonl")
    ]
    folds = []
    for rest, test in GroupKFold(N_FOLDS).split(records, groups=[r["event"] for r in records]):
        train, dev = hold_out([records[i] for i in rest], DEV_SHARE, _text)
        folds.append({"train": train, "dev": dev, "test": [records[i] for i in test]})
    return folds


def defend_parts(content: Path, comments: Path) -> Parts:
    """Read the files of dEFEND's authors, in which the label 1 means fake."""
    replies: dict[str, list[str]] = {}
    for row in _read_tsv(comments, "id", "comment"):
        replies.setdefault(row["id"], []).extend(filter(str.strip, row["comment"].split("::")))
    if n_cut := sum(len(texts) > MAX_ARTICLES for texts in replies.values()):
        print(f"{n_cut} items have over {MAX_ARTICLES:,} comments, and keep only the first.")
    records = []
    for row in _read_tsv(content, "id", "label", "content"):
        if (label := {"0": "true", "1": "false"}.get(row["label"].strip())) is None:
            raise ValueError(
                f"{content} gives {row['id']} the label {row['label']!r}, not 0 or 1."
            )
        articles = replies.get(row["id"], [])[:MAX_ARTICLES]
        records.append(
            {"id": row["id"], "claim": row["content"], "articles": articles, "label": label}
        )
    if not any(record["articles"] for record in records):
        raise ValueError(f"No id in {comments} is that of an item in {content}.")
    return split(records, _TEST_SHARE, _text)


def _read_tsv(path: Path, *columns: str) -> list[Record]:
    rows = load_table(
        "csv", path, sep="\t", keep_default_na=False, converters=dict.fromkeys(columns, str)
    )
    if not set(columns) <= rows[0].keys():
        raise ValueError(f"{path} has the columns {list(rows[0])}. It needs {list(columns)}.")
    return rows


def _text(record: Record) -> str:
    return claim_key(record["claim"])
