"""Make a checked claim out of its records."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..schema.claims import MAX_ARTICLES
from ..schema.gold import GOLD_KEYS
from ..schema.labels import meaning_of
from ..schema.rows import Row, parse_row
from .attachments import LeaveOut, attached_pages
from .cells import articles_of, as_text, is_empty, unpack, with_number
from .columns import Columns, find_columns
from .records import ReadOptions, Record

_ADVICE = {
    "url": "If that column is the article's address, give --column source=NAME.",
    "label": "Give each row the claim's label.",
}


@dataclass(frozen=True)
class Assembler:
    """Turns the records of one claim into a `Row`, reading any files that they attach."""

    options: ReadOptions
    folder: Path
    """Where the paths of attached files start."""
    is_spreadsheet: bool = False
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    claim_file: Path | None = None

    def columns(self, names: Mapping[str, Any]) -> Columns:
        return find_columns(
            tuple(names),
            self.options.columns,
            is_spreadsheet=self.is_spreadsheet,
            needs_articles=self.options.needs_articles,
        )

    def row(
        self,
        records: Sequence[Record],
        *,
        with_gold: bool,
        with_pages: bool,
        leave_out: LeaveOut | None = None,
    ) -> Row:
        """Make one claim of its records. A bad claim becomes a row with an `error`.

        with_pages: Whether to read the attached files, or only to check that they exist.
        leave_out: Takes the message for each file of an attached folder that cannot be read.
            Without it, such a file is an error of the claim.
        """
        first, *others = records
        place, files = first.place, list[Path]()
        attach = partial(self._attach, files, with_pages, leave_out)
        try:
            line: dict[str, Any] = {"articles": []}
            for record in records:
                place = record.place
                if record.error:
                    raise ValueError(record.error)
                columns = self.columns(record.fields)
                self._add_claim(line, record.fields, columns, with_gold)
                articles = self._articles(record.fields, columns, attach)
                line["articles"] += map(with_number, islice(articles, MAX_ARTICLES + 1))
                if others:
                    # Each row is checked at once, so that an error names the right row.
                    parse_row({**line, "articles": line["articles"][-1:]}, with_gold=False)
            place = first.place
            row = parse_row(line, with_gold=with_gold, place=place)
        except (ValueError, OSError) as error:
            row = Row({}, "", [], {}, None, first.place, error=f"{place}: {error}")
            row = replace(row, claim=self._claim_of(first))
        return replace(
            row,
            fields=first.fields,
            other_rows=[record.fields for record in others],
            files=files,
            doc=first.doc,
            id=line.get("id"),
        )

    def _claim_of(self, record: Record) -> str:
        """Give as much of a bad row's claim as can be shown."""
        try:
            claim = record.fields[self.columns(record.fields).of_claim["claim"]]
        except ValueError:
            return ""
        return claim[:1000].encode(errors="replace").decode() if isinstance(claim, str) else ""

    def _add_claim(
        self, line: dict[str, Any], fields: Mapping[str, Any], columns: Columns, with_gold: bool
    ) -> None:
        for role, name in columns.of_claim.items():
            value = fields[name]
            if role == "label" and (classes := self.class_names.get(name)):
                value = classes[value] if value in range(len(classes)) else None
            if not columns.is_native:
                value = as_text(value)
            if role == "claim" and not columns.is_native and not (value or line.get(role)):
                raise ValueError(
                    f"The claim is missing: {name!r} is empty. Give it on its first row."
                )
            if line.get(role) is None:
                line[role] = value
            elif value is not None and (role == "url" or (role == "label" and with_gold)):
                _check_alike(role, line[role], value)
        # A corrected table's gold spans are ignored, since they belong to the old label.
        for key in () if columns.has_corrections else (f"gold_{key}" for key in GOLD_KEYS):
            if with_gold and key not in line and not is_empty(fields.get(key)):
                line[key] = unpack(fields[key])

    def _articles(
        self,
        fields: Mapping[str, Any],
        columns: Columns,
        attach: Callable[[dict[str, Any]], Iterator[Any]],
    ) -> Iterator[Any]:
        if columns.is_native:
            given = unpack(fields["articles"])
            yield from given if isinstance(given, list) else [given] * (given is not None)
            columns = replace(columns, of_articles=columns.of_articles[1:])
        for article in articles_of(fields, columns):
            yield from (
                [article] if "text" in article or "file" not in article else attach(article)
            )

    def _attach(
        self,
        files: list[Path],
        with_pages: bool,
        leave_out: LeaveOut | None,
        given: dict[str, Any],
    ) -> Iterator[Any]:
        """Yield the articles of a `file` cell, and add their paths to `files`."""
        encoding = self.options.page_encoding if with_pages else None
        cell = given.pop("file")
        for path, page in attached_pages(
            cell, self.folder, self.claim_file, encoding, leave_out
        ):
            files.append(path)
            if len(files) > MAX_ARTICLES:
                raise ValueError(
                    f"These files are past the limit of {MAX_ARTICLES:,} articles a claim. "
                    "Search them with --collection."
                )
            if page is not None:
                yield {**page, **given, **(_as_url(page) if "source" in given else {})}


def _as_url(page: Mapping[str, Any]) -> dict[str, Any]:
    """Keep a page's stated address as its `url`, when the user has given another source.

    The address no longer rates the page, but still shows whether the claim appeared there.
    """
    return {"url": page["source"]} if "source" in page else {}


def _check_alike(role: str, earlier: object, value: object) -> None:
    same = meaning_of if role == "label" else str.strip
    if same(str(earlier)) != same(str(value)):
        raise ValueError(
            f"The claim's {role} is {value!r:.100} here and {earlier!r:.100} on an earlier "
            f"row. {_ADVICE[role]} If each row is a claim of its own, give --each-row."
        )
