"""The claims that are timed, drawn from the test parts. No setting was chosen on them."""

import json
from pathlib import Path
from random import Random

_N_ARTICLES = 30
# How many claims of each set one round has.
_SETS = {"healthver": 48, "scifact": 16, "fm2": 16, "wice": 4}


def read_claims(corpus: Path, name: str, part: str = "test") -> list[dict]:
    """In an order that is random, and always the same."""
    with (corpus / name / f"{part}.jsonl").open(encoding="utf8") as file:
        rows = list(map(json.loads, file))
    return Random(0).sample(rows, len(rows))


def rounds(corpus: Path, n_rounds: int, scale: int) -> dict[str, list[list[dict]]]:
    """Give each workload's claims by round. No claim comes twice, so nothing can be reused."""
    sets = {name: (read_claims(corpus, name), size) for name, size in _SETS.items()}
    crowded = _among_others(sets["scifact"][0][-n_rounds * scale :], corpus)
    found = {}
    for name, (rows, size) in {**sets, "30 articles": (crowded, 1)}.items():
        size = min(size * scale, len(rows) // n_rounds)
        found[name] = [rows[n * size : (n + 1) * size] for n in range(n_rounds)]
    return found


def three_paragraphs(corpus: Path, n_claims: int) -> list[dict]:
    """SciFact's claims, each with its abstract cut into three articles."""
    found = []
    for row in read_claims(corpus, "scifact")[100 : 100 + n_claims]:
        sentences = row["articles"][0]["text"].split(". ")
        ends = [len(sentences) * n // 3 for n in range(4)]
        texts = [". ".join(sentences[a:b]) for a, b in zip(ends, ends[1:], strict=False)]
        found.append({**row, "articles": [{"text": text} for text in texts if text]})
    return found


def _among_others(rows: list[dict], corpus: Path) -> list[dict]:
    """Add to each claim's abstracts those that share most words with it, as a search would."""
    from spacy_ehian.text.terms import find_content_terms, find_terms

    parts = (read_claims(corpus, "scifact", part) for part in ("train", "dev", "test"))
    pool = {a["text"]: a for part in parts for row in part for a in row["articles"]}
    terms = {text: find_terms(text) for text in pool}

    def crowd(row: dict) -> list[dict]:
        wanted, own = find_content_terms(row["claim"]), {a["text"] for a in row["articles"]}
        ranked = sorted(pool, key=lambda text: (text not in own, -len(terms[text] & wanted)))
        return [pool[text] for text in Random(0).sample(ranked[:_N_ARTICLES], _N_ARTICLES)]

    return [{**row, "articles": crowd(row), "gold_evidence": None} for row in rows]
