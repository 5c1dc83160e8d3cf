"""Run a pipeline on rows, so that one bad row takes no other with it."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..claim_files.docs import make_doc
from ..pipeline.component import find_verifier
from ..schema.extensions import OUTPUTS, get_value
from ..schema.rows import Row
from .outputs import Result, find_unrated


def verify_rows(nlp: Language, rows: Sequence[Row]) -> list[Result]:
    """Give each row's results and `error`, and its `articles` if they came from elsewhere."""
    # Now, since a model that cannot load is no fault of any row.
    (verifier := find_verifier(nlp)).load()
    good = [row for row in rows if row.error is None]
    try:
        # The words of a long job would otherwise stay in the vocab.
        with nlp.memory_zone():
            docs = nlp.pipe(make_doc(nlp, row) for row in good)
            found = iter(
                [
                    _result(row, doc, verifier.credibility)
                    for row, doc in zip(good, docs, strict=True)
                ]
            )
    except ValueError as error:
        if len(rows) == 1:
            return [failure(f"{rows[0].place}: {error}" if rows[0].place else str(error))]
        return [result for row in rows for result in verify_rows(nlp, [row])]
    return [failure(row.error) if row.error else next(found) for row in rows]


def failure(error: str) -> Result:
    return {**dict.fromkeys(OUTPUTS), "error": error}


def _result(row: Row, doc: Any, credibility: Mapping[str, float]) -> Result:
    articles = get_value("articles", doc) or ()
    result = {**{name: get_value(name, doc) for name in OUTPUTS}, "error": None}
    result["unrated"] = find_unrated(articles, credibility)
    if articles and (row.files or not row.articles):
        result["articles"] = articles
    return result
