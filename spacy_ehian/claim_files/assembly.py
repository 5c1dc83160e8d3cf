"""Make a checked claim out of its records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..pages.reading import read_page
from ..schema.claims import GOLD_KEYS, MAX_ARTICLES
from ..schema.labels import meaning_of
from ..schema.rows import Row, parse_row
from .attachments import find_attached
from .cells import articles_of, as_text, is_empty, unpack, with_number
from .columns import Columns, find_columns
from .records import ReadOptions, Record

_ADVICE = {
    "url": "If that column is the article's address, give --column source=NAME.",
    "label": "Give each row the claim's label.",
}


@dataclass(frozen=True)
class Assembler:
    options: ReadOptions
    folder: Path
    """Where the paths of attached files start."""
    is_spreadsheet: bool = False
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def columns(self, names: Mapping[str, Any]) -> Columns:
        return find_columns(
            tuple(names),
            self.options.columns,
            is_spreadsheet=self.is_spreadsheet,
            needs_articles=self.options.needs_articles,
        )

    def claim_key(self, record: Record) -> tuple[str, ...] | None:
        """Equal for rows that each give one article of the same claim."""
        try:
            columns = self.columns(record.fields)
        except ValueError:
            return None
        names = [own.get("article") or own["file"] for own in columns.of_articles]
        is_wide = len(names) != len({"file" in own for own in columns.of_articles})
        holds_list = any(isinstance(unpack(record.fields[name]), list) for name in names)
        cells = (
            record.fields.get(columns.of_claim.get(role, ""))
            for role in ("claim", "id", "question", "speaker")
        )
        key = tuple(" ".join(str(as_text(cell) or "").split()) for cell in cells)
        is_alone = columns.is_native or is_wide or holds_list or not names or not key[0]
        return None if is_alone else key

    def row(self, records: Sequence[Record], *, with_gold: bool, with_pages: bool) -> Row:
        """Give a bad claim as a row with an `error`.

        with_pages: Read the attached files. Else they are only looked for.
        """
        first, *others = records
        place, files = first.place, list[Path]()
        try:
            line: dict[str, Any] = {"articles": []}
            for record in records:
                place = record.place
                if record.error:
                    raise ValueError(record.error)
                columns = self.columns(record.fields)
                self._add_claim(line, record.fields, columns, with_gold)
                articles = self._articles(record.fields, columns, files, with_pages)
                line["articles"] += map(with_number, islice(articles, MAX_ARTICLES + 1))
                if others:
                    # Now, so that an error names the row that has the bad article.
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
        """As much of a bad row's claim as can be shown."""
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
            if role == "claim" and value is None and not columns.is_native:
                raise ValueError(
                    f"The claim is missing: {name!r} is empty. Give it on each of its rows."
                )
            if line.get(role) is None:
                line[role] = value
            elif value is not None and (role == "url" or (role == "label" and with_gold)):
                _check_alike(role, line[role], value)
        for key in (f"gold_{key}" for key in GOLD_KEYS):
            if with_gold and key not in line and not is_empty(fields.get(key)):
                line[key] = unpack(fields[key])

    def _articles(
        self, fields: Mapping[str, Any], columns: Columns, files: list[Path], with_pages: bool
    ) -> Iterator[Any]:
        if columns.is_native:
            given = unpack(fields["articles"])
            yield from given if isinstance(given, list) else [given] * (given is not None)
            columns = replace(columns, of_articles=columns.of_articles[1:])
        for article in articles_of(fields, columns):
            if "text" in article or "file" not in article:
                yield article
                continue
            for path, name in find_attached(article.pop("file"), self.folder):
                files.append(path)
                if len(files) > MAX_ARTICLES:
                    raise ValueError(
                        f"These files are past the limit of {MAX_ARTICLES:,} articles a "
                        "claim. Search them with --collection."
                    )
                if with_pages:
                    page = read_page(path, name, self.options.page_encoding)
                    # Its own address still tells whether it is the page that made the claim.
                    has_both = "source" in page and "source" in article
                    yield {**page, **article, **({"url": page["source"]} if has_both else {})}


def _check_alike(role: str, earlier: object, value: object) -> None:
    same = meaning_of if role == "label" else str.strip
    if same(str(earlier)) != same(str(value)):
        raise ValueError(
            f"The claim's {role} is {value!r:.100} here and {earlier!r:.100} on an earlier "
            f"row. {_ADVICE[role]} If each row is a claim of its own, give --each-row."
        )
