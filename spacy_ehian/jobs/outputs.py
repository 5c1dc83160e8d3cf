"""Write a claim file again, with its results, in the format that a name asks for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from ..claim_files import workbooks
from ..claim_files.csv_files import write_csv
from ..claim_files.json_files import write_lines, write_list
from ..claim_files.reading import ClaimFile
from ..files import replacing
from ..report.summaries import TABLE_COLUMNS, table_cells
from ..schema.rows import RESULT_KEYS, Row, add_results, renamed
from ..schema.sources import rating_of
from .loading import blank_pipeline

if TYPE_CHECKING:
    from spacy.language import Language

Result = Mapping[str, Any]
"""The three results, an `error`, and the indexes of the articles that are `unrated`.

It has `articles` too, if any were not in the claim file.
"""
Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Annotated:
    """Claims with their results, which a writer may go through more than once."""

    name: str
    by_claim: Callable[[], Iterable[tuple[Row, Result]]]
    by_record: Callable[[], Iterable[tuple[Fields, Result]]]
    """The rows as they were given, of which a claim may have several."""
    header: Mapping[str, Any] = field(default_factory=dict)
    column_names: Sequence[str] | None = None
    schema: Any = None
    delimiter: str | None = None
    by_line: Callable[[], Iterable[Fields]] | None = None
    """What JSON holds, if that is not each claim with its articles."""

    @classmethod
    def of_file(cls, claims: ClaimFile, result: Callable[[int], Result]) -> Annotated:
        """result: Gives a claim's results by its number."""

        def by_claim() -> Iterator[tuple[Row, Result]]:
            rows = claims.rows(with_gold=False, with_pages=False)
            return ((row, result(number)) for number, row in enumerate(rows))

        def by_record() -> Iterator[tuple[Fields, Result]]:
            return ((record.fields, result(n)) for n, record in claims.numbered_records())

        source, name = claims.source, Path(claims.name).name
        return cls(
            name,
            by_claim,
            by_record,
            source.header or {},
            source.column_names,
            source.schema,
            source.delimiter,
        )

    @classmethod
    def of_rows(cls, name: str, verified: Sequence[tuple[Row, Result]]) -> Annotated:
        return cls(name, lambda: verified, lambda: [(row.fields, x) for row, x in verified])

    def lines(self) -> Iterable[Fields]:
        return self.by_line() if self.by_line else starmap(as_line, self.by_claim())

    def keys(self) -> list[str]:
        given = (key for fields, _ in self.by_record() for key in fields)
        return list(self.column_names or dict.fromkeys(given))


class Job(NamedTuple):
    claims: Annotated
    labels: Sequence[str]
    credibility: Mapping[str, float]
    language: str


def write_output(claims: Annotated, nlp: Language, output: Path) -> None:
    from ..pipeline.component import find_verifier

    verifier = find_verifier(nlp)
    with replacing(output) as file:
        find_writer(output)(
            Job(claims, verifier.labels, verifier.credibility, str(nlp.lang)), file
        )
        # A journal may be deleted next, so this must have reached the disk.
        file.flush()
        if not output.exists() or output.is_file():
            os.fsync(file.fileno())


def find_unrated(articles: Sequence[Fields], credibility: Mapping[str, float]) -> list[int]:
    return [n for n, article in enumerate(articles) if rating_of(article, credibility) is None]


def as_line(row: Row, result: Result) -> dict[str, Any]:
    """Each line holds the articles that its offsets point into."""
    added = {"other_rows": row.other_rows} if row.other_rows else {}
    if "articles" in result or not (result["error"] or row.has_own_articles):
        added["articles"] = result.get("articles", row.articles)
    line = add_results(row.fields, {**added, **{key: result[key] for key in RESULT_KEYS}})
    return {key: value for key, value in line.items() if key != "error" or value}


def as_page(
    verified: Iterable[tuple[Row, Result]], credibility: Mapping[str, float], title: str
) -> str:
    from ..report.page import make_page

    claims = (
        {"id": row.id, "claim": row.claim, "articles": row.articles, **row.info, **result}
        for row, result in verified
    )
    return make_page(claims, credibility, title=title)


def find_writer(path: Path) -> Callable[[Job, IO[bytes]], None]:
    if (suffix := path.suffix.lower()) not in _WRITERS and not path.is_char_device():
        raise ValueError(
            f"The output {path} names no format that can be written. End it in one of "
            f"{', '.join(filter(None, _WRITERS))}."
        )
    return _WRITERS.get(suffix, _write_lines)


def check_output(path: Path) -> None:
    if path.is_dir():
        raise ValueError(f"The output {path} is a folder. Name a file.")
    find_writer(path)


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


def _write_lines(job: Job, file: IO[bytes]) -> None:
    write_lines(job.claims.lines(), file)


def _write_list(job: Job, file: IO[bytes]) -> None:
    write_list(job.claims.lines(), file)


def _table(job: Job) -> Iterator[list[Any]]:
    keys, header = job.claims.keys(), job.claims.header
    moved = renamed(keys, TABLE_COLUMNS)
    yield [*(moved.get(key, header.get(key, key)) for key in keys), *TABLE_COLUMNS]
    for fields, result in job.claims.by_record():
        yield [*map(fields.get, keys), *table_cells(result).values()]


def _write_csv(job: Job, file: IO[bytes]) -> None:
    is_european = job.claims.delimiter == ";"
    write_csv(_table(job), file, ";" if is_european else ",")


def _write_parquet(job: Job, file: IO[bytes]) -> None:
    from ..claim_files.columnar import infer_types, result_schema, write_parquet

    given, added = job.claims.schema, result_schema(job.labels)
    if given is None:
        types = infer_types(fields for fields, _ in job.claims.by_record())
    else:
        types = dict(zip(given.names, given.types, strict=True))
    moved = renamed(types, RESULT_KEYS)
    rows = (
        {
            **{moved.get(key, key): value for key, value in fields.items()},
            **{key: result[key] for key in RESULT_KEYS},
        }
        for fields, result in job.claims.by_record()
    )
    write_parquet(
        rows, add_results(types, {column.name: column.type for column in added}), file
    )


def _write_docs(job: Job, file: IO[bytes]) -> None:
    from ..claim_files.docs import ERROR_KEY, stored_doc, write_docs
    from ..schema.extensions import OUTPUTS, set_value

    nlp = blank_pipeline(job.language)

    def docs() -> Iterator[Any]:
        for row, result in job.claims.by_claim():
            doc = stored_doc(nlp, replace(row, articles=result.get("articles", row.articles)))
            for name in ("articles", *OUTPUTS):
                if name in result:
                    set_value(name, doc, result[name])
            doc.user_data.pop(ERROR_KEY, None)
            if result["error"]:
                doc.user_data[ERROR_KEY] = result["error"]
            yield doc

    write_docs(docs(), file)


def _write_page(job: Job, file: IO[bytes]) -> None:
    page = as_page(job.claims.by_claim(), job.credibility, job.claims.name)
    file.write(page.encode(errors="replace"))


_WRITERS: dict[str, Callable[[Job, IO[bytes]], None]] = {
    **dict.fromkeys(("", ".jsonl", ".ndjson"), _write_lines),
    ".json": _write_list,
    ".csv": _write_csv,
    ".tsv": lambda job, file: write_csv(_table(job), file, "\t"),
    ".xlsx": lambda job, file: workbooks.write_workbook(_table(job), file),
    ".parquet": _write_parquet,
    ".spacy": _write_docs,
    **dict.fromkeys((".html", ".htm"), _write_page),
}
