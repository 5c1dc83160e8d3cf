"""Turn a classifier's attention into ranked evidence, and the claim's salient words."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from ...baselines.passages import Part, Passage, Sentence
from ...encoders.base import Offsets
from ...text.sentences import Span
from ..model import Scores
from ..verdicts import Annotation, PartVerdict, make_evidence, make_questioned
from ..words import SCORE_DIGITS, Floats, ScoredSpan, score_words, top_words

_MAX_SENTENCES_PER_ARTICLE = 3
# A sentence is evidence if it scores at least this share of its article's best sentence.
_MIN_SENTENCE_SHARE = 0.6


class PassageScores(NamedTuple):
    """What the network gave one passage. The `_tokens` fields hold offsets and attention."""

    passage: Passage
    weight: float
    sentence_logits: Floats
    claim_tokens: tuple[Offsets, Floats] | None
    passage_tokens: tuple[Offsets, Floats]

    def best_sentences(self) -> Iterator[tuple[Sentence, float, float]]:
        """Yield the best sentences, each with its probability and its share of the top one."""
        log_probs = -np.logaddexp(0, -self.sentence_logits)
        shares = np.exp(log_probs - log_probs.max()).round(SCORE_DIGITS)
        for i in np.argsort(-shares, kind="stable")[:_MAX_SENTENCES_PER_ARTICLE]:
            yield self.passage.sentences[i], float(np.exp(log_probs[i])), float(shares[i])

    def evidence(self, sentence: Sentence, score: float, stance: str | None) -> Annotation:
        article, span, offset = sentence
        text, place = self.passage.text, Span(offset, offset + span.end - span.start)
        words = top_words(score_words(text, place, *self.passage_tokens), text)
        moved = [word.shifted(span.start - offset) for word in words]
        return make_evidence(article, span, score, stance, moved)

    def claim_words(self, part: Part) -> list[ScoredSpan]:
        if self.claim_tokens is None:
            return []
        return score_words(part.text, Span(part.offset, len(part.text)), *self.claim_tokens)


def decode_parts(scores: Scores[Part]) -> Iterator[PartVerdict]:
    output, passages = scores.output, score_passages(scores)
    sentence_weights = _as_array(output.claim_sentence_weights)
    for row, (part, probs) in enumerate(zip(scores.inputs, output.probs.cpu(), strict=True)):
        part_passages = list(islice(passages, len(part.passages)))
        evidence = [
            passage.evidence(sentence, passage.weight * share, None)
            for passage in part_passages
            for sentence, _, share in passage.best_sentences()
            if share >= _MIN_SENTENCE_SHARE
        ]
        salient: list[ScoredSpan] = []
        if sentence_weights is not None:
            weighted = zip(part.sentences, sentence_weights[row], strict=False)
            salient = [ScoredSpan(*span, float(weight)) for span, weight in weighted]
        elif part_passages:
            strongest = max(part_passages, key=lambda passage: passage.weight)
            salient = in_claim(part, top_words(strongest.claim_words(part), part.text))
        yield PartVerdict(part.span, probs, evidence, make_questioned(salient, "salient", 1))


def score_passages(scores: Scores[Part]) -> Iterator[PassageScores]:
    """Yield each passage's scores, or nothing if the network has no attention."""
    output = scores.output
    fields = "passage_weights", "sentence_logits", "claim_attention", "passage_attention"
    weights, sentences, claims, attention = (
        _as_array(getattr(output, name)) for name in fields
    )
    passages = (passage for part in scores.inputs for passage in part.passages)
    for row, passage in enumerate(() if weights is None else passages):
        yield PassageScores(
            passage,
            float(weights[row]),
            sentences[row, : len(passage.sentences)],
            None if claims is None else (scores.claim_offsets[row], claims[row]),
            (scores.passage_offsets[row], attention[row]),
        )


def in_claim(part: Part, spans: list[ScoredSpan]) -> list[ScoredSpan]:
    """Move spans from a part's text, which may start with context, to the claim's text."""
    return [span.shifted(part.span.start - part.offset) for span in spans]


def _as_array(tensor: Tensor | None) -> Any:
    return None if tensor is None else tensor.cpu().numpy()
