"""Measure whether `questioned` finds the one thing that was changed in a supported claim.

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
        top = [(marked.start, marked.end) for marked in doc._.questioned[:1]]
        hits = (_covers(doc.text, guess, span) for guess in (top, _lacking(doc.text, evidence)))
        rows.append((kind, *hits))
    by_kind = {"all": rows} | {kind: [r for r in rows if r[0] == kind] for kind in _CHANGEABLE}
    return {
        kind: {
            "claims": len(kind_rows),
            "default": mean(row[1] for row in kind_rows),
            "lacking_words": mean(row[2] for row in kind_rows),
        }
        for kind, kind_rows in by_kind.items()
        if kind_rows
    }


def _changes(nlp: Language, docs: list[Doc], rng: Random) -> Iterator[tuple]:
    """Change a date, a number or a name that a supported claim shares with its evidence.

    Each item has the kind of change, its span, the evidence's text and the changed Doc.
    """
    for doc in (doc for doc in docs if doc._.claim_gold.label == "supported"):
        cited = [(doc._.articles[s.article], s) for s in doc._.claim_gold.evidence]
        evidence = " ".join(article.text[s.start : s.end] for article, s in cited)
        titles = " ".join(article.get("title") or "" for article, _ in cited)
        for kind, pattern in _CHANGEABLE.items():
            shared = [
                match
                for match in pattern.finditer(doc.text)
                if re.search(rf"\b{match[0]}\b", evidence)
                and match[0] not in titles
                and not _MONTH.search(match[0])
                # The end of a longer name is no name.
                and (kind != "name" or doc.text[: match.start()].split()[-1].islower())
            ]
            if (
                shared
                and (new := _replacement(kind, match := rng.choice(shared), rng))
                not in evidence
            ):
                changed = nlp.make_doc(
                    doc.text[: match.start()] + new + doc.text[match.end() :]
                )
                changed._.articles = doc._.articles
                yield (
                    kind,
                    (match.start(), match.start() + len(new)),
                    f"{titles} {evidence}",
                    changed,
                )


def _replacement(kind: str, match: re.Match, rng: Random) -> str:
    if kind == "date":
        return str(int(match[0]) - rng.randint(3, 15))
    if kind == "number":
        return str(int(match[0]) * rng.choice([2, 3, 10]))
    if match.string[: match.start()].endswith((" in ", " at ", " from ", " of ")):
        return rng.choice(_PLACES)
    return rng.choice(_NAMES) if " " in match[0] else rng.choice(_NAMES).split()[1]


def _covers(claim: str, top: list[tuple[int, int]], changed: tuple[int, int]) -> bool:
    """Say whether a span in `top` covers the change, with few other words."""
    return any(
        start <= changed[0] < changed[1] <= end
        and len(WORD.findall(f"{claim[start : changed[0]]} {claim[changed[1] : end]}"))
        <= MAX_OTHER_WORDS
        for start, end in top
    )


def _lacking(claim: str, evidence: str) -> list[tuple[int, int]]:
    """Give the baseline's guess: the top run of words that the evidence lacks, if any."""
    known, runs = find_terms(evidence), []
    for word in WORD.finditer(claim):
        if to_term(word[0]) not in known and is_content(word[0]):
            rank = 2 if word[0][0].isdigit() else int(word[0][0].isupper() and word.start() > 0)
            joins = runs and runs[-1][0] == rank and runs[-1][2] == word.start() - 1
            runs.append((rank, runs.pop()[1] if joins else word.start(), word.end()))
    return [max(runs, key=lambda run: run[0])[1:]] if runs else []
