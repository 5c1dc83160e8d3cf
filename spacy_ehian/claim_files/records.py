"""What every format is read into, before its columns have a meaning."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pyarrow import Schema
    from spacy.tokens import Doc


class Record(NamedTuple):
    """A line, a row or a Doc, as it was given."""

    fields: dict[str, Any]
    place: str
    error: str | None = None
    doc: Doc | None = None


@dataclass(frozen=True)
class Source:
    """An opened file or data set.

    records: Starts from the first record each time that it is called.
    """

    records: Callable[[], Iterator[Record]]
    header: Mapping[str, str] | None = None
    """A spreadsheet's columns: each one's key, and its heading, which may repeat."""
    delimiter: str = ","
    schema: Schema | None = None
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By column, what a data set's numbers stand for."""
    fingerprint: str | None = None
    """Changes with the content of a source that is not one file."""

    @property
    def column_names(self) -> list[str] | None:
        """The keys that every record has, or None if each record has its own."""
        if self.header:
            return list(self.header)
        return list(self.schema.names) if self.schema else None


@dataclass(frozen=True)
class ReadOptions:
    columns: tuple[tuple[str, str], ...] = ()
    """Roles, each with the column that has it, or "" for none."""
    encoding: str = "utf-8"
    page_encoding: str = "utf-8"
    format: str | None = None
    split: str | None = None
    """A data set's split, or a workbook's sheet."""
    subset: str | None = None
    files: str | None = None
    """The folder that the `file` column's paths start from."""
    each_row: bool = False
    needs_articles: bool = True
