"""Put short examples among other text, so that the model finds evidence far from the claim."""

import re
from collections.abc import Sequence
from random import Random

from spacy_ehian.text.terms import find_content_terms

from ..corpora.records import Record

# Other text before such an opening would change whom it is about.
_LEANS = re.compile(r"(?:he|she|it|they|his|her|its|their|th[ie]se?|that)\b", re.I)


def bury(record: Record, pages: Sequence[Sequence[str]], rng: Random) -> Record:
    """pages: Texts as sentences. Those that share two terms with the claim are not used."""
    terms = find_content_terms(f"{record['claim']} {record.get('question') or ''}")

    def unrelated(count: int) -> str:
        found: list[str] = []
        while len(found) < count:
            page = rng.choice(pages)
            found += [text for text in page if len(terms & find_content_terms(text)) < 2]
        return " ".join(found[:count])

    articles, shifts = [], []
    size = rng.choice([6, 12, 25, 60, 300]) // len(record["articles"])
    for article in record["articles"]:
        n_before = 0 if _LEANS.match(article["text"]) else rng.choice([0, rng.randint(0, size)])
        before, after = (unrelated(count) for count in (n_before, size - n_before))
        before += " " * bool(before)
        articles.append({**article, "text": f"{before}{article['text']} {after}".rstrip()})
        shifts.append(len(before))
    n_others = rng.choice([0, 0, 0, 2, 5, 14])
    articles += [{"text": unrelated(rng.randint(1, 3))} for _ in range(n_others)]
    evidence = [_shifted(span, shifts[span["article"]]) for span in record["gold_evidence"]]
    return {**record, "articles": articles, "gold_evidence": evidence}


def repeat(record: Record, rng: Random) -> Record:
    """Paste each article several times, as scraped pages do. That changes no label."""
    articles, evidence = [], []
    for number, article in enumerate(record["articles"]):
        text, n_copies = (
            article["text"] + rng.choice([" ", "\n\n"]),
            rng.choice([1, 2, 2, 3, 20]),
        )
        articles.append({**article, "text": (text * n_copies).rstrip()})
        evidence += [
            _shifted(span, copy * len(text))
            for span in record["gold_evidence"]
            for copy in range(n_copies)
            if span["article"] == number
        ]
    return {**record, "articles": articles, "gold_evidence": evidence}


def _shifted(span: Record, shift: int) -> Record:
    return {**span, "start": span["start"] + shift, "end": span["end"] + shift}
