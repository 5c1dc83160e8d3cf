"""Turn encoded passages into the network's batch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..encoders.base import Encoding, Offsets
from ..network.types import Batch
from ..reading.selection import Part, Passage
from ..reading.sources import SOURCE_WIDTH, SourceFacts
from ..reading.terms import WORD, find_terms, to_term


def make_batch(
    parts: Sequence[Part],
    encoding: Encoding,
    facts: SourceFacts | None,
    mark_matches: bool,
    device: torch.device,
) -> Batch:
    pairs = [(part, passage) for part in parts for passage in part.passages]
    longest = max(1, *map(len, encoding.passage_offsets))
    sentence_ids = np.full((len(pairs), longest), -1)
    matches = []
    for row, (part, passage) in enumerate(pairs):
        offsets = encoding.passage_offsets[row]
        sentence_ids[row, : len(offsets)] = _sentence_ids(passage, offsets)
        if mark_matches:
            matches.append(_matches(part.text, encoding.claim_offsets[row], passage.text))
            matches.append(_matches(passage.text, offsets, part.text))
    articles = [passage.article for _, passage in pairs]

    def tensor(values: object, dtype: torch.dtype = torch.long) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=device)

    return Batch(
        states=encoding.states.to(device),
        matches=tensor(
            np.concatenate(matches) if matches else np.zeros(len(encoding.states)),
            torch.float32,
        ),
        claim_lengths=tensor([len(offsets) for offsets in encoding.claim_offsets]),
        passage_lengths=tensor([len(offsets) for offsets in encoding.passage_offsets]),
        sentence_ids=tensor(sentence_ids),
        part_ids=tensor([i for i, part in enumerate(parts) for _ in part.passages]),
        sources=tensor(
            [facts.vector(a) if facts else [0.0] * SOURCE_WIDTH for a in articles],
            torch.float32,
        ),
        credibility=tensor([article.credibility for article in articles], torch.float32),
        summaries=None if encoding.summaries is None else encoding.summaries.to(device),
        stances=None if encoding.stances is None else encoding.stances.to(device),
    )


def last_chars(offsets: Offsets) -> Offsets:
    """Place each token by its last character: its first may be the space before it."""
    return np.maximum(offsets[:, 1] - 1, 0)


def _sentence_ids(passage: Passage, offsets: Offsets) -> Offsets:
    starts = [sentence.offset for sentence in passage.sentences]
    return np.searchsorted(starts, last_chars(offsets), side="right") - 1


def _matches(text: str, offsets: Offsets, other: str) -> NDArray[np.bool_]:
    terms = find_terms(other)
    shared = np.zeros(len(text), dtype=bool)
    for word in WORD.finditer(text):
        if to_term(word.group()) in terms:
            shared[word.start() : word.end()] = True
    return shared[last_chars(offsets)]
