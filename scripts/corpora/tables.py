"""InfoTabS's claims about infoboxes, TabFact's tables, and ways to write a table."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import srsly
import yaml

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from .records import Parts, detokenize

_FILES = {"train": "train", "dev": "dev", "test": "test_alpha1"}
_LABELS = {"E": SUPPORTED, "C": REFUTED, "N": UNVERIFIED}


class Table(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]


def infotabs(folder: Path) -> Parts:
    """Convert InfoTabS. Tables become Markdown, and training records also get `fields`."""
    parts: Parts = {"train": [], "dev": [], "test": []}
    for part, name in _FILES.items():
        for row in _claims(folder, name):
            given = srsly.read_json(folder / "tables" / f"{row['table_id']}.json")
            fields = {_tidy(k): ", ".join(map(_tidy, values)) for k, values in given.items()}
            title = fields.pop("title")
            table = as_markdown(["Property", "Value"], list(fields.items()))
            parts[part].append(
                {
                    "claim": row["hypothesis"].strip(),
                    "articles": [{"text": f"# {title}\n\n{table}"}],
                    "label": _LABELS[row["label"]],
                    "group": row["table_id"],
                    **({"fields": {"name": title, **fields}} if part == "train" else {}),
                }
            )
    return parts


def tabfact_tables(folder: Path) -> Iterator[Table]:
    for name, (*_, caption) in srsly.read_json(folder / "val_examples.json").items():
        lines = (folder / "tables" / name).read_text("utf8").splitlines()
        header, *rows = ([detokenize(cell) for cell in line.split("#")] for line in lines)
        yield Table(caption, header, rows)


def table_names(folder: Path) -> list[str]:
    """Give the files of the tables that the claims of InfoTabS or TabFact name."""
    if folder.name == "tabfact":
        return sorted(srsly.read_json(folder / "val_examples.json"))
    return sorted(
        {f"{row['table_id']}.json" for name in _FILES.values() for row in _claims(folder, name)}
    )


def _claims(folder: Path, name: str) -> Iterator[dict[str, str]]:
    with (folder / f"infotabs_{name}.tsv").open(encoding="utf8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def as_markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '/') for c in line)} |" for line in lines)


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def as_yaml(value: Mapping[str, object]) -> str:
    return yaml.safe_dump(dict(value), allow_unicode=True, sort_keys=False, width=10_000)


def _tidy(text: str) -> str:
    return detokenize(re.sub(r"\s+", " ", text)).strip(" ,")
