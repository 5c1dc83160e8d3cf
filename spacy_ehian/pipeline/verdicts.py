"""Assemble what the component sets on a Doc."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..schema.claims import Article, Claim
from ..schema.extensions import OUTPUTS
from ..schema.labels import NO_STATEMENT, UNVERIFIED
from ..text.citations import Citation, find_citations
from ..text.sentences import Span
from .words import SCORE_DIGITS, ScoredSpan

Annotation = dict[str, Any]


class PartVerdict(NamedTuple):
    span: Span
    probs: Tensor
    evidence: list[Annotation]
    questioned: list[Annotation]
    is_statement: bool = True
    closest: Annotation | None = None


class Verdict(NamedTuple):
    veracity: Annotation
    evidence: list[Annotation]
    questioned: list[Annotation]
    part_probs: Sequence[dict[str, float]] = ()

    def results(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OUTPUTS}

    def of_part(self, number: int) -> Verdict:
        """Give one part's verdict, as if that part were the whole claim."""
        part = self.veracity["parts"][number]

        def moved(span: Annotation) -> Annotation:
            return {**span, **{key: span[key] - part["start"] for key in ("start", "end")}}

        veracity = {
            **{key: part[key] for key in ("label", "score")},
            "probs": self.part_probs[number],
            "reason": None,
            "parts": [{**moved(part), "citations": list(map(moved, part["citations"]))}],
        }
        evidence, questioned = (
            [{**span, "part": 0} for span in spans if span["part"] == number]
            for spans in (self.evidence, self.questioned)
        )
        return Verdict(veracity, evidence, list(map(moved, questioned)))


def quote(article: Article, span: Span) -> Annotation:
    return {"article": article.index, **span._asdict(), "text": article.text[slice(*span)]}


def make_evidence(
    article: Article, span: Span, score: float, stance: str | None, words: Sequence[ScoredSpan]
) -> Annotation:
    return {
        **quote(article, span),
        "source": article.source,
        **article.origin(span.start),
        "credibility": article.credibility,
        "score": score,
        "stance": stance,
        "words": [word._asdict() for word in words],
    }


def make_questioned(
    spans: Sequence[ScoredSpan], kind: str, strength: float
) -> list[Annotation]:
    return [{**span._asdict(), "score": strength * span.score, "kind": kind} for span in spans]


def abstain(labels: Sequence[str], reason: str) -> Verdict:
    probs = {**dict.fromkeys(labels, 0.0), UNVERIFIED: 1.0}
    veracity = {
        "label": UNVERIFIED,
        "score": 1.0,
        "probs": probs,
        "reason": reason,
        "parts": [],
    }
    return Verdict(veracity, [], [])


def decide(
    claim: Claim,
    parts: Sequence[PartVerdict],
    combine: Callable[[Tensor], Tensor],
    labels: Sequence[str],
) -> Verdict:
    def best(probs: Tensor) -> dict[str, Any]:
        return {"label": labels[int(probs.argmax())], "score": float(probs.max())}

    if not all(part.probs.isfinite().all() for part in parts):
        raise ValueError(
            "The model's scores for this claim are not numbers, so there is no verdict. Its "
            "weights are damaged, or its training diverged."
        )
    if not (parts := [part for part in parts if part.is_statement]):
        return abstain(labels, NO_STATEMENT)
    probs = combine(torch.stack([part.probs for part in parts]))
    cited = find_citations(claim.text, [part.span for part in parts])
    veracity = {
        **best(probs),
        "probs": dict(zip(labels, probs.tolist(), strict=True)),
        "reason": None,
        "parts": [
            {
                **part.span._asdict(),
                **best(part.probs),
                "closest": part.closest,
                "citations": [_check_citation(mark, part, claim) for mark in marks],
            }
            for part, marks in zip(parts, cited, strict=True)
        ],
    }
    evidence = [{**hit, "part": i} for i, part in enumerate(parts) for hit in part.evidence]
    questioned = [
        {**span, "text": claim.text[span["start"] : span["end"]], "part": i}
        for i, part in enumerate(parts)
        for span in part.questioned
    ]
    part_probs = [dict(zip(labels, part.probs.tolist(), strict=True)) for part in parts]
    return Verdict(
        veracity, _strongest_first(evidence), _strongest_first(questioned), part_probs
    )


def _check_citation(citation: Citation, part: PartVerdict, claim: Claim) -> Annotation:
    """A cited article has the stance of its strongest evidence for the part."""
    index = citation.number - 1
    read_as = next((each.index for each in claim.articles if index in each.copies), index)
    hits = [hit for hit in part.evidence if hit["article"] == read_as]
    return {
        "start": citation.start,
        "end": citation.end,
        "article": index if 0 <= index < claim.n_given else None,
        "stance": max(hits, key=lambda hit: hit["score"])["stance"] if hits else None,
    }


def _strongest_first(spans: list[Annotation]) -> list[Annotation]:
    rounded = [{**span, "score": round(span["score"], SCORE_DIGITS)} for span in spans]
    return sorted(rounded, key=lambda span: -span["score"])
