"""Turn encoded passages into a classifier's batch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...baselines.ngrams import NgramModel
from ...baselines.passages import Part
from ...baselines.prefixes import WORD, find_terms, to_term
from ...baselines.vocabulary import Vocabulary, domains_of, speaker_of
from ...encoders.base import Encoding, Offsets
from ...network.types import Batch
from ...schema.sources import SOURCE_WIDTH, SourceFacts
from ..words import last_chars


def make_batch(
    parts: Sequence[Part],
    encoding: Encoding,
    vocabulary: Vocabulary,
    ngrams: NgramModel,
    facts: SourceFacts | None,
    marks_matches: bool,
    device: torch.device,
) -> Batch:
    """Make the network's input from the parts and their encoded passages.

    facts: The tables for the source vectors, or None to leave those vectors at zero.
    marks_matches: Whether to mark the tokens whose word is in both texts of a pair.
    """
    pairs = [(part, passage) for part in parts for passage in part.passages]
    rows = list(zip(pairs, encoding.claim_offsets, encoding.passage_offsets, strict=True))
    sentence_ids = _sentence_ids(
        [
            ([s.offset for s in passage.sentences], token_offsets)
            for (_, passage), _, token_offsets in rows
        ]
    )
    claim_sentence_ids = _sentence_ids(
        [
            ([part.offset + s.start - part.span.start for s in part.sentences], token_offsets)
            for (part, passage), token_offsets, _ in rows
            if passage is part.passages[0]
        ]
    )
    matches = []
    for (part, passage), claim_offsets, passage_offsets in rows if marks_matches else ():
        matches.append(shared_chars(part.text, passage.text)[last_chars(claim_offsets)])
        matches.append(shared_chars(passage.text, part.text)[last_chars(passage_offsets)])
    n_tokens = sum(map(len, [*encoding.claim_offsets, *encoding.passage_offsets]))
    articles = [passage.article for _, passage in pairs]
    summaries, stances = encoding.summaries, encoding.stances

    def tensor(values: object, dtype: torch.dtype = torch.long) -> Tensor:
        # A blocking copy would wait for the GPU, which is slow if other processes use it.
        return torch.as_tensor(values, dtype=dtype).to(device, non_blocking=True)

    return Batch(
        states=encoding.states.to(device),
        matches=tensor(
            np.concatenate(matches) if matches else np.zeros(n_tokens),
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
        state_rows=None if encoding.state_rows is None else encoding.state_rows.to(device),
        summaries=None if summaries is None else tensor(summaries, torch.float32),
        stances=None if stances is None else tensor(stances, torch.float32),
        claim_sentence_ids=tensor(claim_sentence_ids),
        domains=tensor(
            [vocabulary.domains.get(name, 0) for part in parts for name in domains_of(part)]
        ),
        speakers=tensor([vocabulary.speakers.get(speaker_of(part), 0) for part in parts]),
        ngram_logits=tensor(ngrams.logits(parts), torch.float32) if ngrams.weights else None,
    )


def shared_chars(text: str, other: str) -> NDArray[np.bool_]:
    """Say for each character of `text` whether its word is also in `other`."""
    terms = find_terms(other)
    shared = np.zeros(len(text), dtype=bool)
    for word in WORD.finditer(text):
        shared[word.start() : word.end()] = to_term(word.group()) in terms
    return shared


def _sentence_ids(texts: list[tuple[list[int], Offsets]]) -> Offsets:
    """Give each token's sentence number, or -1 for padding and for tokens before the first.

    texts: For each text, the starts of its sentences and the offsets of its tokens.
    """
    ids = np.full((len(texts), max(1, *(len(offsets) for _, offsets in texts))), -1)
    for row, (starts, offsets) in zip(ids, texts, strict=True):
        row[: len(offsets)] = np.searchsorted(starts, last_chars(offsets), side="right") - 1
    return ids
