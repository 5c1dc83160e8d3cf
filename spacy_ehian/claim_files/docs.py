"""Claims as spaCy Docs, and .spacy files of them."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..pages.json_files import parse_json
from ..schema.extensions import get_value, set_value
from ..schema.gold import GOLD_KEYS
from ..schema.rows import Row, parse_row
from .json_files import to_json
from .records import ReadOptions, Record, Source

# The user's other keys, such as an id, are stored as JSON, which holds more than a DocBin can.
_OTHER_KEYS = "spacy_ehian.row"
ERROR_KEY = "spacy_ehian.error"
MAX_UNPACKED_BYTES = 2 * 10**9


def make_doc(nlp: Language, row: Row) -> Doc:
    doc = nlp.make_doc(row.claim)
    set_value("articles", doc, row.articles)
    set_value("claim_info", doc, row.info or None)
    set_value("claim_gold", doc, row.gold)
    return doc


def stored_doc(nlp: Language, row: Row) -> Doc:
    """Make a Doc that holds the whole row. One that came from a file keeps what it had."""
    if row.doc is not None:
        return row.doc
    doc = make_doc(nlp, row)
    others = {k: value for k, value in row.fields.items() if k not in ("claim", "articles")}
    doc.user_data[_OTHER_KEYS] = to_json(others).encode(errors="backslashreplace").decode()
    if row.gold is None and row.error is None:
        with suppress(ValueError):
            line = {**others, "claim": row.claim, "articles": row.articles}
            set_value("claim_gold", doc, parse_row(line, with_gold=True).gold)
    return doc


def open_docs(path: Path, name: str, options: ReadOptions) -> Source:
    try:
        _check_size(path)
        # Decoding is slow and a job reads its claims three times, so the Docs are kept.
        docs = list(DocBin().from_disk(path).get_docs(Vocab()))
    # DocBin passes on the errors of zlib and msgpack, which have no common class.
    except Exception as error:
        raise ValueError(f"{name} cannot be read as a .spacy file. {error}") from error

    def records() -> Iterator[Record]:
        for number, doc in enumerate(docs, 1):
            yield Record(_fields(doc), f"{name}, Doc {number}", doc=doc)

    return Source(records)


def write_docs(docs: Iterable[Doc], file: IO[bytes]) -> None:
    file.write(DocBin(docs=docs, store_user_data=True).to_bytes())


def gold_fields(gold: Mapping[str, Any] | None) -> dict[str, Any]:
    """Give `claim_gold` as the keys of a claim file."""
    if gold is None:
        return {}
    given = {f"gold_{key}": gold[key] for key in GOLD_KEYS if gold.get(key) is not None}
    return {"label": gold["label"], **given}


def _check_size(path: Path) -> None:
    """Refuse a file that unpacks past the limit. It could grow a thousandfold in memory."""
    unpacker, size = zlib.decompressobj(), 0
    with path.open("rb") as file:
        while packed := file.read(2**16):
            size += len(unpacker.decompress(packed))
            if size > MAX_UNPACKED_BYTES:
                raise ValueError(
                    f"Unpacked, it is past the limit of {MAX_UNPACKED_BYTES:,} bytes. Split it."
                )


def _fields(doc: Doc) -> dict[str, Any]:
    fields = {
        **parse_json(doc.user_data.get(_OTHER_KEYS, "{}")),
        "claim": doc.text,
        "articles": get_value("articles", doc) or (),
        **(get_value("claim_info", doc) or {}),
        **gold_fields(get_value("claim_gold", doc)),
    }
    return parse_json(to_json(fields))
