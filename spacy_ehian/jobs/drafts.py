"""Check a whole document, and give each of its statements a row."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..pages.reading import read_page
from ..pages.text_files import read_page_text
from ..report.summaries import REASON_HINTS
from ..schema.claims import MAX_CLAIM_CHARS, PAGE_BREAK
from ..schema.labels import FOREIGN
from ..schema.rows import RESULT_KEYS, Row, add_results
from ..text.segments import split_segments
from .outputs import Annotated, Result, find_unrated

if TYPE_CHECKING:
    from spacy.language import Language

_AS_WRITTEN = (".txt", ".md", ".markdown")
_UNSEEN_MARKDOWN = re.compile(r"\A---\r?\n(?:\w+:.*\n(?:[ -].*\n)*?)+---|<!--(?s:.*?)-->")
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Draft:
    path: Path
    text: str
    """A text or Markdown file as it was written, so that offsets and lines are the file's."""
    as_page: str
    """What reading it as a source would give."""

    @classmethod
    def read(cls, path: Path, encoding: str) -> Draft:
        text = as_page = read_page(path, str(path), encoding)["text"]
        if path.suffix.lower() in _AS_WRITTEN:
            text = read_page_text(path, encoding)
        if path.suffix.lower() in _AS_WRITTEN[1:]:
            text = _UNSEEN_MARKDOWN.sub(lambda unseen: re.sub(r"\S", " ", unseen[0]), text)
        if len(text) > MAX_CLAIM_CHARS:
            raise ValueError(
                f"The draft {path} has {len(text):,} characters, past the limit of "
                f"{MAX_CLAIM_CHARS:,}. Split it."
            )
        return cls(path, text, as_page)

    def is_same(self, article: Mapping[str, Any]) -> bool:
        """Whether an article is this draft, or a copy of it."""
        return article["text"].split() in (self.text.split(), self.as_page.split())

    def places(self, offsets: Sequence[int]) -> list[dict[str, int]]:
        """Give the line of each offset; in a PDF, the page. Other formats have neither."""
        suffix = self.path.suffix.lower()
        if suffix not in (*_AS_WRITTEN, ".pdf"):
            return [{} for _ in offsets]
        key, ending = (
            ("page", re.compile(PAGE_BREAK)) if suffix == ".pdf" else ("line", _LINE_END)
        )
        ends = [match.end() for match in ending.finditer(self.text)]
        return [{key: bisect_right(ends, offset) + 1} for offset in offsets]


@dataclass(frozen=True)
class CheckedDraft:
    draft: Draft
    row: Row
    """The whole draft as one claim, with the articles that were read."""
    result: Result
    statements: list[tuple[Row, Result]]

    @property
    def n_passed_over(self) -> int:
        parts = self.result["veracity"]["parts"]
        starts = [part["start"] for part in parts]
        segments = split_segments(self.draft.text, MAX_CLAIM_CHARS)
        rows = ((each, bisect_right(starts, each.end - 1) - 1) for each in segments)
        return sum(row < 0 or parts[row]["end"] <= each.start for each, row in rows)

    def annotated(self, output: Path) -> Annotated:
        """The report shows the draft whole. Every other format has a row for each statement.

        Each row names the sources, so that `train` can read a corrected copy of the output.
        """
        if output.suffix.lower() in (".html", ".htm"):
            return Annotated.of_rows(self.draft.path.name, [(self.row, self.result)])
        sources = (article["file"] for article in self.row.articles)
        files = ";".join(os.path.relpath(path, output.resolve().parent) for path in sources)
        records = [
            ({**row.fields, "file": files or None}, result) for row, result in self.statements
        ]

        def lines() -> Iterator[Mapping[str, Any]]:
            for fields, result in records:
                yield add_results(fields, {key: result[key] for key in RESULT_KEYS[:-1]})

        name = self.draft.path.name
        return Annotated(name, lambda: self.statements, lambda: records, by_line=lines)


def check_draft(nlp: Language, draft: Draft, row: Row, *, is_numbered: bool) -> CheckedDraft:
    """
    row: The draft as a claim. If it has no articles, the pipeline searches for them.
    is_numbered: Whether the user listed the sources, so that a mark such as [2] names one.
    """
    from ..pipeline.component import find_verifier
    from ..search.retriever import Retriever

    verifier, articles = find_verifier(nlp), row.articles
    for retriever in (each for _, each in nlp.pipeline if isinstance(each, Retriever)):
        articles = articles or retriever.search(draft.text, row.info, leaving_out=draft.is_same)
    [verdict] = verifier.verify([verifier.make_claim(draft.text, articles, row.info)])
    if verdict.veracity["reason"] == "no_articles":
        raise ValueError(f"No source was found for {draft.path}, other than the draft itself.")
    if verdict.veracity["reason"] == FOREIGN:
        hint = REASON_HINTS[FOREIGN]
        raise ValueError(f"{draft.path} or its sources are in another language. {hint}")
    parts = verdict.veracity["parts"]
    for part in () if is_numbered else parts:
        part["citations"] = []
    places = draft.places([part["start"] for part in parts])
    shared = {"error": None, "unrated": find_unrated(articles, verifier.credibility)}
    statements: list[tuple[Row, Result]] = []
    for number, (part, place) in enumerate(zip(parts, places, strict=True)):
        text = draft.text[part["start"] : part["end"]]
        fields = {"claim": text, "start": part["start"], "end": part["end"], **place}
        statement = Row(fields, text, articles, row.info, None, "")
        statements.append((statement, {**verdict.of_part(number).results(), **shared}))
    return CheckedDraft(
        draft, row, {**verdict.results(), **shared, "articles": articles}, statements
    )
