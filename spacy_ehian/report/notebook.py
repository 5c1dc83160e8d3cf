"""The report, for Docs in a notebook or a script."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..claim_files.docs import ERROR_KEY
from ..claim_files.source_tables import read_credibility_table
from ..schema.extensions import OUTPUTS, get_value
from .page import Page, make_page


def render(
    docs: Doc | Iterable[Doc],
    *,
    sources: Mapping[str, float] | str | Path | None = None,
    title: str | None = None,
) -> Page:
    """Give the report as a string of HTML, which a notebook shows.

    sources: The pipeline's table of credibility. Without it, the report knows the credibility
        only of the articles that gave evidence.
    title: The page's heading.
    """
    claims = map(_as_claim, [docs] if isinstance(docs, Doc) else docs)
    table = None if sources is None else read_credibility_table(sources)
    return make_page(claims, table, title=title)


def _as_claim(doc: Doc) -> dict[str, Any]:
    error = doc.user_data.get(ERROR_KEY)
    if get_value("veracity", doc) is None and not error:
        raise ValueError(f"The claim {doc.text[:60]!r} has no verdict. Run the pipeline on it.")
    return {
        "claim": doc.text,
        "articles": get_value("articles", doc) or (),
        **(get_value("claim_info", doc) or {}),
        **{name: get_value(name, doc) for name in OUTPUTS},
        "error": error,
    }
