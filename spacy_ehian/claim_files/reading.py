"""The one reader of claim files, for every command."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ..schema.rows import Row
from .assembly import Assembler
from .grouping import Numbers, gather, number_claims
from .opening import STDIN, copy_stream, dataset_name, open_file
from .records import ReadOptions, Record


class ClaimFile:
    """given: A path, "-" for standard input, or a data set's folder or name."""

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
        )
        # Where every row has the same columns, a fault in them is the file's.
        schema = self.source.schema
        if names := self.source.header or (schema and dict.fromkeys(schema.names)):
            try:
                self.assembler.columns(names)
            except ValueError as error:
                raise ValueError(f"{self.name}: {error}") from None

    def rows(
        self, *, with_gold: bool, with_pages: bool = True, start: int = 0
    ) -> Iterator[Row]:
        """Stream the claims. A bad one comes in its place, with an `error`."""
        records, numbers = self.source.records, self._claim_numbers
        groups = ([own] for own in records()) if numbers is None else gather(records, numbers)
        for group in islice(groups, start, None):
            yield self.assembler.row(group, with_gold=with_gold, with_pages=with_pages)

    def good_rows(self, *, with_gold: bool) -> Iterator[Row]:
        """Stream the claims, and stop with an error at a bad one."""
        for row in self.rows(with_gold=with_gold):
            if row.error:
                raise ValueError(row.error)
            yield row

    def numbered_records(self) -> Iterator[tuple[int, Record]]:
        """Yield the rows as they were given, each with the number of its claim."""
        numbers = count() if self._claim_numbers is None else self._claim_numbers
        return zip(numbers, self.source.records(), strict=False)

    def describe_columns(self) -> str | None:
        """Say how the columns are read, unless they are a claim file's own."""
        for record in islice(self.source.records(), 100):
            try:
                columns = self.assembler.columns(record.fields)
            except ValueError:
                continue
            return None if columns.is_native else columns.describe()
        return None

    def digest(self) -> str:
        if self.source.fingerprint:
            return self.source.fingerprint
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @cached_property
    def _claim_numbers(self) -> Numbers | None:
        if self.options.each_row or self.describe_columns() is None:
            return None
        return number_claims(map(self.assembler.claim_key, self.source.records()))


def read_rows(path: str | Path, *, with_gold: bool) -> Iterator[Row]:
    """Stream a claim file. An error names the line."""
    return ClaimFile(path).good_rows(with_gold=with_gold)
