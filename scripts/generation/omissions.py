"""Cut from an article the phrase that a supported claim depends on, or one that it does not.

People and chat models worded these claims, so most lack some of their article's words. Each
pair shows which of such gaps matter.
"""

import re
from collections.abc import Iterable, Iterator
from random import Random

from spacy_ehian.schema.labels import SUPPORTED, UNVERIFIED
from spacy_ehian.text.sentences import split_sentences
from spacy_ehian.text.terms import WORD, find_content_terms, find_terms

from ..corpora.records import Record
from . import edits

_OPENER = r"(?:after|and|at|because|by|during|for|from|in|of|on|since|when|while|with)"
# A phrase in brackets, or from a comma or an opener up to the next of them.
_PHRASE = re.compile(
    rf" ?\([^()]*\)|(?:[,;]| {_OPENER}) (?:(?! {_OPENER} | \(|[,;.](?:\s|\Z)).)+"
)
_MAX_ARTICLE_CHARS = 700


def omissions(records: Iterable[Record], rng: Random) -> Iterator[Record]:
    for record in (each for whole in records for each in _supported_sentences(whole)):
        [article] = record["articles"]
        needed, idle = [], []
        for phrase in _PHRASE.finditer(article["text"]):
            cut = {**record, "articles": [{**article, "text": edits.replace(phrase, "")}]}
            if _is_detail(lost := _lost_words(cut, phrase[0]), record["claim"]):
                spans = [{"start": word.start(), "end": word.end()} for word in lost]
                needed.append({**cut, "label": UNVERIFIED, "gold_questioned": spans})
            elif find_content_terms(phrase[0]).isdisjoint(find_terms(record["claim"])):
                idle.append(cut)
        if needed:
            yield rng.choice(needed)
            # Otherwise the trace of a cut would give the label away.
            yield rng.choice([record, *idle])


def _supported_sentences(record: Record) -> Iterator[Record]:
    """Yield each supported part as a claim, with a short article that is enough for it."""
    whole = {"start": 0, "end": len(record["claim"]), "label": [record["label"]]}
    for number, part in enumerate(record.get("gold_parts") or [whole]):
        claim = record["claim"][part["start"] : part["end"]]
        cited = [
            record["articles"][span["article"]]
            for span in record.get("gold_evidence") or ()
            if span.get("part", number) == number and not span.get("is_partial")
        ]
        is_sentence = len(split_sentences(claim, len(claim))) == 1
        is_short = cited and len(cited[0]["text"]) <= _MAX_ARTICLE_CHARS
        if part["label"] == [SUPPORTED] and is_sentence and is_short:
            yield {
                "claim": claim,
                "question": record.get("question"),
                "articles": cited[:1],
                "label": SUPPORTED,
                "gold_questioned": [],
            }


def _lost_words(record: Record, phrase: str) -> list[re.Match[str]]:
    """Give the claim's words that only the phrase held."""
    [article] = record["articles"]
    rest = " ".join(filter(None, [record["question"], article.get("title"), article["text"]]))
    lost = find_content_terms(phrase) - find_terms(rest)
    return [word for word in WORD.finditer(record["claim"]) if find_terms(word[0]) & lost]


def _is_detail(words: list[re.Match[str]], claim: str) -> bool:
    """One common word may only have been said another way. Most of a claim is no detail."""
    is_specific = any(word.start() and not word[0].islower() for word in words)
    return (is_specific or len(words) > 1) and 2 * len(words) <= len(find_content_terms(claim))
