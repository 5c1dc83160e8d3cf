"""Turn the reader's scores into each part's verdict, evidence and questioned words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ...encoders.base import Offsets
from ...network.reader import ReaderOutput
from ...network.rule import (
    MIXED,
    NEITHER,
    STANCES_BEHIND,
    SUPPORTED,
    UNVERIFIED,
    overruled,
    sides_of,
    trust,
)
from ...schema.claims import STANCES
from ...text.sentences import Span
from ...text.terms import WORD
from ...text.windows import Placed, Window
from ..model import Scores
from ..verdicts import Annotation, PartVerdict, make_evidence, make_questioned, quote
from ..words import SCORE_DIGITS, Floats, ScoredSpan, join_runs, score_words, top_words
from .alignment import in_source

# Skipping a false statement could make a claim supported, so this needs odds of 9 to 1.
MIN_STATEMENT_LOGIT = -2.2
# Beside an article's best sentence, others are shown if they are this likely to be evidence.
_MIN_EVIDENCE = 0.3
_MAX_SENTENCES_PER_ARTICLE = 3
# A word is questioned if it scores this share of its part's most doubted one.
_MIN_DOUBT_SHARE = 0.4
_WORD_OR_SIGN = re.compile(rf"{WORD.pattern}|[$€£¥%]")


class _PartScores(NamedTuple):
    probs: torch.Tensor
    unweighted: torch.Tensor
    side_credibility: torch.Tensor
    backers: NDArray[np.bool_]
    """(articles, 2)"""
    sentences: Floats
    """(sentences, 3)"""
    attention: Floats


def decode_windows(scores: Scores[Window]) -> Iterator[list[PartVerdict]]:
    output = ReaderOutput(*(tensor.cpu() for tensor in scores.output))
    windows = list(
        zip(scores.inputs, scores.claim_offsets, scores.passage_offsets, strict=True)
    )
    sizes = [
        (len(w.articles), len(w.sentences), len(a)) for w, _, a in windows for _ in w.parts
    ]
    ragged = output.backers, output.sentence_logits.softmax(-1), output.attention
    by_part = (
        np.split(values.numpy(), ends[:-1])
        for values, ends in zip(ragged, np.cumsum(sizes, 0).T, strict=True)
    )
    parts = map(
        _PartScores,
        output.probs,
        output.unweighted,
        output.side_credibility,
        *by_part,
        strict=True,
    )
    doubts = output.doubt_logits.sigmoid().split(list(map(len, scores.claim_offsets)))
    # Written so that a logit that is not a number counts as a statement, and is then refused.
    are_statements = iter((~(output.statement_logits <= MIN_STATEMENT_LOGIT)).tolist())
    for (window, claim_offsets, article_offsets), doubt in zip(windows, doubts, strict=True):
        decoder = _WindowDecoder(window, claim_offsets, article_offsets, doubt.numpy())
        yield [
            decoder.verdict(part, found)
            if is_statement
            else PartVerdict(part.span, found.probs, [], [], is_statement=False)
            for part, found, is_statement in zip(
                window.parts, parts, are_statements, strict=False
            )
        ]


class _WindowDecoder(NamedTuple):
    window: Window
    claim_offsets: Offsets
    article_offsets: Offsets
    doubts: Floats

    def verdict(self, part: Placed, scores: _PartScores) -> PartVerdict:
        label = int(scores.probs.argmax())
        evidence = list(self._evidence(scores))
        if label == SUPPORTED:
            return PartVerdict(part.span, scores.probs, evidence, [])
        words = self._words(self.window.claim_text, part, self.claim_offsets, self.doubts)
        questioned = make_questioned(
            join_runs(_as_shares(in_source(part, words)), _MIN_DOUBT_SHARE),
            "unsupported" if label == UNVERIFIED else "contradicted",
            float(scores.probs[label]),
        )
        closest = None
        if label == UNVERIFIED:
            nearest = self.window.sentences[int(scores.sentences[:, NEITHER].argmin())]
            closest = quote(self.window.articles[nearest.article], nearest.span)
        return PartVerdict(part.span, scores.probs, evidence, questioned, closest=closest)

    def _evidence(self, scores: _PartScores) -> Iterator[Annotation]:
        """Show each side that the articles take, even one that credibility discounts."""
        window, said = self.window, int(scores.unweighted.argmax())
        owners = np.array([sentence.article for sentence in window.sentences])
        credibility = torch.tensor([article.credibility for article in window.articles])
        for side in STANCES_BEHIND.get(said, []):
            counted = credibility.clamp(max=scores.side_credibility[side])
            weights = trust(counted) * sides_of(scores.unweighted)[side]
            if said == MIXED:
                weights *= 1 - overruled(scores.side_credibility[1 - side] - counted)
            probs, opposed = scores.sentences[:, side], scores.sentences[:, 1 - side]
            # A sentence has one stance, even in an article that takes both sides.
            if said == MIXED and (probs >= opposed).any():
                probs = np.where(probs >= opposed, probs, 0)
            shares = (probs / probs.max(initial=1e-30)).round(SCORE_DIGITS)
            is_backer = scores.backers[:, side]
            # Where other articles take this side, one that takes only the other is not shown.
            is_opposed = scores.backers[:, 1 - side] & ~is_backer & is_backer.any()
            for number, article in enumerate(window.articles):
                if is_opposed[number]:
                    continue
                rows = np.flatnonzero(owners == number)
                rows = rows[np.argsort(-shares[rows], kind="stable")][
                    :_MAX_SENTENCES_PER_ARTICLE
                ]
                for rank, row in enumerate(rows):
                    if probs[row] >= _MIN_EVIDENCE or (
                        rank == 0 and is_backer[number] and probs[row] > 0
                    ):
                        sentence, score = (
                            window.sentences[row],
                            float(weights[number] * shares[row]),
                        )
                        words = self._attended(sentence, scores.attention)
                        yield make_evidence(article, sentence.span, score, STANCES[side], words)

    def _attended(self, sentence: Placed, attention: Floats) -> list[ScoredSpan]:
        words = self._words(self.window.article_text, sentence, self.article_offsets, attention)
        source = self.window.articles[sentence.article].text
        return top_words(_as_shares(in_source(sentence, words)), source)

    @staticmethod
    def _words(text: str, placed: Placed, offsets: Offsets, scores: Floats) -> list[ScoredSpan]:
        span = Span(placed.offset, placed.offset + len(placed.excerpt.text))
        return score_words(text, span, offsets, scores, _WORD_OR_SIGN)


def _as_shares(words: list[ScoredSpan]) -> list[ScoredSpan]:
    """Scale scores again, since the top word may have been one that the user did not write."""
    top = max((word.score for word in words), default=0.0) or 1.0
    return [word._replace(score=round(word.score / top, SCORE_DIGITS)) for word in words]
