"""Split the network's output into the scores of each passage."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..encoders.base import Offsets
from ..network.rule import NEITHER
from ..text.passages import Passage
from .cues import Floats
from .model import Scores

Annotation = dict[str, Any]


@dataclass
class Reading:
    """The scores of one passage."""

    passage: Passage
    weight: float
    relevance: float
    stances: Floats | None
    sentence_logits: Floats
    claim_tokens: tuple[Offsets, Floats] | None
    """Scored by doubt, or by attention in a model that only ranks."""
    passage_tokens: tuple[Offsets, Floats]

    @property
    def side(self) -> int | None:
        assert self.stances is not None
        return None if (side := int(self.stances.argmax())) == NEITHER else side


def as_array(tensor: Tensor | None) -> Any:
    return None if tensor is None else tensor.cpu().numpy()


def read_scores(scores: Scores) -> Iterator[Reading]:
    """Yield nothing for a network that has no attention."""
    output = scores.output
    logits, doubts = output.stance_logits, output.doubt_logits
    weights, relevance, stances, sentences, claim_scores, passage_attention = map(
        as_array,
        (
            output.passage_weights,
            output.passage_weights if output.relevance is None else output.relevance,
            None if logits is None else logits.softmax(-1),
            output.sentence_logits,
            output.claim_attention if doubts is None else doubts.sigmoid(),
            output.passage_attention,
        ),
    )
    passages = (passage for part in scores.parts for passage in part.passages)
    for row, passage in enumerate(() if weights is None else passages):
        yield Reading(
            passage,
            float(weights[row]),
            float(relevance[row]),
            None if stances is None else stances[row],
            sentences[row, : len(passage.sentences)],
            None if claim_scores is None else (scores.claim_offsets[row], claim_scores[row]),
            (scores.passage_offsets[row], passage_attention[row]),
        )
