"""Measure whether the evidence shown matches the gold evidence, and whether it decides."""

from random import Random
from statistics import mean

from spacy.language import Language
from spacy.tokens import Doc

from spacy_ehian.text.sentences import split_sentences

MAX_REMOVED, MAX_CLAIMS = 3, 40


def agreement(docs: list[Doc]) -> dict:
    """Score the evidence shown against the gold evidence.

    Sentences are counted over all claims, so any shown for an unverified claim counts as wrong.
    """
    shown = [(hit, doc._.claim_gold.evidence) for doc in docs for hit in doc._.evidence]
    gold = [(span, doc._.evidence) for doc in docs for span in doc._.claim_gold.evidence]

    def f1(same) -> float:
        precision, recall = (
            mean([any(same(span, other) for other in others) for span, others in side] or [0])
            for side in (shown, gold)
        )
        return 2 * precision * recall / (precision + recall or 1)

    return {
        "sentence_f1": f1(_overlap),
        "sentence_f1_with_stance": f1(lambda a, b: _overlap(a, b) and a.stance == b.stance),
        "gold_first": mean(
            any(_overlap(hit, span) for hit in doc._.evidence[:1] for span in spans)
            for doc in docs
            if (spans := doc._.claim_gold.evidence)
        ),
    }


def removal(nlp: Language, docs: list[Doc]) -> dict:
    """Measure how far a verdict's probability falls when its evidence is removed.

    The control removes as many other sentences. Unverified claims are left out.
    """
    rng = Random(0)
    decided = [doc for doc in docs if doc._.veracity.label != "unverified"][:MAX_CLAIMS]

    def shown(doc: Doc) -> list[tuple[int, int, int]]:
        return list(dict.fromkeys((h.article, h.start, h.end) for h in doc._.evidence))[
            :MAX_REMOVED
        ]

    def others(doc: Doc) -> list[tuple[int, int, int]]:
        spans = [
            (index, *span)
            for index, article in enumerate(doc._.articles)
            for span in split_sentences(article.text, 800)
            if (index, *span) not in shown(doc)
        ]
        return rng.sample(spans, min(len(spans), len(shown(doc))))

    def fall(choose) -> float:
        changed = nlp.pipe(_without(nlp, doc, choose(doc)) for doc in decided)
        falls = [
            doc._.veracity.score - after._.veracity.probs[doc._.veracity.label]
            for doc, after in zip(decided, changed, strict=True)
        ]
        return mean(falls or [0])

    return {"claims": len(decided), "evidence": fall(shown), "other_sentences": fall(others)}


def _overlap(one, other) -> bool:
    """Say whether two spans share half of the longer, since splitters differ a little."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    longer = max(one.end - one.start, other.end - other.start)
    return one.article == other.article and 2 * shared >= longer


def _without(nlp: Language, doc: Doc, spans: list[tuple[int, int, int]]) -> Doc:
    articles = [dict(article) for article in doc._.articles]
    for index, start, end in sorted(spans, reverse=True):
        text = articles[index]["text"]
        articles[index]["text"] = text[:start] + text[end:]
    changed = nlp.make_doc(doc.text)
    changed._.articles = articles
    return changed
