"""The component that finds articles for a claim that has none."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..pages.text_files import check_encoding
from ..schema.claims import MAX_ARTICLES, MAX_CLAIM_CHARS
from ..schema.extensions import get_value, register_extensions, set_value
from .collection import check_collection
from .index import Index, open_index
from .ranking import LeavingOut, find_articles

MAX_FOUND = 100
_CLAIM_SENTENCES = 20


class Retriever:
    """Set `doc._.articles` by BM25 search, where it is unset or empty."""

    def __init__(
        self, collection: str | Path, n_articles: int, encoding: str, index: str | Path | None
    ) -> None:
        if not (isinstance(n_articles, int) and 1 <= n_articles <= MAX_FOUND):
            raise ValueError(
                f"n_articles is {n_articles!r}. Give a number from 1 to {MAX_FOUND}."
            )
        check_collection(Path(collection))
        check_encoding(encoding)
        register_extensions()
        self.collection = Path(collection).absolute()
        self.n_articles = n_articles
        self._encoding = encoding
        self._home = Path(index).absolute() if index else None
        self._index: Index | None = None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """Find articles for the Docs. The files are checked for changes once in each call."""
        index = None
        for doc in docs:
            # A claim past the limit is left for the verifier to refuse.
            if not get_value("articles", doc) and len(doc.text) <= MAX_CLAIM_CHARS:
                index = index or self.refresh()
                info = get_value("claim_info", doc) or {}
                articles = find_articles(
                    index, doc.text, info, self.n_articles, _CLAIM_SENTENCES
                )
                set_value("articles", doc, articles)
            yield doc

    def search(
        self, text: str, info: Mapping[str, str], *, leaving_out: LeavingOut | None = None
    ) -> list[dict[str, Any]]:
        """Find articles for a whole document, with a search for each of its sentences.

        leaving_out: Is true of an article that must not be found, such as the document itself.
        """
        index = self.refresh()
        return find_articles(index, text, info, self.n_articles, MAX_ARTICLES, leaving_out)

    def refresh(self, *, warn: bool = True) -> Index:
        """Give the index of the files as they are now."""
        known = self._index
        self._index = index = open_index(self.collection, self._encoding, self._home, known)
        if warn and index is not known and (problems := index.problems):
            listed = "\n".join(problems)
            warnings.warn(f"Left out of the collection:\n{listed}", stacklevel=2)
        return index

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_index": None}
