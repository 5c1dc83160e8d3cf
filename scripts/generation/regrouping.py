"""Regroup the articles of the claim sets' training parts, to give more kinds of window."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random

from spacy_ehian.schema.labels import UNVERIFIED
from spacy_ehian.text.terms import find_content_terms

from ..corpora.evidence import from_snippets
from ..corpora.records import Record

_FM2_FORMS = 4
_N_UNRELATED = 700


def regroup(train: Mapping[str, list[Record]], rng: Random) -> dict[str, list[Record]]:
    snippets = [_snippets(record, rng) for record in train["fm2"] for _ in range(_FM2_FORMS)]
    return {
        **train,
        "fm2": snippets,
        "unrelated": list(_unrelated(train, rng)),
        "healthver-groups": list(_in_threes(train["healthver"], rng)),
    }


def _snippets(record: Record, rng: Random) -> Record:
    """Keep an FM2 claim's gold snippets and some of the others, with or without their title."""
    articles, label = record["articles"], record["label"]
    gold = {span["article"] for span in record["gold_evidence"]}
    others = sorted(set(range(len(articles))) - gold)
    kept = sorted(gold.union(rng.sample(others, rng.randint(0, len(others)))))
    title = rng.choice([articles[0]["title"], None])
    snippets = [(title, articles[i]["text"], label if i in gold else UNVERIFIED) for i in kept]
    thinned = from_snippets(record["id"], record["claim"], snippets)
    # No one of several gold snippets need settle the claim.
    spans = [{**span, "is_partial": len(gold) > 1} for span in thinned["gold_evidence"]]
    return {**thinned, "gold_evidence": spans}


def _unrelated(train: Mapping[str, list[Record]], rng: Random) -> Iterator[Record]:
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


def _in_threes(pairs: list[Record], rng: Random) -> Iterator[Record]:
    """Give each claim its articles in threes, some of which disagree."""
    by_claim = defaultdict(list)
    for pair in pairs:
        by_claim[pair["claim"]].append((None, pair["articles"][0]["text"], pair["label"]))
    for index, (claim, snippets) in enumerate(by_claim.items()):
        rng.shuffle(snippets)
        for start in range(0, len(snippets), 3):
            yield from_snippets(f"group-{index}-{start}", claim, snippets[start : start + 3])
