"""The sets of summaries, replies and cited sentences, each with the text that it came from."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import srsly

from spacy_ehian.schema.labels import NO_STATEMENT, REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.text.sentences import split_sentences

from .records import (
    Parts,
    Record,
    changed_spans,
    detokenize,
    held_out_ids,
    hold_out,
    single_part,
)

_EITHER = [REFUTED, UNVERIFIED]
_DEV_SHARE = 0.06
# BEGIN counts a speaker's own feelings as not attributable. Here they state nothing.
_PERSONAL = re.compile(r"\b(?:i|my|me|you|your|we)\b|[?!]", re.I)


def defacto(folder: Path) -> Parts:
    overlapping, records = held_out_ids(folder.name), []
    for part in ("train", "val", "test"):
        for row in srsly.read_jsonl(folder / f"{part}.jsonl"):
            if f"{part}:{row['doc_id']}" in overlapping:
                continue
            article, text, fixed = row["article"], row["candidate"], row["feedback"]["summary"]
            if not row["has_error"]:
                records.append(single_part(text, [article], [SUPPORTED], article))
            elif fixed.strip():
                labels = _EITHER if row["intrinsic_error"] else [UNVERIFIED]
                wrong = changed_spans(text, fixed) or None
                records.append(single_part(text, [article], labels, article, wrong))
                records.append(single_part(fixed, [article], [SUPPORTED], article))
    train, dev = hold_out(records, _DEV_SHARE, lambda record: record["group"])
    return {"train": train, "dev": dev}


def bump(folder: Path) -> Parts:
    overlapping, records = held_out_ids(folder.name), []
    for task in ("task1", "task2"):
        for row in srsly.read_json(folder / f"{task}_dataset.json"):
            if f"{task}:{row['article_id']}" in overlapping:
                continue
            right, wrong = (
                detokenize(row[f"{key}_summary"]) for key in ("reference", "edited")
            )
            if spans := changed_spans(wrong, right):
                records += [_summary(wrong, spans, row), _summary(right, [], row)]
    return {"train": records}


def factcg(folder: Path) -> Parts:
    return {
        "train": [
            single_part(
                row["text_b"][0], [row["text_a"]], [SUPPORTED] if row["orig_label"] else _EITHER
            )
            for row in srsly.read_jsonl(folder / "CG2C_doc.json")
        ]
    }


def begin(folder: Path) -> Parts:
    labels = {"Fully attributable": [SUPPORTED], "Generic": [NO_STATEMENT]}
    records = []
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                text, label = (
                    detokenize(row["response"]),
                    labels.get(row["begin_label"], _EITHER),
                )
                is_one = len(split_sentences(text, 1000)) == 1
                is_factual = label is not _EITHER or not _PERSONAL.search(text)
                if is_one and is_factual and len(row["knowledge"]) < 1000:
                    records.append(single_part(text, [detokenize(row["knowledge"])], label))
    return {"train": records}


def qags(folder: Path) -> Parts:
    records = []
    for name in ("cnndm", "xsum"):
        for row in srsly.read_jsonl(folder / f"mturk_{name}.jsonl"):
            for item in row["summary_sentences"]:
                [(vote, _)] = Counter(
                    response["response"] for response in item["responses"]
                ).most_common(1)
                records.append(_judged(item["sentence"], [row["article"]], vote == "yes"))
    return {"dev": records}


def attributionbench(folder: Path) -> Parts:
    records = []
    for row in srsly.read_jsonl(folder / "test_ood_all_subset_balanced.jsonl"):
        articles = [text for text in row["references"] if text.strip()]
        if row["src_dataset"] != "BEGIN" and articles:
            record = _judged(row["claim"], articles, row["attribution_label"] == "attributable")
            records.append({**record, "question": row["question"] or None})
    return {"dev": records}


def tofueval(folder: Path) -> Parts:
    given = srsly.read_jsonl(folder / "MeetingBank_ambiguity_annotated.json")
    transcripts = {row["summary"].strip(): "\n".join(row["doc"]) for row in given}
    with (folder / "meetingbank_factual_eval_test.csv").open(encoding="utf8") as file:
        rows = list(csv.DictReader(file))
    known = [(row["doc_id"], transcripts.get(row["summ_sent"].strip())) for row in rows]
    # A sentence can occur under two meetings, so each meeting takes the transcript that most of
    # its sentences lead to.
    by_meeting = dict(pair for pair, _ in reversed(Counter(known).most_common()) if pair[1])
    return {
        "test": [
            _judged(row["summ_sent"], [by_meeting[row["doc_id"]]], row["sent_label"] == "yes")
            for row in rows
        ]
    }


def memerag(folder: Path, language: str = "en") -> Parts:
    return {"dev" if language == "en" else "test": list(_memerag(folder / f"{language}.jsonl"))}


def _memerag(path: Path) -> Iterator[Record]:
    for row in srsly.read_jsonl(path):
        articles = [passage["text"] for passage in row["context"]]
        for item in row["answer"]:
            if item["factuality"] != "Challenging to determine":
                record = _judged(item["sentence"], articles, item["factuality"] == "Supported")
                yield {**record, "question": row["query"]}


def _judged(claim: str, articles: list, is_supported: bool) -> Record:
    return single_part(claim, articles, [SUPPORTED] if is_supported else _EITHER, articles[0])


def _summary(text: str, wrong: list[Record], row: Record) -> Record:
    parts = [
        {
            "start": start,
            "end": end,
            "label": _EITHER
            if any(start < s["end"] and s["start"] < end for s in wrong)
            else SUPPORTED,
        }
        for start, end in split_sentences(text, 1000)
    ]
    record = single_part(text, [row["article"]], _EITHER if wrong else [SUPPORTED], None, wrong)
    return {**record, "gold_parts": parts}
