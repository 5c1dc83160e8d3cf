"""The `Annotator`, which verifies batches of columns for `datasets.map` and Ray's workers."""

# `inspect.signature` would fail on a name that is imported only for type checking.
from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import torch
from spacy.language import Language

from ..claim_files.assembly import Assembler
from ..claim_files.columnar import result_schema
from ..claim_files.columns import check_chosen
from ..claim_files.records import ReadOptions, Record
from ..pipeline.component import find_verifier
from ..schema.rows import Row, add_results
from ..search.collection import list_files
from ..training.configs import DEFAULT
from .loading import PipelineSpec
from .outputs import Result
from .verifying import verify_rows

if TYPE_CHECKING:
    from datasets import Features

_IMPORTED_IN = os.getpid()


class Annotator:
    """Verify a batch of rows, each a claim. It is light to pickle, and loads on first use.

    model: A saved pipeline, an installed one, or "default".
    columns: The column or columns for each role, where their names do not show it.
    sources, collection, lang: These mean the same as the options with those names.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        sources: Mapping[str, float] | str | Path | None = None,
        collection: str | Path | None = None,
        lang: str = "en",
    ) -> None:
        self._spec = PipelineSpec(
            str(model), sources=sources, collection=collection, language=lang
        )
        chosen = check_chosen(
            (role, name)
            for role, names in (columns or {}).items()
            for name in ([names] if isinstance(names, str) else names)
        )
        options = ReadOptions(chosen, needs_articles=not self._spec.searches)
        self._assembler = Assembler(options, Path())

    @classmethod
    def of(cls, spec: PipelineSpec) -> Annotator:
        """Make an annotator for a pipeline that is already described."""
        annotator = cls(collection=spec.collection)
        annotator._spec = spec
        return annotator

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
        columns = dict(batch)
        if any(isinstance(values, str) for values in columns.values()):
            raise ValueError("An Annotator takes a batch of rows. Give batched=True to map.")
        # This raises an error if the columns hold no claim or no articles.
        self._assembler.columns(columns)
        records = (
            Record(dict(zip(columns, map(_plain, cells), strict=True)), "This row")
            for cells in zip(*columns.values(), strict=True)
        )
        rows = [
            self._assembler.row([record], with_gold=False, with_pages=True)
            for record in records
        ]
        added = pa.Table.from_pylist(self.verify(rows), self._schema).to_pydict()
        return add_results(columns, added)

    def verify(self, rows: Sequence[Row]) -> list[Result]:
        return verify_rows(self._nlp, rows)

    def features(self, given: Features) -> Features:
        """Give the features of the output, from those of the input."""
        from datasets import Features

        self._assembler.columns(given)
        return Features(add_results(given, Features.from_arrow_schema(self._schema)))

    def __getstate__(self) -> dict[str, Any]:
        # `datasets` reuses earlier results for as long as this state is the same.
        collection = self._spec.collection
        return {
            "_spec": self._spec,
            "_assembler": self._assembler,
            "_inputs": (self._spec.digest(), collection and list_files(Path(collection))),
        }

    @cached_property
    def _nlp(self) -> Language:
        if os.getpid() != _IMPORTED_IN:
            # torch's threads do not survive a fork, and would hang this worker.
            torch.set_num_threads(1)
        return self._spec.load()

    @cached_property
    def _schema(self) -> pa.Schema:
        return result_schema(find_verifier(self._nlp).labels)


def _plain(cell: Any) -> Any:
    """Turn a NumPy value, which a batch may hold, into a plain Python one."""
    return cell.tolist() if hasattr(cell, "tolist") else cell
