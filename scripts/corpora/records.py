"""What the converters share: reading and writing rows, building articles and splitting."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import srsly

from spacy_ehian.claim_files.json_files import write_lines
from spacy_ehian.files import replacing
from spacy_ehian.schema.labels import DEFAULT_LABELS, UNVERIFIED
from spacy_ehian.text.terms import WORD

Record = dict[str, Any]
Parts = dict[str, list[Record]]

DEV_SHARE = 0.18
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def load_table(kind: str, path: Path, **options: object) -> list[Record]:
    """Read a "json" or "csv" file whose rows share one schema."""
    import datasets

    datasets.disable_progress_bars()
    # `load_dataset` would report each use to the hub; these readers are local.
    read = getattr(datasets.Dataset, f"from_{kind}")
    try:
        return read(str(path), **options).to_list()
    except (datasets.exceptions.DatasetsError, ValueError) as error:
        raise ValueError(
            f"{path} has no rows that can be read: {error.__cause__ or error}"
        ) from None


def write(parts: Parts, folder: Path) -> None:
    for name, records in parts.items():
        path = folder / f"{name}.jsonl"
        with replacing(path) as file:
            write_lines(records, file)
        print(f"Wrote {len(records):,} claims to {path}")


def stable_hash(value: object) -> str:
    """Give a hash that is the same on every machine, for orders that look random."""
    return hashlib.sha256(str(value).encode()).hexdigest()


def hold_out(
    records: Sequence[Record], share: float, key: Callable[[Record], object]
) -> tuple[list[Record], list[Record]]:
    """Give the rest, and about `share` of the records. Those with one key stay together."""
    groups = defaultdict(list)
    for record in records:
        groups[stable_hash(key(record))].append(record)
    rest: list[Record] = []
    held: list[Record] = []
    for _, group in sorted(groups.items()):
        fits = len(held) + len(group) / 2 <= share * len(records)
        (held if fits else rest).extend(group)
    return rest, held


def split(
    records: Sequence[Record], test_share: float, key: Callable[[Record], object]
) -> Parts:
    rest, test = hold_out(records, test_share, key)
    train, dev = hold_out(rest, DEV_SHARE, key)
    return {"train": train, "dev": dev, "test": test}


def join_sentences(
    sentences: Iterable[str], separator: str = " "
) -> tuple[str, list[tuple[int, int]]]:
    """Make one text of sentences, and give the offsets of each."""
    stripped = [sentence.strip() for sentence in sentences]
    spans, start = [], 0
    for sentence in stripped:
        spans.append((start, start + len(sentence)))
        start += len(sentence) + len(separator)
    return separator.join(stripped), spans


def gold_span(article: int, span: tuple[int, int], label: str) -> Record:
    stance = {"supported": "supports", "refuted": "refutes"}[label]
    return {"article": article, "start": span[0], "end": span[1], "stance": stance}


def single_part(
    claim: str,
    articles: Sequence[str],
    labels: list[str],
    group: object = None,
    questioned: list[Record] | None = None,
) -> Record:
    """Make a record whose gold allows any of `labels`."""
    return {
        "claim": claim,
        "articles": [{"text": text} for text in articles],
        "label": labels[-1] if labels[-1] in DEFAULT_LABELS else UNVERIFIED,
        "gold_parts": [{"start": 0, "end": len(claim), "label": labels}],
        "gold_questioned": questioned,
        "group": stable_hash(group)[:8],
    }


def changed_spans(text: str, other: str) -> list[Record]:
    """Give the runs of words in `text` that `other` does not have in their place."""
    words, others = (list(WORD.finditer(version)) for version in (text, other))
    first, second = ([word[0].lower() for word in matches] for matches in (words, others))
    matcher = SequenceMatcher(None, first, second)
    return [
        {"start": words[start].start(), "end": words[end - 1].end()}
        for change, start, end, *_ in matcher.get_opcodes()
        if change != "equal" and end > start
    ]


def detokenize(text: str) -> str:
    """Undo the spacing and the bracket codes of a tokenized set."""
    text = re.sub(r"-[LR][RS]B-", lambda code: _BRACKETS[code[0]], text)
    text = re.sub(r"`` ?| ?''", '"', text.replace("\ufffd", " "))
    return re.sub(r" +(?=[.,;:!?%)\]]|'s\b|n't\b)|(?<=[(\[$£]) +", "", text).strip()


def held_out_ids(name: str) -> set[Any]:
    """Give a list from held_out_ids.json.

    It names RAGTruth's test sources, or a set's documents that are also in a test set.
    """
    return set(srsly.read_json(Path(__file__).with_name("held_out_ids.json"))[name])
