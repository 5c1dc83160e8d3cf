"""The report: one page that needs no other file and no network."""

import base64
import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from ..schema.claims import PAGE_BREAK
from ..schema.labels import DEFAULT_LABELS
from .marks import Table, describe_articles, mark_claim

_SIGNS = {"supported": "✓", "refuted": "✗", "mixed": "±", "unverified": "?", "error": "!"}
_REASONS = {
    "no_articles": "There were no articles to read.",
    "empty_claim": "The claim is empty.",
    "no_statement": "This states nothing that can be checked.",
}
# Controls, and the marks that would show text in another order than it was read in.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Page(str):
    """HTML, which a notebook shows in a frame of its own."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Verdicts" sandbox="allow-scripts allow-popups" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(self)}"></iframe>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"<a report of {len(self):,} characters>")


def make_page(claims: Iterable[Mapping[str, Any]], credibility: Table) -> Page:
    """claims: Each with its `claim`, its `articles`, and its results or an `error`."""
    cards = [_card(claim, credibility) for claim in claims]
    counts = Counter(card["label"] for card in cards)
    script = _resource("page.js")
    text = _template().render(
        cards=cards,
        counts={label: counts[label] for label in (*DEFAULT_LABELS, *counts) if counts[label]},
        signs=_SIGNS,
        style=_resource("page.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return Page(_UNSEEN.sub("\ufffd", text).replace(PAGE_BREAK, "\n"))


def _card(claim: Mapping[str, Any], credibility: Table) -> dict[str, Any]:
    veracity = claim["veracity"] or {"label": "error", "reason": None, "parts": []}
    has_score = claim["veracity"] and not veracity["reason"]
    articles = describe_articles(claim["articles"], claim["evidence"] or (), credibility)
    return {
        "id": claim.get("id"),
        "question": claim.get("question"),
        "label": veracity["label"],
        "score": veracity["score"] if has_score else None,
        "note": claim.get("error") or _REASONS.get(veracity["reason"]),
        "pieces": mark_claim(claim["claim"], claim["questioned"] or ()),
        "parts": [
            {**part, "text": claim["claim"][part["start"] : part["end"]]}
            for part in (veracity["parts"] if len(veracity["parts"]) > 1 else ())
        ],
        "cited": [article for article in articles if article["is_cited"]],
        "others": [article for article in articles if not article["is_cited"]],
    }


def _resource(name: str) -> str:
    return (files(__package__) / name).read_text("utf8")


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    return environment.from_string(_resource("page.html"))
