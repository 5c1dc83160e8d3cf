"""RAGTruth: chat models' answers, summaries and descriptions, with their wrong spans.

The wrong spans are the annotators'. Which sentences state nothing, and which sentences of
the passages bear on each, are model-labelled here, by patterns and by shared words.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import srsly

from spacy_ehian.schema.labels import NO_STATEMENT, REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.text.segments import split_segments
from spacy_ehian.text.terms import find_content_terms, find_terms

from .records import Parts, Record, gold_span, held_out_ids, hold_out

_DEV_SHARE = 0.1
_PASSAGE = re.compile(r"(?:\A|\n\n)passage \d:")
_SOURCES = r"(?:passages?|information|context|text)"
_STATES_NOTHING = re.compile(
    r"unable to (?:answer|provide|determine|give)|\bI (?:cannot|can't|hope|apologize)"
    r"|hope (?:this|that) helps|let me know|happy to help|\A(?:sure|certainly|of course)\W*\Z"
    r"|\Ahere(?: is| are|'s)\b.*:\Z|, here(?: is| are|'s)\b.*:\Z|\A(?:step|passage) \d+\W*\Z"
    rf"|{_SOURCES}(?: \d| provided| given)? (?:do|does) not (?:\w+ly )?"
    r"(?:provide|mention|contain|specify|include|give)",
    re.I,
)
_GOES_ON = re.compile(r", (?:but|only|however)|\bonly (?:mention|provide|state)", re.I)
# Sentences are a part's evidence if together they hold _SETTLES of its terms. Each must add
# _RELATED of them.
_SETTLES, _RELATED = 0.75, 0.25


def ragtruth_qa(folder: Path) -> Parts:
    sources = {
        row["source_id"]: row["source_info"]
        for row in srsly.read_jsonl(folder / "qa-train/QA.jsonl")
    }
    rows = [
        row
        for path in sorted(folder.glob("qa-train/*hallucination.jsonl"))
        for row in srsly.read_jsonl(path)
        if row["split"] == "train"
    ]
    records = [
        _answer(row["response"], row["labels"], sources[row["source_id"]]) for row in rows
    ]
    train, dev = hold_out(records, _DEV_SHARE, lambda record: record["group"])
    test = [
        _answer(row["output"], [{**s, **s["meta"]} for s in row["hall_info"]], row["context"])
        for row in srsly.read_jsonl(folder / "test/QA-test.jsonl")
    ]
    return {"train": list(map(_with_parts, train)), "dev": dev, "test": test}


def ragtruth_summaries(folder: Path) -> Parts:
    tested = held_out_ids("ragtruth_test_sources")
    overlapping = held_out_ids("ragtruth")
    records = list(_responses(folder / "test/ragtruth_summary.jsonl"))
    return {
        "dev": [
            r
            for r in records
            if r["group"] not in tested and str(r["group"]) not in overlapping
        ],
        "test": [record for record in records if record["group"] in tested],
    }


def ragtruth_records(folder: Path) -> Parts:
    return {"test": list(_responses(folder / "test/ragtruth_data2txt.jsonl"))}


def _responses(path: Path) -> Iterator[Record]:
    for row in srsly.read_jsonl(path):
        source = row["source"]
        text = source if isinstance(source, str) else json.dumps(source, ensure_ascii=False)
        for response in row["responses"]:
            yield _record(response["response"], response["labels"], [text], row["source_id"])


def _answer(text: str, spans: list[Record], source: Record) -> Record:
    passages = [passage.strip() for passage in _PASSAGE.split(source["passages"])[1:]]
    return {
        **_record(text, spans, passages, source["question"]),
        "question": source["question"],
    }


def _record(text: str, spans: list[Record], articles: list[str], group: object) -> Record:
    wrong = [
        {
            "start": span["start"],
            "end": min(span["end"], len(text)),
            "label": REFUTED if "Conflict" in span["label_type"] else UNVERIFIED,
        }
        for span in spans
    ]
    return {
        "claim": text,
        "articles": [{"text": article} for article in articles],
        "label": min((span["label"] for span in wrong), default=SUPPORTED),
        "gold_questioned": wrong,
        "group": group,
    }


def _with_parts(record: Record) -> Record:
    """Label each sentence of an answer, and add the evidence for it."""
    text, parts, evidence = record["claim"], [], []
    for number, segment in enumerate(split_segments(text, 1000)):
        sentence = segment.read(text).text
        spans = list(_find_evidence(find_content_terms(sentence), record["articles"]))
        wrong = [
            span["label"]
            for span in record["gold_questioned"]
            if min(span["end"], segment.end) - max(span["start"], segment.start) > 1
        ]
        if wrong:
            labels = [min(wrong)]
            spans = [{**span, "is_partial": True} for span in spans if REFUTED not in wrong]
        elif _STATES_NOTHING.search(sentence) and not _GOES_ON.search(sentence):
            labels, spans = [NO_STATEMENT], []
        elif any(not span.get("is_partial") for span in spans) and not sentence.endswith(":"):
            labels = [SUPPORTED]
        else:
            # Shared words do not show where a reworded sentence comes from.
            is_long = len(sentence.split()) > 8 and not sentence.endswith(":")
            labels = [SUPPORTED] if spans and is_long else [SUPPORTED, NO_STATEMENT]
            spans = []
        parts.append({"start": segment.start, "end": segment.end, "label": labels})
        evidence += [{**span, "part": number} for span in spans]
    return {**record, "gold_parts": parts, "gold_evidence": evidence}


def _find_evidence(wanted: set[str], articles: list[Record]) -> Iterator[Record]:
    """Yield the sentences that hold a part's terms, or a related article as partial."""
    for index, text in enumerate(article["text"] for article in articles):
        held = {
            s[:2]: find_terms(text[s.start : s.end]) & wanted for s in split_segments(text, 800)
        }
        chosen: list[tuple[int, int]] = []
        covered: set[str] = set()
        for span in sorted(held, key=lambda span: -len(held[span]))[:3]:
            if (
                len(held[span] - covered) >= max(2, _RELATED * len(wanted))
                or held[span] == wanted
            ):
                chosen.append(span)
                covered |= held[span]
        if chosen and len(covered) >= _SETTLES * len(wanted) and len(wanted) > 2:
            yield from (gold_span(index, span, SUPPORTED) for span in chosen)
        elif len(find_terms(text) & wanted) >= 2 * _RELATED * len(wanted) or chosen:
            yield {**gold_span(index, (0, len(text)), SUPPORTED), "is_partial": True}
