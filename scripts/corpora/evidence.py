"""Convert the evidence sets, each into its fixed train, dev and test parts."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import srsly

from spacy_ehian.schema.labels import MIXED, SUPPORTED, UNVERIFIED, meaning_of

from .records import (
    DEV_SHARE,
    Parts,
    Record,
    gold_span,
    hold_out,
    join_sentences,
    load_table,
    split,
    stable_hash,
)

_MARKER = r"<\|\w+\|>"
_CITATION = re.compile(rf"\s*[\[(](?:[\s\d,;–-]*{_MARKER})+[\s\d,;–-]*[\])]|\s*{_MARKER}[;,]?")
_WICE_TITLE = "(meta data) TITLE: "


def verdict_of(stances: set[str]) -> str:
    """Give the label of a claim whose articles have these labels."""
    decided = stances - {UNVERIFIED}
    return MIXED if len(decided) > 1 else next(iter(decided), UNVERIFIED)


def scifact(folder: Path) -> Parts:
    train, test = _read_cited(folder)
    tested = {document for record in test for document in record["group"]}
    unseen = [record for record in train if tested.isdisjoint(record["group"])]
    train, dev = hold_out(unseen, DEV_SHARE, lambda record: min(record["group"]))
    return {"train": train, "dev": dev, "test": test}


def citation_integrity(folder: Path) -> Parts:
    train, test = _read_cited(folder)
    for record in train + test:
        record["claim"] = _CITATION.sub("", record["claim"]).strip()
        # The files always mark the first sentence, but the label is for the whole text.
        for span in record["gold_evidence"]:
            span.update(start=0, end=len(record["articles"][span["article"]]["text"]))
    # A document's number divided by 1,000 identifies the cited paper.
    train, dev = hold_out(train, DEV_SHARE / 2, lambda record: record["group"][0] // 1000)
    return {"train": train, "dev": dev, "test": test}


def climate_fever(folder: Path) -> Parts:
    records = []
    for row in load_table("json", folder / "climate-fever.jsonl"):
        snippets = [
            (item["article"], item["evidence"], meaning_of(item["evidence_label"]))
            for item in row["evidences"]
        ]
        record = from_snippets(row["claim_id"], row["claim"], snippets)
        records.append({**record, "label": meaning_of(row["claim_label"])})
    return split(records, 0.3, lambda record: record["claim"].casefold())


def fm2(folder: Path) -> Parts:
    records = []
    for row in load_table("json", folder / "dev.jsonl"):
        gold = {item["text"] for item in row["gold_evidence"]}
        texts = gold | {item["text"] for item in row["retrieved_evidence"]}
        page, label = row["wikipedia_page"], meaning_of(row["label"])
        snippets = [
            (page, text, label if text in gold else UNVERIFIED)
            for text in sorted(texts, key=lambda text: stable_hash(row["id"] + text))
        ]
        records.append({**from_snippets(row["id"], row["text"], snippets), "group": page})
    return split(records, 0.3, lambda record: record["group"])


def healthver(folder: Path) -> Parts:
    records = []
    for row in load_table("csv", folder / "healthver_dev.csv"):
        snippet = (None, row["evidence"], meaning_of(row["label"]))
        record = from_snippets(row["id"], row["claim"].strip(), [snippet])
        records.append({**record, "group": row["question"]})
    return split(records, 0.3, lambda record: record["group"])


def wice(folder: Path) -> Parts:
    records = []
    for row in load_table("json", folder / "dev.jsonl"):
        lines = [line.removeprefix(_WICE_TITLE) for line in row["evidence"]]
        text, spans = join_sentences(lines, "\n")
        supported = row["label"] == SUPPORTED
        gold = {int(i) for group in row["supporting_sentences"] for i in group}
        records.append(
            {
                "id": row["meta"]["id"],
                "claim": row["claim"],
                "articles": [{"text": text}],
                "label": SUPPORTED if supported else UNVERIFIED,
                "gold_evidence": [
                    gold_span(0, spans[i], SUPPORTED) for i in sorted(gold) if supported
                ],
                "group": row["meta"]["claim_title"],
            }
        )
    return split(records, 0.4, lambda record: record["group"])


def fever_symmetric(folder: Path) -> Parts:
    return {
        "test": [
            from_snippets(
                row["id"],
                row["claim"],
                [(None, row["evidence"], meaning_of(row["gold_label"]))],
            )
            for row in srsly.read_jsonl(folder / "fever_symmetric_dev.jsonl")
        ]
    }


def averitec(folder: Path) -> Parts:
    records = []
    for index, row in enumerate(srsly.read_json(folder / "dev.json")):
        articles = [
            {
                "text": " ".join(
                    [question["question"], answer["answer"]]
                    + ([f"({why})"] if (why := answer.get("boolean_explanation")) else [])
                ),
                "source": answer["source_url"] or None,
            }
            for question in row["questions"]
            for answer in question["answers"]
        ]
        label = meaning_of(row["label"])
        records.append(
            {"id": index, "claim": row["claim"], "articles": articles, "label": label}
        )
    return {"test": records}


def from_snippets(
    claim_id: object, claim: str, snippets: Sequence[tuple[str | None, str, str]]
) -> Record:
    """Make a record whose articles are snippets, each a title, a text and a label."""
    return {
        "id": claim_id,
        "claim": claim,
        "articles": [{"text": text, "title": title} for title, text, _ in snippets],
        "label": verdict_of({label for _, _, label in snippets}),
        "gold_evidence": [
            gold_span(index, (0, len(text)), label)
            for index, (_, text, label) in enumerate(snippets)
            if label != UNVERIFIED
        ],
    }


def _read_cited(folder: Path) -> tuple[list[Record], list[Record]]:
    """Read the train and dev claims of a set in SciFact's layout."""
    corpus = {row["doc_id"]: row for row in load_table("json", folder / "corpus.jsonl")}

    def convert(row: Record) -> Record:
        cited = list(dict.fromkeys([*row["cited_doc_ids"], *map(int, row["evidence"])]))
        articles, gold, labels = [], [], set()
        for index, document in enumerate(cited):
            text, spans = join_sentences(corpus[document]["abstract"])
            articles.append({"text": text, "title": corpus[document]["title"] or None})
            for rationale in row["evidence"].get(str(document), []):
                labels.add(label := meaning_of(rationale["label"]))
                gold += [gold_span(index, spans[i], label) for i in rationale["sentences"]]
        return {
            "id": row["id"],
            "claim": row["claim"],
            "articles": articles,
            "label": verdict_of(labels),
            "gold_evidence": gold,
            "group": cited,
        }

    # The claims' evidence is keyed by document, so they have no schema for `datasets`.
    train, dev = (
        [convert(row) for row in srsly.read_jsonl(folder / f"claims_{part}.jsonl")]
        for part in ("train", "dev")
    )
    return train, dev


EVIDENCE_SETS: dict[str, Callable[[Path], Parts]] = {
    "scifact": scifact,
    "citation-integrity": citation_integrity,
    "climate-fever": climate_fever,
    "fm2": fm2,
    "healthver": healthver,
    "wice": wice,
    "fever-symmetric": fever_symmetric,
    "averitec": averitec,
}
