"""Parquet files and Hugging Face data sets, which both are Arrow tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from pyarrow import parquet

from ..batches import batched
from ..pages.json_files import parse_json
from ..schema.labels import UNVERIFIED
from .columns import listing
from .json_files import encode_json, to_json
from .records import ReadOptions, Record, Source

_BATCH_ROWS = 64
MAX_ROW_GROUP_BYTES = 2_000_000_000
_UNFIT = (pa.ArrowException, ValueError, TypeError, OverflowError)


def open_parquet(path: Path, name: str, options: ReadOptions) -> Source:
    def batches() -> Iterator[Any]:
        try:
            with parquet.ParquetFile(path) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                if any(group.total_byte_size > MAX_ROW_GROUP_BYTES for group in groups):
                    raise ValueError(f"A row group is past {MAX_ROW_GROUP_BYTES:,} bytes.")
                yield pa.Table.from_batches([], file.schema_arrow)
                yield from file.iter_batches(_BATCH_ROWS, use_threads=False)
        except (*_UNFIT, OSError) as error:
            raise ValueError(f"{name} cannot be read as Parquet. {error}") from error

    schema = next(batches()).schema
    return Source(
        lambda: _records(batches(), name), schema=schema, class_names=_classes(schema)
    )


def open_dataset(name: str, options: ReadOptions) -> Source:
    """Open one split of a Hugging Face data set.

    name: A folder, or a data set on the hub.
    """
    import datasets

    # Otherwise `datasets` reports each load to the hub's counter, even for local files.
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        if any(Path(name, file).exists() for file in ("state.json", "dataset_dict.json")):
            dataset = datasets.load_from_disk(name)
        else:
            dataset = datasets.load_dataset(name, options.subset)
    # Its errors have no common class.
    except Exception as error:
        what = "a folder that holds" if Path(name).is_dir() else "a file, and not"
        raise ValueError(
            f"{name} is not {what} a data set that can be loaded"
            f"{f' as the subset {options.subset!r}' if options.subset else ''}. "
            f"{error}{' Choose with --subset.' * ('Config name' in str(error))}"
        ) from error
    if isinstance(dataset, Mapping):
        split = options.split or (next(iter(dataset)) if len(dataset) == 1 else None)
        if split not in dataset:
            raise ValueError(
                f"{name} has the splits {listing([*dataset])}. Choose with --split."
            )
        dataset = dataset[split]
    # The rows are read as Arrow, so that images and sound are carried along undecoded.
    table, schema = dataset.with_format("arrow"), dataset.features.arrow_schema
    stamps = [Path(file["filename"]).stat().st_mtime_ns for file in dataset.cache_files]
    return Source(
        lambda: _records(table.iter(_BATCH_ROWS), name),
        schema=schema,
        class_names=_classes(schema),
        fingerprint=f"{dataset._fingerprint} {stamps}",
    )


def result_schema(labels: Sequence[str]) -> pa.Schema:
    text, number, whole = pa.string(), pa.float64(), pa.int64()
    span = {"start": whole, "end": whole, "score": number}
    place = dict.fromkeys(("article", "start", "end"), whole)
    part = {
        **span,
        "label": text,
        "closest": pa.struct({**place, "text": text}),
        "citations": pa.list_(pa.struct({**place, "stance": text})),
    }
    veracity = {
        "label": text,
        "score": number,
        "probs": pa.struct(dict.fromkeys([*labels, UNVERIFIED], number)),
        "reason": text,
        "parts": pa.list_(pa.struct(part)),
    }
    evidence = {
        **span,
        **dict.fromkeys(("article", "part", "page", "row"), whole),
        **dict.fromkeys(("text", "source", "stance", "file", "sheet"), text),
        "credibility": number,
        "words": pa.list_(pa.struct(span)),
    }
    return pa.schema(
        {
            "veracity": pa.struct(veracity),
            "evidence": pa.list_(pa.struct(evidence)),
            "questioned": pa.list_(
                pa.struct({**span, "text": text, "kind": text, "part": whole})
            ),
            "error": text,
        }
    )


def infer_types(rows: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Give each column's type, or None where no one type holds all its values."""
    types: dict[str, Any] = {}
    for batch in batched(rows, _BATCH_ROWS):
        for name in dict.fromkeys(name for row in batch for name in row):
            if (known := types.get(name, pa.null())) is not None:
                types[name] = _widen(known, [row.get(name) for row in batch])
    return {name: kind if _can_store(kind) else None for name, kind in types.items()}


def write_parquet(
    rows: Iterable[Mapping[str, Any]], types: Mapping[str, Any], file: IO[bytes]
) -> None:
    """Write rows as a Parquet file.

    types: As `infer_types` gives them. A column with none is written as text.
    """
    schema = pa.schema(
        {name: pa.string() if kind is None else kind for name, kind in types.items()}
    )
    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batched(rows, 16 * _BATCH_ROWS):
            columns = {
                name: _as_array([row.get(name) for row in batch], kind)
                for name, kind in types.items()
            }
            writer.write_table(pa.table(columns, schema))


def _as_array(values: list[Any], kind: Any) -> Any:
    if kind is None:
        return pa.array(map(_as_text, values), pa.string())
    if not _holds_json(kind):
        return pa.array(values, kind)
    texts = [_convert_json(value, kind, _as_json) for value in values]
    # Arrow builds no array of this type within a list or a struct, but casts to one.
    return pa.array(texts, _as_stored(kind)).cast(kind)


def _records(batches: Iterable[Any], name: str) -> Iterator[Record]:
    number = 0
    for batch in batches:
        encoded = {field.name: field.type for field in batch.schema if _holds_json(field.type)}
        for row in batch.to_pylist():
            number += 1
            try:
                decoded = {k: _convert_json(row[k], t, parse_json) for k, t in encoded.items()}
            except ValueError as error:
                yield Record(row, f"{name}, row {number}", f"A JSON value is damaged: {error}")
            else:
                yield Record(row | decoded, f"{name}, row {number}")


def _holds_json(kind: Any) -> bool:
    """Say whether a type is Arrow's JSON type, or contains it.

    `datasets` gives Arrow's JSON type to values that differ in their keys or types.
    """
    inner = (kind.field(index).type for index in range(kind.num_fields))
    return isinstance(kind, pa.JsonType) or any(map(_holds_json, inner))


def _convert_json(value: Any, kind: Any, convert: Callable[[Any], Any]) -> Any:
    """Convert the parts of a value that have the JSON type, to text or from it."""
    if value is None or not _holds_json(kind):
        return value
    if isinstance(kind, pa.JsonType):
        return convert(value)
    if pa.types.is_struct(kind):
        return {
            field.name: _convert_json(value.get(field.name), field.type, convert)
            for field in kind
        }
    return [_convert_json(item, kind.field(0).type, convert) for item in value]


def _as_stored(kind: Any) -> Any:
    if not _holds_json(kind):
        return kind
    if isinstance(kind, pa.JsonType):
        return kind.storage_type
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _as_stored(field.type) for field in kind})
    return pa.list_(_as_stored(kind.field(0).type))


def _as_json(value: Any) -> str:
    return encode_json(value).decode()


def _classes(schema: pa.Schema) -> dict[str, list[str]]:
    if b"ClassLabel" not in (schema.metadata or {}).get(b"huggingface", b""):
        return {}
    from datasets import ClassLabel, Features

    features = Features.from_arrow_schema(schema).items()
    return {name: kind.names for name, kind in features if isinstance(kind, ClassLabel)}


def _widen(known: Any, values: list[Any]) -> Any:
    """Give a type that holds both the known type and these values, or None if none does."""
    try:
        schemas = [pa.schema({"x": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _UNFIT:
        return None


def _can_store(kind: Any) -> bool:
    try:
        parquet.write_table(pa.schema({"x": kind}).empty_table(), pa.BufferOutputStream())
    except _UNFIT:
        return False
    return True


def _as_text(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else to_json(value)
    return text.encode(errors="backslashreplace").decode()
