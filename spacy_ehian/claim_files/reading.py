"""The one reader of claim files, for every command."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ..schema.rows import Row
from .assembly import Assembler
from .attachments import LeaveOut
from .cells import is_empty
from .columns import Columns
from .grouping import Grouping, gather, group_rows
from .opening import STDIN, copy_stream, dataset_name, open_file
from .records import ReadOptions, Record


class ClaimFile:
    """A file of claims, in any format.

    given: A path, "-" for standard input, or a data set's folder or name.
    """

    def __init__(self, given: str | Path, options: ReadOptions | None = None) -> None:
        given, options = str(given), options or ReadOptions()
        self.name = "standard input" if given == STDIN else given
        self.options, self.path = options, Path(given)
        folder = self.path.parent if self.path.is_file() else Path()
        if dataset := dataset_name(given):
            from .columnar import open_dataset

            self.source = open_dataset(dataset, options)
            folder = self.path if self.path.is_dir() else folder
        else:
            if given != STDIN and not self.path.exists():
                raise ValueError(f"The claim file {given} does not exist.")
            if given == STDIN or not self.path.is_file():
                self._scratch = TemporaryDirectory()
                self.path = Path(self._scratch.name, "claims")
                copy_stream(given, self.path)
            self.source = open_file(self.path, self.name, options)
        self.assembler = Assembler(
            options,
            Path(options.files or folder),
            self.source.header is not None,
            self.source.class_names,
            self.path if self.path.is_file() else None,
        )
        # If all rows share their columns, a fault in those is one error for the whole file.
        if names := self.source.column_names:
            try:
                self.assembler.columns(dict.fromkeys(names))
            except ValueError as error:
                raise ValueError(f"{self.name}: {error}") from None

    def rows(
        self,
        *,
        with_gold: bool,
        with_pages: bool = True,
        start: int = 0,
        leave_out: LeaveOut | None = None,
    ) -> Iterator[Row]:
        """Stream the claims. A bad one comes in its place, with an `error`.

        leave_out: Takes the message for each file of an attached folder that cannot be read.
            Without it, such a file is an error of its claim.
        """
        records, grouping = self.source.records, self._grouping
        groups = (
            gather(records, grouping.numbers)
            if grouping
            else ([record] for record in records())
        )
        for group in islice(groups, start, None):
            yield self.assembler.row(
                group, with_gold=with_gold, with_pages=with_pages, leave_out=leave_out
            )

    def good_rows(self, *, with_gold: bool) -> Iterator[Row]:
        """Stream the claims, and stop with an error at a bad one."""
        for row in self.rows(with_gold=with_gold):
            if row.error and not (with_gold and self._is_uncorrected(row)):
                raise ValueError(row.error)
            if not row.error:
                yield row

    def numbered_records(self) -> Iterator[tuple[int, Record]]:
        """Yield the rows as they were given, each with the number of its claim."""
        numbers = self._grouping.numbers if self._grouping else count()
        return zip(numbers, self.source.records(), strict=False)

    @property
    def maps_columns(self) -> bool:
        """Whether its columns were matched to roles, as they are in all but native records."""
        return self._columns is not None and not self._columns.is_native

    def describe_columns(self) -> str | None:
        """Say how the columns are read and the rows gathered, with no full stop at the end."""
        if not (self._columns and self.maps_columns):
            return None
        remark = self._grouping and self._grouping.remark
        return self._columns.describe() + (f". {remark}" if remark else "")

    def digest(self) -> str:
        if self.source.fingerprint:
            return self.source.fingerprint
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @cached_property
    def _columns(self) -> Columns | None:
        """The columns of the first record that has a claim."""
        candidates = map(self._columns_of, islice(self.source.records(), 100))
        return next(filter(None, candidates), None)

    @cached_property
    def _grouping(self) -> Grouping | None:
        if self.options.each_row or not self.maps_columns:
            return None
        rows = ((record, self._columns_of(record)) for record in self.source.records())
        is_settled = any(role in ("id", "question") for role, _ in self.options.columns)
        return group_rows(rows, separate_bare_answers=not is_settled)

    def _columns_of(self, record: Record) -> Columns | None:
        try:
            return self.assembler.columns(record.fields)
        except ValueError:
            return None

    def _is_uncorrected(self, row: Row) -> bool:
        """Say whether this is a table of corrections, and the row has none."""
        if not (self._columns and self._columns.has_corrections):
            return False
        name = self._columns.of_claim["label"]
        return all(is_empty(fields.get(name)) for fields in (row.fields, *row.other_rows))


def read_rows(path: str | Path, *, with_gold: bool) -> Iterator[Row]:
    """Stream a claim file. An error names the line."""
    return ClaimFile(path).good_rows(with_gold=with_gold)
