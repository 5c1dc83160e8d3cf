"""Whether `questioned` finds the one thing that was changed in a supported claim.

The claims are people's own rewordings of their evidence. The baseline marks the words
that the gold evidence lacks: numbers first, then names, then other content words.
"""

import re
from collections.abc import Iterator
from random import Random
from statistics import mean

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ehian.text.terms import WORD, find_terms, is_content, to_term

SETS = ("fm2", "fever-symmetric", "wice", "scifact", "climate-fever")
MAX_OTHER_WORDS = 2

_CHANGEABLE = {
    "date": re.compile(r"(?<= )(?:1[5-9]|20)\d\d(?=[ ,.]\D|\.?\Z)"),
    "number": re.compile(r"(?<= )(?!(?:1[5-9]|20)\d\d\b)[1-9]\d*(?=%| [a-z])"),
    "name": re.compile(
        r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}\b(?![ -][A-Z]|['’]| of | for [A-Z])"
    ),
}
_MONTH = re.compile(
    "(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Octo|Septem|Novem|Decem)ber"
)
_NAMES = ("Harriet Lindqvist", "Desmond Achebe", "Paloma Whitlock", "Gustav Renner")
_PLACES = ("Portugal", "Manitoba", "Leipzig", "Tasmania")


def find_changes(nlp: Language, sets: dict[str, list[Doc]]) -> dict:
    rng = Random(0)
    changes = [change for name in SETS for change in _changes(nlp, sets.get(name, []), rng)]
    rows = []
    docs = nlp.pipe(doc for *_, doc in changes)
    for (kind, span, evidence, _), doc in zip(changes, docs, strict=True):
        top = [(found.start, found.end) for found in doc._.questioned[:1]]
        hits = (_covers(doc.text, own, span) for own in (top, _lacking(doc.text, evidence)))
        rows.append((kind, *hits))
    by_kind = {"all": rows} | {kind: [r for r in rows if r[0] == kind] for kind in _CHANGEABLE}
    return {
        kind: {
            "claims": len(own),
            "default": mean(row[1] for row in own),
            "lacking_words": mean(row[2] for row in own),
        }
        for kind, own in by_kind.items()
        if own
    }


def _changes(nlp: Language, docs: list[Doc], rng: Random) -> Iterator[tuple]:
    for doc in (doc for doc in docs if doc._.claim_gold.label == "supported"):
        cited = [(doc._.articles[s.article], s) for s in doc._.claim_gold.evidence]
        evidence = " ".join(article.text[s.start : s.end] for article, s in cited)
        titles = " ".join(article.get("title") or "" for article, _ in cited)
        for kind, pattern in _CHANGEABLE.items():
            shared = [
                found
                for found in pattern.finditer(doc.text)
                if re.search(rf"\b{found[0]}\b", evidence)
                and found[0] not in titles
                and not _MONTH.search(found[0])
                # The end of a longer name is no name.
                and (kind != "name" or doc.text[: found.start()].split()[-1].islower())
            ]
            if (
                shared
                and (new := _other(kind, found := rng.choice(shared), rng)) not in evidence
            ):
                changed = nlp.make_doc(
                    doc.text[: found.start()] + new + doc.text[found.end() :]
                )
                changed._.articles = doc._.articles
                yield (
                    kind,
                    (found.start(), found.start() + len(new)),
                    f"{titles} {evidence}",
                    changed,
                )


def _other(kind: str, found: re.Match, rng: Random) -> str:
    if kind == "date":
        return str(int(found[0]) - rng.randint(3, 15))
    if kind == "number":
        return str(int(found[0]) * rng.choice([2, 3, 10]))
    if found.string[: found.start()].endswith((" in ", " at ", " from ", " of ")):
        return rng.choice(_PLACES)
    return rng.choice(_NAMES) if " " in found[0] else rng.choice(_NAMES).split()[1]


def _covers(claim: str, top: list[tuple[int, int]], changed: tuple[int, int]) -> bool:
    return any(
        start <= changed[0] < changed[1] <= end
        and len(WORD.findall(f"{claim[start : changed[0]]} {claim[changed[1] : end]}"))
        <= MAX_OTHER_WORDS
        for start, end in top
    )


def _lacking(claim: str, evidence: str) -> list[tuple[int, int]]:
    known, runs = find_terms(evidence), []
    for word in WORD.finditer(claim):
        if to_term(word[0]) not in known and is_content(word[0]):
            rank = 2 if word[0][0].isdigit() else int(word[0][0].isupper() and word.start() > 0)
            joins = runs and runs[-1][0] == rank and runs[-1][2] == word.start() - 1
            runs.append((rank, runs.pop()[1] if joins else word.start(), word.end()))
    return [max(runs, key=lambda run: run[0])[1:]] if runs else []
