"""Examples in which a true sentence has one detail that its article lacks.

The detail is cut from the article, not added to the claim, so the claim stays natural text.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from spacy_ehian.schema.labels import SUPPORTED, UNVERIFIED
from spacy_ehian.text.sentences import split_sentences
from spacy_ehian.text.terms import find_content_terms, find_terms

from ..corpora.records import Record, gold_span, join_sentences
from . import edits

_WORDS = r"[\w£$€'-]+(?: [\w£$€'-]+)"
_DETAIL = re.compile(
    rf",? (?:after|because|despite|during|following|while|when|with|without|in|on|near|amid"
    rf"|thanks to|according to) {_WORDS}{{1,9}}(?=\.\Z)"
    rf"|, (?:which|who|where|including|\w+ing) {_WORDS}{{1,12}}(?:,|(?=\.\Z))"
    rf"|, {_WORDS}{{0,2}}(?=,? and )"
    rf"|, (?:\d\d|an? {_WORDS}{{1,5}}),"
    rf"| and {_WORDS}{{0,6}}(?=\.\Z)"
    r"|(?<= the) [A-Z][a-z]+(?= [a-z]{4})|(?<= a) [a-z]+(?:al|ive|ous|ed|ic)(?= [a-z]{4})"
)


def missing_details(texts: Sequence[str], rng: Random) -> Iterator[Record]:
    for text in texts:
        sentences = [text[slice(*span)] for span in split_sentences(text, 800)]
        for place, whole in enumerate(sentences):
            found = list(_DETAIL.finditer(whole))
            if not found or not 50 < len(whole) < 220 or '"' in whole:
                continue
            detail = rng.choice(found)
            before = sentences[max(place - rng.choice([0, 0, 1, 2]), 0) : place]
            after = sentences[place + 1 : place + rng.choice([1, 1, 2])]
            cut = edits.replace(detail, "")
            wanted = find_content_terms(detail[0])
            if 2 * len(wanted & find_terms(" ".join([*before, cut, *after]))) >= len(wanted):
                continue
            claim, said = rng.choice([(whole, cut), (whole, cut), (whole, whole), (cut, whole)])
            article, spans = join_sentences([*before, said, *after])
            lacks = len(said) < len(claim)
            start = detail.end() - len(detail[0].lstrip(", "))
            yield {
                "claim": claim,
                "articles": [{"text": article}],
                "label": UNVERIFIED if lacks else SUPPORTED,
                "gold_evidence": [
                    {**gold_span(0, spans[len(before)], SUPPORTED), "is_partial": lacks}
                ],
                "gold_questioned": [{"start": start, "end": detail.end()}] if lacks else [],
            }
