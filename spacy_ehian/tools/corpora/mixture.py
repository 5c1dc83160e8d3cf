"""The default model's training examples, made from the train parts alone."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...reading.labels import MIXED, REFUTED, SUPPORTED, UNVERIFIED
from ...reading.terms import find_content_terms
from .evidence import from_snippets
from .records import Record, gold_span, join_sentences

# Encoding is the cost of a rebuild, and these add least for their length.
_CITATIONS_PER_LABEL = 280
_FM2_DISTRACTORS = 4
_N_UNRELATED = 700


def mix(train: Mapping[str, list[Record]], seed: int = 0) -> dict[str, list[Record]]:
    rng = random.Random(seed)
    mixture = {
        **train,
        "citation-integrity": list(_sample_labels(train["citation-integrity"], rng)),
        "fm2": [_thin(record, rng) for record in train["fm2"]],
    }
    mixture["unrelated"] = list(_unrelated(train, rng))
    mixture["conflicts"] = list(_conflicts(train["healthver"], rng))
    return mixture


def _sample_labels(records: list[Record], rng: random.Random) -> Iterator[Record]:
    for label in (SUPPORTED, REFUTED, UNVERIFIED):
        matching = [record for record in records if record["label"] == label]
        yield from rng.sample(matching, min(len(matching), _CITATIONS_PER_LABEL))


def _thin(record: Record, rng: random.Random) -> Record:
    """Keep an FM2 claim's gold snippets and a few of the others."""
    articles, label = record["articles"], record["label"]
    gold = {span["article"] for span in record["gold_evidence"]}
    others = sorted(set(range(len(articles))) - gold)
    kept = sorted(gold.union(rng.sample(others, min(len(others), _FM2_DISTRACTORS))))
    title = articles[0]["title"]
    if len(gold) == 1:
        snippets = [
            (title, articles[i]["text"], label if i in gold else UNVERIFIED) for i in kept
        ]
        return from_snippets(record["id"], record["claim"], snippets)
    # No one of several gold snippets settles the claim, so they become one article.
    text, spans = join_sentences(articles[i]["text"] for i in kept)
    evidence = [
        gold_span(0, span, label) for i, span in zip(kept, spans, strict=True) if i in gold
    ]
    return {**record, "articles": [{"text": text, "title": title}], "gold_evidence": evidence}


def _unrelated(train: Mapping[str, list[Record]], rng: random.Random) -> Iterator[Record]:
    """Pair claims with other claims' articles, which NLI models take for denials."""
    pools = [train[name] for name in ("fm2", "fm2", "climate-fever", "healthver", "scifact")]
    n_made = 0
    while n_made < _N_UNRELATED:
        record = rng.choice(rng.choice(pools))
        other = rng.choice(rng.choice(pools))
        # Claims make short, plainly worded articles: the likeliest to mislead.
        article = rng.choice([rng.choice(other["articles"]), {"text": other["claim"]}])
        title = rng.choice([article.get("title"), None])
        text = article["text"]
        shared = find_content_terms(record["claim"]) & find_content_terms(f"{title} {text}")
        if len(shared) <= 1 and len(text) < 1000:
            n_made += 1
            yield from_snippets(
                f"unrelated-{n_made}", record["claim"], [(title, text, UNVERIFIED)]
            )


def _conflicts(pairs: list[Record], rng: random.Random) -> Iterator[Record]:
    """Put together articles that disagree on a claim, so that none hides another."""
    by_claim = defaultdict(list)
    for pair in pairs:
        by_claim[pair["claim"]].append((None, pair["articles"][0]["text"], pair["label"]))
    for index, (claim, snippets) in enumerate(by_claim.items()):
        rng.shuffle(snippets)
        for start in range(0, len(snippets), 3):
            record = from_snippets(
                f"conflict-{index}-{start}", claim, snippets[start : start + 3]
            )
            if record["label"] == MIXED:
                yield record
