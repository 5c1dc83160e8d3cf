"""Write a claim file again, with its results, in the format that a name asks for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from ..claim_files import workbooks
from ..claim_files.csv_files import write_csv
from ..claim_files.json_files import write_lines, write_list
from ..claim_files.reading import ClaimFile
from ..report.summaries import TABLE_COLUMNS, table_cells
from ..schema.rows import RESULT_KEYS, Row, add_results, renamed

Result = Mapping[str, Any]
"""The three results and an `error`; and `articles`, if any were not in the claim file."""


@dataclass(frozen=True)
class Annotated:
    claims: ClaimFile
    result: Callable[[int], Result]
    """By the claim's number."""
    labels: Sequence[str]
    credibility: Mapping[str, float]
    language: str = "en"

    def by_claim(self) -> Iterator[tuple[Row, Result]]:
        rows = self.claims.rows(with_gold=False, with_pages=False)
        return ((row, self.result(number)) for number, row in enumerate(rows))

    def by_record(self) -> Iterator[tuple[dict[str, Any], Result]]:
        records = self.claims.numbered_records()
        return ((record.fields, self.result(number)) for number, record in records)

    def keys(self) -> list[str]:
        if (source := self.claims.source).header or source.schema:
            return list(source.header or source.schema.names)  # type: ignore[union-attr]
        return list(dict.fromkeys(key for own in source.records() for key in own.fields))


def as_line(row: Row, result: Result) -> dict[str, Any]:
    """Each line holds the articles that its offsets point into."""
    added = {"other_rows": row.other_rows} if row.other_rows else {}
    if "articles" in result or not (result["error"] or row.has_own_articles):
        added["articles"] = result.get("articles", row.articles)
    line = add_results(row.fields, {**added, **{key: result[key] for key in RESULT_KEYS}})
    return {key: own for key, own in line.items() if key != "error" or own}


def find_writer(path: Path) -> Callable[[Annotated, IO[bytes]], None]:
    if (suffix := path.suffix.lower()) not in _WRITERS and not path.is_char_device():
        raise ValueError(
            f"The output {path} names no format that can be written. End it in one of "
            f"{', '.join(filter(None, _WRITERS))}."
        )
    return _WRITERS.get(suffix, _write_lines)


def check_fits(claims: ClaimFile, path: Path) -> None:
    """Excel would cut what is too long for it, and say nothing."""
    if path.suffix.lower() != ".xlsx":
        return
    for number, record in enumerate(claims.source.records(), 1):
        cells = map(workbooks.as_stored, record.fields.values())
        longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
        if longest > workbooks.MAX_CELL_CHARS or number > workbooks.MAX_ROWS:
            raise ValueError(
                f"{record.place} does not fit in Excel, which holds {workbooks.MAX_ROWS:,} "
                f"rows, with {workbooks.MAX_CELL_CHARS:,} characters in a cell. Write .csv, "
                ".jsonl or .html instead."
            )


def _write_lines(job: Annotated, file: IO[bytes]) -> None:
    write_lines((as_line(*pair) for pair in job.by_claim()), file)


def _write_list(job: Annotated, file: IO[bytes]) -> None:
    write_list((as_line(*pair) for pair in job.by_claim()), file)


def _table(job: Annotated) -> Iterator[list[Any]]:
    keys, header = job.keys(), job.claims.source.header or {}
    moved = renamed(keys, TABLE_COLUMNS)
    yield [*(moved.get(key, header.get(key, key)) for key in keys), *TABLE_COLUMNS]
    for fields, result in job.by_record():
        yield [*map(fields.get, keys), *table_cells(result).values()]


def _write_csv(job: Annotated, file: IO[bytes]) -> None:
    is_european = job.claims.source.delimiter == ";"
    write_csv(_table(job), file, ";" if is_european else ",")


def _write_parquet(job: Annotated, file: IO[bytes]) -> None:
    from ..claim_files.columnar import infer_types, result_schema, write_parquet

    given, added = job.claims.source.schema, result_schema(job.labels)
    if given is None:
        types = infer_types(record.fields for record in job.claims.source.records())
    else:
        types = dict(zip(given.names, given.types, strict=True))
    moved = renamed(types, RESULT_KEYS)
    rows = (
        {
            **{moved.get(key, key): own for key, own in fields.items()},
            **{key: result[key] for key in RESULT_KEYS},
        }
        for fields, result in job.by_record()
    )
    write_parquet(rows, add_results(types, {own.name: own.type for own in added}), file)


def _write_docs(job: Annotated, file: IO[bytes]) -> None:
    import spacy

    from ..claim_files.docs import ERROR_KEY, stored_doc, write_docs
    from ..schema.extensions import OUTPUTS, set_value

    nlp = spacy.blank(job.language)

    def docs() -> Iterator[Any]:
        for row, result in job.by_claim():
            doc = stored_doc(nlp, replace(row, articles=result.get("articles", row.articles)))
            for name in ("articles", *OUTPUTS):
                if name in result:
                    set_value(name, doc, result[name])
            doc.user_data.pop(ERROR_KEY, None)
            if result["error"]:
                doc.user_data[ERROR_KEY] = result["error"]
            yield doc

    write_docs(docs(), file)


def _write_page(job: Annotated, file: IO[bytes]) -> None:
    from ..report.page import make_page

    claims = (
        {"id": row.id, "claim": row.claim, "articles": row.articles, **row.info, **result}
        for row, result in job.by_claim()
    )
    file.write(make_page(claims, job.credibility).encode(errors="replace"))


_WRITERS: dict[str, Callable[[Annotated, IO[bytes]], None]] = {
    **dict.fromkeys(("", ".jsonl", ".ndjson"), _write_lines),
    ".json": _write_list,
    ".csv": _write_csv,
    ".tsv": lambda job, file: write_csv(_table(job), file, "\t"),
    ".xlsx": lambda job, file: workbooks.write_workbook(_table(job), file),
    ".parquet": _write_parquet,
    ".spacy": _write_docs,
    **dict.fromkeys((".html", ".htm"), _write_page),
}
