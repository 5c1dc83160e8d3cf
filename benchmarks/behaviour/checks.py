"""Run the cases, and say which hold."""

from collections.abc import Iterator
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc

from .cases import Case

CONFIDENT = 0.5
# Float arithmetic differs a little from batch to batch.
_NOISE = 1e-3


def find_faults(nlp: Language, cases: list[Case]) -> Iterator[list[str]]:
    """Yield the names of the checks that each case fails."""
    queries = [query for case in cases for query in case.queries]
    batched = nlp.pipe(_doc(nlp, query) for query in queries if not query.get("alone"))
    for case in cases:
        docs = [nlp(_doc(nlp, q)) if q.get("alone") else next(batched) for q in case.queries]
        faults = [name for name, want in case.expect.items() if not _CHECKS[name](docs, want)]
        for query, doc in zip(case.queries, docs, strict=True):
            if query["allowed"] and doc._.veracity.label not in query["allowed"]:
                faults.append(f"{doc._.veracity.label}: {doc.text}")
            if _is_sure_of_nothing(doc):
                faults.append("confident evidence for an unverified part")
        yield faults


def _doc(nlp: Language, query: dict) -> Doc:
    doc = nlp.make_doc(query["claim"])
    doc._.articles = query["articles"]
    doc._.claim_info = {"question": query.get("question")}
    return doc


def _is_sure_of_nothing(doc: Doc) -> bool:
    parts = doc._.veracity.parts
    return any(
        hit.score >= CONFIDENT and parts[hit.part].label == "unverified"
        for hit in doc._.evidence
    )


def _rising(docs: list[Doc], label: str) -> bool:
    probs = [doc._.veracity.probs[label] for doc in docs]
    return all(later >= earlier - _NOISE for earlier, later in pairwise(probs))


def _within(docs: list[Doc], tolerance: float) -> bool:
    first, second = (doc._.veracity.probs for doc in docs)
    return all(abs(first[label] - second[label]) <= tolerance for label in first)


def _stances(docs: list[Doc], by_article: list[str]) -> bool:
    found = {(hit.article, hit.stance) for hit in docs[-1]._.evidence}
    return found == set(enumerate(by_article))


def _questioned_in(docs: list[Doc], text: str) -> bool:
    start = docs[-1].text.rindex(text)
    return any(span.start >= start for span in docs[-1]._.questioned[:1])


def _questioned_only(docs: list[Doc], text: str) -> bool:
    """The top span touches these words, and lies mostly within them."""
    start = docs[-1].text.rindex(text)
    return any(
        2 * (min(span.end, start + len(text)) - max(span.start, start)) > len(span.text)
        for span in docs[-1]._.questioned[:1]
    )


def _shown_as(docs: list[Doc], stances: dict[str, str]) -> bool:
    """Each text is shown as evidence, and only with this stance."""
    evidence = docs[-1]._.evidence
    return all(
        {hit.stance for hit in evidence if text in hit.text} == {stance}
        for text, stance in stances.items()
    )


def _outside_parts(docs: list[Doc], text: str) -> bool:
    start = docs[-1].text.index(text)
    parts = docs[-1]._.veracity.parts
    return all(part.end <= start or start + len(text) <= part.start for part in parts)


_CHECKS = {
    "questioned_only": _questioned_only,
    "shown_as": _shown_as,
    "outside_parts": _outside_parts,
    "rising": _rising,
    "within": _within,
    "stances": _stances,
    "questioned_in": _questioned_in,
    "first_evidence": lambda docs, text: [h.text for h in docs[-1]._.evidence[:1]] == [text],
    "in_evidence": lambda docs, text: any(text in hit.text for hit in docs[-1]._.evidence),
    "parts": lambda docs, labels: [p.label for p in docs[-1]._.veracity.parts] == labels,
    "has_reason": lambda docs, _: docs[-1]._.veracity.reason is not None,
    "same_label": lambda docs, _: len({doc._.veracity.label for doc in docs}) == 1,
}
