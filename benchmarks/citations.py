"""Whether `citations` shows that two marks were swapped in a faithful answer."""

import re

from spacy.language import Language
from spacy.tokens import Doc

_MARK = re.compile(r"(?<=passage )[12]\b", re.I)


def find_swaps(nlp: Language, scored: list[tuple[dict, Doc]]) -> dict:
    """Take RAGTruth's faithful answers that cite passage 1 or 2, and exchange those numbers."""
    cited = [
        doc for record, doc in scored if record["label"] == "supported" and _cites_one(doc)
    ]
    swapped = []
    for doc in cited:
        swapped.append(nlp.make_doc(_MARK.sub(lambda mark: "21"[int(mark[0]) - 1], doc.text)))
        swapped[-1]._.articles, swapped[-1]._.claim_info = doc._.articles, doc._.claim_info
    n_shown = sum(map(_has_a_wrong_citation, nlp.pipe(swapped)))
    return {
        "answers": len(cited),
        "swaps_shown": n_shown / max(len(cited), 1),
        "shown_without_a_swap": sum(map(_has_a_wrong_citation, cited)) / max(len(cited), 1),
    }


def _cites_one(doc: Doc) -> bool:
    """Some sentence cites one of the two and not the other, so a swap changes what it cites."""
    cited = (
        {mark.article for mark in part.citations} & {0, 1} for part in doc._.veracity.parts
    )
    return any(len(articles) == 1 for articles in cited)


def _has_a_wrong_citation(doc: Doc) -> bool:
    marks = (mark for part in doc._.veracity.parts for mark in part.citations)
    return any(mark.stance != "supports" for mark in marks if mark.article in (0, 1))
