"""The inputs that are timed. None shares an article with an earlier one of its workload."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

NLI, TOKENS = "nli", "modernbert"
# By name: the set, and the peer that it is timed beside.
WORKLOADS = {
    "answer": ("answers/ragtruth-qa", TOKENS),
    "summary": ("answers/ragtruth-summaries", TOKENS),
    "sentence": ("evidence/healthver", NLI),
    "snippets": ("evidence/fm2", NLI),
    "untitled snippets": ("evidence/fm2", NLI),
    "abstract": ("evidence/scifact", NLI),
    "page": ("evidence/wice", NLI),
}
_MAX_SPARE = 16
_DRAFT_SENTENCES, _DRAFT_PAGES = 200, 20


def read_claims(corpus: Path, name: str, part: str = "test") -> list[dict]:
    """In an order that is random, and always the same."""
    path = corpus / name / f"{part}.jsonl"
    lines = path.read_text("utf8").split("\n") if path.exists() else []
    rows = [json.loads(line) for line in lines if line]
    return Random(0).sample(rows, len(rows))


def inputs(corpus: Path, workload: str, size: int) -> tuple[list[dict], list[dict]]:
    """Give inputs to time, and others on which the peer is tuned and all systems warm up.

    They come from the test part, and from the training part if that has too few.
    """
    name, _ = WORKLOADS[workload]
    parts = (read_claims(corpus, name, part) for part in ("test", "train", "dev"))
    n_rows = size + min(-(-size // 4), _MAX_SPARE)
    rows = list(islice(_without_repeats(row for part in parts for row in part), n_rows))
    if workload.startswith("untitled"):
        rows = [
            {**row, "articles": [{"text": a["text"]} for a in row["articles"]]} for row in rows
        ]
    return rows[:size], rows[size:]


def draft(corpus: Path, scale: float = 1) -> dict:
    """Chat models' summaries of news articles, joined as one text, with those articles."""
    rows = read_claims(corpus, "answers/ragtruth-summaries")
    articles = list(dict.fromkeys(row["articles"][0]["text"] for row in rows))
    articles = articles[: round(_DRAFT_PAGES * scale)]
    about = sorted(
        (row for row in rows if row["articles"][0]["text"] in articles),
        key=lambda row: articles.index(row["articles"][0]["text"]),
    )
    from spacy_ehian.text.sentences import split_sentences

    by_article = round(_DRAFT_SENTENCES / _DRAFT_PAGES)
    paragraphs = []
    for article in articles:
        text = " ".join(row["claim"] for row in about if row["articles"][0]["text"] == article)
        paragraphs.append(text[: split_sentences(text, 1000)[:by_article][-1].end])
    return {"claim": "\n\n".join(paragraphs), "articles": [{"text": text} for text in articles]}


def _without_repeats(rows: Iterable[dict]) -> Iterator[dict]:
    seen: set[str] = set()
    for row in rows:
        if seen.isdisjoint(texts := {article["text"] for article in row["articles"]}):
            seen |= texts
            yield row
