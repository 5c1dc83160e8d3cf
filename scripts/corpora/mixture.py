"""The default model's training examples, made from the train parts alone."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping

from spacy_ehian.schema.labels import MIXED, SUPPORTED, UNVERIFIED
from spacy_ehian.text.terms import find_content_terms

from .evidence import from_snippets
from .records import Record, gold_span, join_sentences

_FM2_DISTRACTORS = 6
_N_UNRELATED = 700


def mix(train: Mapping[str, list[Record]], seed: int = 0) -> dict[str, list[Record]]:
    rng = random.Random(seed)
    annotated = {**train, "fm2": [_thin(record, rng) for record in train["fm2"]]}
    return {
        **{name: list(map(_unquestioned, records)) for name, records in annotated.items()},
        "unrelated": list(_unrelated(train, rng)),
        "conflicts": [r for r in _regroup(train["healthver"], rng) if r["label"] == MIXED],
    }


def _unquestioned(record: Record) -> Record:
    """No word of a supported claim is in doubt, however it is put."""
    return {**record, "gold_questioned": [] if record["label"] == SUPPORTED else None}


def _thin(record: Record, rng: random.Random) -> Record:
    """Keep an FM2 claim's gold snippets and a few of the others."""
    articles, label = record["articles"], record["label"]
    gold = {span["article"] for span in record["gold_evidence"]}
    others = sorted(set(range(len(articles))) - gold)
    kept = sorted(gold.union(rng.sample(others, min(len(others), _FM2_DISTRACTORS))))
    title = articles[0]["title"]
    snippets = [(title, articles[i]["text"], label if i in gold else UNVERIFIED) for i in kept]
    thinned = from_snippets(record["id"], record["claim"], snippets)
    # No one of several gold snippets settles the claim.
    return thinned if len(gold) == 1 else _join(thinned)


def _join(record: Record) -> Record:
    """Make one article of a claim's snippets, in which the gold ones must be found."""
    articles = record["articles"]
    text, spans = join_sentences(article["text"] for article in articles)
    return {
        **record,
        "articles": [{"text": text, "title": articles[0]["title"]}],
        "gold_evidence": [
            gold_span(0, spans[span["article"]], record["label"])
            for span in record["gold_evidence"]
        ],
    }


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


def _regroup(pairs: list[Record], rng: random.Random) -> Iterator[Record]:
    """Give each claim its articles in threes, some of which disagree."""
    by_claim = defaultdict(list)
    for pair in pairs:
        by_claim[pair["claim"]].append((None, pair["articles"][0]["text"], pair["label"]))
    for index, (claim, snippets) in enumerate(by_claim.items()):
        rng.shuffle(snippets)
        for start in range(0, len(snippets), 3):
            yield from_snippets(f"group-{index}-{start}", claim, snippets[start : start + 3])
