"""A BM25 index of a collection, saved for the next run."""

import hashlib
import json
import logging
import mmap
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from .collection import list_files, read_file
from .words import index_terms

# Raise it when the terms, the windows or the reading of pages change.
_VERSION = 3
# A long document is scored by its best window of this many terms.
_WINDOW_TERMS = 300


class Index:
    """The saved index of a collection as it was at one time."""

    def __init__(self, folder: Path) -> None:
        self.digest = folder.name
        about = json.loads((folder / "about.json").read_bytes())
        if about["version"] != _VERSION or about["checksums"] != _checksums(folder):
            raise ValueError(f"The index {folder} is outdated or damaged.")
        self.files: dict[str, dict[str, Any]] = about["files"]
        self._encoding = about["encoding"]
        self._bm25 = _import_bm25().load(folder, mmap=True, show_progress=False)
        self._places, self._first_windows = np.load(folder / "articles.npy")
        with (folder / "articles.jsonl").open("rb") as file:
            self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def problems(self) -> list[str]:
        """A message for each file or line that was left out."""
        return [problem for file in self.files.values() for problem in file["problems"]]

    def article(self, number: int) -> dict[str, Any]:
        start = self._places[number]
        return json.loads(self._lines[start : self._lines.find(b"\n", start)])

    def scores(self, query: str) -> NDArray[np.float32]:
        ids = self._bm25.get_tokens_ids(sorted(set(index_terms(query))))
        return np.maximum.reduceat(self._bm25.get_scores_from_ids(ids), self._first_windows)

    def reuse(self, name: str, stamp: list[int], encoding: str) -> list[Any] | None:
        """Give what a file held, if it has not changed."""
        file = self.files.get(name)
        if not file or file["stamp"] != stamp or encoding != self._encoding or file["problems"]:
            return None
        return list(map(self.article, range(*file["articles"])))


def open_index(
    collection: Path, encoding: str, home: Path | None = None, known: Index | None = None
) -> Index:
    """Give the index of the files as they are now, building it if need be.

    home: The folder for saved indexes.
    """
    files = list_files(collection)
    digest = _digest([_VERSION, encoding, files])
    if known is not None and known.digest == digest:
        return known
    # This name is the same for every version, so that a new index replaces an outdated one.
    indexes = (home or _default_home()) / _digest([1, str(collection.resolve())])
    # The folder is private, since it holds a copy of the user's texts.
    indexes.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(indexes / "lock"):
        if (index := _load(indexes / digest)) is not None:
            return index
        stale = [folder for folder in indexes.iterdir() if folder.is_dir()]
        previous = next(filter(None, map(_load, stale)), None)
        with TemporaryDirectory(dir=indexes) as work:
            (built := Path(work, digest)).mkdir()
            _build(collection, files, encoding, previous, built)
            for folder in stale:
                shutil.rmtree(folder, ignore_errors=True)
            built.replace(indexes / digest)
        return Index(indexes / digest)


def _import_bm25() -> Any:
    """Import the BM25 class, and restore the level of its library's logger.

    The import lowers that level, which would fill the host program's log.
    """
    logger = logging.getLogger("bm25s")
    level = logger.level
    from bm25s import BM25

    logger.setLevel(level)
    return BM25


def _default_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spacy-ehian")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for path in (path for path in folder.iterdir() if path.name != "about.json"):
        with path.open("rb") as file:
            checksums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _load(folder: Path) -> Index | None:
    """Give None for an index that is missing, outdated or damaged, so that it is rebuilt."""
    try:
        return Index(folder)
    except OSError, ValueError, KeyError, TypeError:
        return None


def _build(
    collection: Path,
    files: Mapping[str, list[int]],
    encoding: str,
    previous: Index | None,
    folder: Path,
) -> None:
    vocabulary: dict[str, int] = defaultdict(lambda: len(vocabulary))
    windows: list[list[int]] = []
    places: list[tuple[int, int]] = []
    about: dict[str, Any] = {}
    with (folder / "articles.jsonl").open("wb") as lines:
        for name, stamp in files.items():
            first, problems = len(places), []
            kept = previous.reuse(name, stamp, encoding) if previous else None
            for article in kept or read_file(collection, name, encoding):
                if isinstance(article, str):
                    problems.append(article)
                    continue
                places.append((lines.tell(), len(windows)))
                lines.write(json.dumps(article).encode() + b"\n")
                windows += ([vocabulary[t] for t in terms] for terms in _windows(article))
            about[name] = {
                "stamp": stamp,
                "articles": [first, len(places)],
                "problems": problems,
            }
    if not vocabulary:
        why = next((file["problems"][0] for file in about.values() if file["problems"]), "")
        raise ValueError(f"The collection {collection} has no article to search. {why}".strip())
    bm25_class = _import_bm25()
    bm25 = bm25_class()
    bm25.index((windows, dict(vocabulary)), show_progress=False)
    bm25.save(folder, show_progress=False)
    np.save(folder / "articles.npy", np.array(places).T)
    facts = {"version": _VERSION, "checksums": _checksums(folder), "encoding": encoding}
    (folder / "about.json").write_text(json.dumps({"files": about, **facts}))


def _windows(article: Mapping[str, Any]) -> Iterator[list[str]]:
    title, terms = index_terms(article.get("title", "")[:300]), index_terms(article["text"])
    # The windows overlap, so that a sentence cut by one is whole in the next.
    for start in range(0, max(len(terms) - _WINDOW_TERMS // 4, 1), _WINDOW_TERMS * 3 // 4):
        yield title + terms[start : start + _WINDOW_TERMS]
