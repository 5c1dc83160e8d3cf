"""Train the ranker, which chooses the sentences to read, on gold evidence."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from spacy_ehian.encoders.pair import PairEncoder
from spacy_ehian.files import replacing
from spacy_ehian.pipeline.model import save_weights
from spacy_ehian.pipeline.reader.model import ReaderModel
from spacy_ehian.schema.claims import Claim
from spacy_ehian.text.articles import usable_articles
from spacy_ehian.text.ranker import Candidates, Ranker, match_terms
from spacy_ehian.text.sentences import Span

from ..corpora.records import Record, stable_hash

_MIN_SENTENCES = 3
# A part with more candidates than this weighs no more for it.
_FULL_WEIGHT = 15
_N_PASSES, _BATCH_SIZE, _RATE = 12, 512, 0.01


class _Sentences(NamedTuple):
    features: Tensor
    gists: Tensor
    labels: Tensor
    weights: Tensor


def train_ranker(model: ReaderModel, records: list[Record], folder: Path) -> dict[str, Tensor]:
    """Give its weights, from `folder` if an earlier run has left them there."""
    run = model.encoder.name, [record["claim"] for record in records]
    path = folder / f"ranker-{stable_hash(run)[:16]}.safetensors"
    if not path.exists():
        weights = save_weights(_fit(model, records))
        with replacing(path) as file:
            file.write(weights)
    return safetensors.torch.load(path.read_bytes())


def _fit(model: ReaderModel, records: Iterable[Record]) -> Ranker:
    found = (each for record in records for each in _labelled(model, record))
    features, gists, labels, weights = map(torch.cat, zip(*found, strict=True))
    ranker = Ranker(gists.shape[1])
    optimizer = torch.optim.AdamW(ranker.parameters(), _RATE, weight_decay=0.1)
    batches = [
        rows
        for _ in range(_N_PASSES)
        for rows in torch.randperm(len(labels)).split(_BATCH_SIZE)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for rows in batches:
        logits = ranker(features[rows], gists[rows].float())
        functional.binary_cross_entropy_with_logits(
            logits, labels[rows], weights[rows]
        ).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    print(f"Trained the ranker on {len(labels):,} sentences")
    return ranker


def _labelled(model: ReaderModel, record: Record) -> Iterator[_Sentences]:
    """For each part that has evidence, yield its candidates and which of them are gold."""
    assert isinstance(model.encoder, PairEncoder)
    articles = usable_articles(record["articles"], None, {})
    selection = model.selection(Claim(record["claim"], articles, record.get("question") or ""))
    index, gold_parts = selection.index, record.get("gold_parts")
    if len(index) < _MIN_SENTENCES or (len(selection.parts) > 1 and not gold_parts):
        return
    for part in selection.parts:
        evidence = [
            span
            for span in record.get("gold_evidence") or ()
            if not gold_parts or _overlaps(gold_parts[span["part"]], part.span)
        ]
        query = selection.query(part)
        positions = selection.candidates(match_terms(index, query))
        labels = [
            any(
                span["article"] == index.articles[index.owners[position]].index
                and _overlaps(span, Span(*index.segments[position][:2]))
                for span in evidence
            )
            for position in positions
        ]
        if any(labels):
            candidates = Candidates(index, positions, model.encoder.embed_words)
            weights = torch.full((len(labels),), min(_FULL_WEIGHT / len(labels), 1.0))
            features, gists = candidates.describe(query), candidates.gists.half()
            yield _Sentences(features, gists, torch.tensor(labels).float(), weights)


def _overlaps(span: Record, other: Span) -> bool:
    return span["start"] < other.end and other.start < span["end"]
