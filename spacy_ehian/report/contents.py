"""Gather claims and their results into the data that the page's script draws.

Each distinct text and article is stored once, and claims refer to it by its position. Offsets
count characters as Python does.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from ..schema.claims import Article
from ..schema.labels import DEFAULT_LABELS, FOREIGN, NO_STATEMENT, meaning_of
from ..schema.sources import UNKNOWN_CREDIBILITY, rating_of, source_of
from ..text.articles import usable_articles
from ..text.excerpts import ADDED
from ..text.segments import split_segments
from ..text.sentences import is_blank, split_sentences
from .layout import lay_out
from .names import file_name, link, publisher, without_folders
from .summaries import REASON_HINTS

Table = Mapping[str, float] | None
"""Credibility by source. None if the table that was used is not known."""
Data = dict[str, Any]

_REASONS = {
    "no_articles": "There were no articles to read.",
    "empty_claim": "The claim is empty.",
    NO_STATEMENT: "This states nothing that articles could settle.",
    FOREIGN: f"This is in another language. {REASON_HINTS[FOREIGN]}",
}
_OWN_PAGE = "the page where the claim appeared, so it is not evidence"
_BLANK = "empty"
_PLACE_KEYS = ("page", "sheet", "row")
# A longer text is shown as a document even if it holds only one statement.
_MAX_CARD_CHARS = 500
_MAX_ANSWER_CHARS, _MAX_ANSWER_SENTENCES = 600, 2
_SCORE_DIGITS = 4


def gather(claims: Iterable[Mapping[str, Any]], credibility: Table) -> Data:
    store = _Store()
    described = [_Claim(claim, credibility, store).describe() for claim in claims]
    inputs = [
        (claim_data["text"], claim_data.get("question"), claim_data["articles"])
        for claim_data in described
    ]
    fingerprint = json.dumps([inputs, list(store.texts), [a["text"] for a in store.articles]])
    return {
        # Corrections are kept under this key. It leaves the verdicts out, so that they are
        # still there when the same claims are checked again with a better model.
        "key": hashlib.sha256(fingerprint.encode()).hexdigest()[:24],
        "labels": [[name, meaning_of(name)] for name in store.labels or DEFAULT_LABELS],
        "texts": list(map(lay_out, store.texts)),
        "articles": store.articles,
        "claims": described,
    }


class _Store:
    """What the claims share."""

    def __init__(self) -> None:
        self.labels: dict[str, None] = {}
        self.texts: dict[str, int] = {}
        self.articles: list[Data] = []
        self._article_numbers: dict[tuple[Any, ...], int] = {}

    def add_text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def add_article(self, article: Data) -> int:
        number = self._article_numbers.setdefault(tuple(article.items()), len(self.articles))
        if number == len(self.articles):
            self.articles.append(article)
        return number


class _Claim:
    def __init__(self, claim: Mapping[str, Any], table: Table, store: _Store) -> None:
        self.claim, self.table, self.store = claim, table, store
        self.veracity = claim.get("veracity")
        self.text = claim["claim"] if isinstance(claim.get("claim"), str) else ""
        self.evidence = claim.get("evidence") or ()
        # The articles of a bad row may be anything, and none of them was read.
        given = (claim.get("articles") or ()) if self.veracity else ()
        self.articles = [
            {"text": article} if isinstance(article, str) else article for article in given
        ]

    def describe(self) -> Data:
        claim = self.claim
        hits = {hit["article"]: hit for hit in self.evidence}
        return _known(
            id=None if claim.get("id") is None else file_name(str(claim["id"])),
            text=self.store.add_text(self.text),
            question=_string(claim, "question"),
            speaker=_string(claim, "speaker"),
            url=_name(claim, "url"),
            articles=[
                self.store.add_article(self._article(article, hits.get(index)))
                for index, article in enumerate(self.articles)
            ],
            **(self._verdict(self.veracity) if self.veracity else self._error()),
        )

    @cached_property
    def _read_articles(self) -> dict[int, Article]:
        """By its index, each article as the model read it. A copy is read as its original."""
        usable = usable_articles(self.articles, self.claim.get("url"), self.table or {})
        return {
            index: article for article in usable for index in (article.index, *article.copies)
        }

    def _error(self) -> Data:
        return {"label": "error", "message": without_folders(self.claim.get("error") or "")}

    def _verdict(self, veracity: Mapping[str, Any]) -> Data:
        self.store.labels.update(dict.fromkeys(veracity.get("probs") or ()))
        reason, parts, unread = veracity.get("reason"), veracity["parts"], self._unread()
        message = _REASONS.get(reason or "", reason)
        if reason == "no_articles" and unread:
            subject = "Its only article is" if len(unread) == 1 else "Each of its articles is"
            message = f"{subject} {', or '.join(sorted(set(unread.values())))}."
        is_document = len(parts) > 1 or (parts and len(self.text) > _MAX_CARD_CHARS)
        return {
            "label": NO_STATEMENT if reason == NO_STATEMENT else veracity["label"],
            "score": None if reason else round(veracity["score"], _SCORE_DIGITS),
            "message": message,
            "unread": unread or None,
            "parts": list(map(self._part, parts)),
            "sentences": list(_sentences(self.text)) if is_document else None,
            "evidence": [
                _known(**self._quote(hit, hit), stance=hit["stance"], part=hit.get("part", 0))
                for hit in self.evidence
            ],
            "questioned": [
                {key: span[key] for key in ("start", "end", "kind")}
                for span in self.claim.get("questioned") or ()
            ],
        }

    def _unread(self) -> dict[int, str]:
        """By its index, say why an article could not be evidence."""
        return {
            index: _BLANK if is_empty else _OWN_PAGE
            for index, article in enumerate(self.articles)
            if (is_empty := is_blank(article["text"]))
            or (self.claim.get("url") and index not in self._read_articles)
        }

    def _part(self, part: Mapping[str, Any]) -> Data:
        """Describe one part's verdict.

        Docs stored by version 0.1.0 have no `closest` and no `citations`.
        """
        if closest := part.get("closest"):
            article = self._read_articles.get(closest["article"])
            closest = self._quote(closest, article.origin(closest["start"]) if article else {})
        return _known(
            start=part["start"],
            end=part["end"],
            label=part["label"],
            score=round(part["score"], _SCORE_DIGITS),
            closest=closest,
            citations=[dict(citation) for citation in part.get("citations") or ()] or None,
        )

    def _quote(self, span: Mapping[str, Any], origin: Mapping[str, Any]) -> Data:
        text = self.articles[span["article"]]["text"]
        places = [f"{key} {origin[key]}" for key in _PLACE_KEYS if origin.get(key) is not None]
        return _known(
            article=span["article"],
            start=span["start"],
            end=_end_of_answer(text, span["start"], span["end"]),
            place=", ".join(places) or None,
        )

    def _article(self, article: Mapping[str, Any], hit: Mapping[str, Any] | None) -> Data:
        """Describe an article and its credibility.

        hit: Some of its evidence, which records how it was rated when it was read.
        """
        source = (hit or {}).get("source") or source_of(article, self.table or {}) or ""
        rating = rating_of(article, self.table or {})
        if hit and (rating is not None or hit["credibility"] != UNKNOWN_CREDIBILITY):
            rating = hit["credibility"]
        # Without the table, an article that gave no evidence may have been rated or not.
        is_known = self.table is not None or hit is not None or not source
        return _known(
            text=self.store.add_text(article["text"]),
            title=_name(article, "title"),
            source=file_name(source) or None,
            publisher=publisher(source) or None,
            link=link(source),
            file=_name(article, "file"),
            credibility=rating,
            unrated=(is_known and rating is None) or None,
            paged=bool(article.get("pages")) or None,
        )


def _sentences(text: str) -> Iterator[Data]:
    """Give each sentence of a document what it needs to be understood in a correction.

    Its `lead` is its heading, lead-in or speaker. It has a `wording` if the model reads it with
    added words, such as the names of a table's columns.
    """
    for start, end, lead, rewritten in split_segments(text, len(text)):
        wording = rewritten.text if rewritten and ADDED in rewritten.offsets else None
        yield _known(start=start, end=end, lead=lead or None, wording=wording)


def _end_of_answer(text: str, start: int, end: int) -> int:
    """Give the end of a span of evidence, moved past the answer if it is a question.

    A question alone settles nothing.
    """
    if not _is_question(text[start:end]):
        return end
    following, reached = text[end : end + _MAX_ANSWER_CHARS], 0
    for span in split_sentences(following, _MAX_ANSWER_CHARS)[:_MAX_ANSWER_SENTENCES]:
        is_new_line = "\n" in following[reached : span.start]
        if (reached and is_new_line) or _is_question(following[slice(*span)]):
            break
        reached = span.end
    return end + reached


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("*_").endswith(("?", "？"))


def _string(mapping: Mapping[str, Any], key: str) -> str | None:
    return mapping[key] or None if isinstance(mapping.get(key), str) else None


def _name(mapping: Mapping[str, Any], key: str) -> str | None:
    return file_name(_string(mapping, key) or "") or None


def _known(**values: Any) -> Data:
    """Leave out what is None, which keeps the page small."""
    return {key: value for key, value in values.items() if value is not None}
