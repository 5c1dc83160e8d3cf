"""The stance model of version 0.1, so that pipelines saved by it give the same verdicts.

Only the loader imports this. That model reads each part against each article in a pass of its
own, reviews its words and sentences with plain cues, and weighs the articles' stances.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..baselines.passages import Part, Passage
from ..baselines.prefixes import find_content_terms, find_terms, to_term
from ..encoders.adapters import adapted
from ..encoders.base import Encoder, Encoding
from ..network.ehian import EHIAN
from ..network.layers import (
    attend,
    group,
    masked_mean,
    max_by,
    pad,
    pool,
    sentence_members,
    sum_by,
    sum_by_sentence,
)
from ..network.rule import (
    NEITHER,
    REFUTES,
    STANCES_BEHIND,
    SUPPORTED,
    SUPPORTS,
    UNVERIFIED,
    combine_parts,
    overruled,
    trust,
)
from ..network.settings import EHIANSettings, Settings
from ..network.tasks import Evidence, Inference
from ..network.types import Batch, Sizes
from ..schema.claims import STANCES
from ..text.selection import Selector
from ..text.terms import WORD, is_content
from .classifier.decoding import PassageScores, in_claim, score_passages
from .classifier.features import shared_chars
from .classifier.model import ClassifierModel
from .model import Scores
from .verdicts import Annotation, PartVerdict, make_questioned
from .words import Floats, join_runs, last_chars

# The values that the saved weights were trained and calibrated with.
_MAX_SWAY, _DOUBT_OF_LACKING, _CHANCE_LEAN = 0.25, 2.0, 0.05
_FIRST_READING_SHARE, _DOUBT_PRIOR, _MAX_LOSS = 0.25, -3.0, 0.75
_MIN_STATEMENT_LOGIT, _MIN_EVIDENCE, _MIN_DOUBT_SHARE = -2.2, 0.4, 0.5
_HIDDEN_WIDTH, _N_WORD_CUES, _N_SENTENCE_CUES = 32, 7, 6


def upgrade(cfg: dict[str, Any], files: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    """Bring a component of format 1 to format 2. `cfg` is changed in place."""
    cfg.pop("ranks")
    cfg["reads_windows"] = not cfg["built"]
    upgraded = dict(files)
    if f"{folder}adapters.safetensors" in files:
        # Those adapters changed DeBERTa's position vectors too, as stored weights do.
        adapters = safetensors.torch.load(files[f"{folder}adapters.safetensors"])
        weights = safetensors.torch.load(files[f"{folder}model.safetensors"])
        for name in (key.removesuffix(".up") for key in adapters if key.endswith(".up")):
            stored = weights[f"{name}.weight"]
            weights[f"{name}.weight"] = adapted(name, stored, adapters).to(stored.dtype)
        upgraded[f"{folder}model.safetensors"] = safetensors.torch.save(weights)
        upgraded[f"{folder}adapters.safetensors"] = safetensors.torch.save({})
        upgraded[f"{folder}reading.json"] = json.dumps({"n_full_layers": None}).encode()
    return upgraded


class _Output(NamedTuple):
    probs: Tensor
    """Before the review, each passage's logits."""
    sentence_logits: Tensor
    claim_attention: Tensor
    """The doubt about each token; before the review, as a logit."""
    passage_attention: Tensor
    statement_logits: Tensor
    passage_weights: Any = None
    stances: Any = None
    relevance: Any = None
    passage_probs: None = None
    own_probs: None = None


class ReleasedModel(ClassifierModel):
    reads_stances = True

    def __init__(self, encoder: Encoder, selector: Selector, settings: EHIANSettings) -> None:
        super().__init__(encoder, selector, _Network, settings)
        self.system_name = EHIAN.__name__

    def combine(self, probs: Tensor) -> Tensor:
        return combine_parts(probs)

    def make_batch(
        self, inputs: Sequence[Part], encoding: Encoding
    ) -> tuple[Batch, Tensor, Tensor]:
        batch = super().make_batch(inputs, encoding)
        by_char = (cues for part in inputs for cues in _word_cues(part))
        words = [c[last_chars(o)] for c, o in zip(by_char, encoding.claim_offsets, strict=True)]
        sentences = [_sentence_cues(part, p) for part in inputs for p in part.passages]

        def padded(rows: list[Floats]) -> Tensor:
            sizes = torch.tensor(list(map(len, rows)))
            return group(torch.as_tensor(np.concatenate(rows)), sizes).states.to(batch.matches)

        return batch, padded(words), padded(sentences)

    def decode(self, scores: Scores[Part]) -> Iterator[list[PartVerdict]]:
        output = scores.output
        passages = zip(
            score_passages(scores),
            output.stances.cpu().numpy(),
            output.relevance.tolist(),
            strict=True,
        )
        for part, probs, logit in zip(
            scores.inputs, output.probs.cpu(), output.statement_logits, strict=True
        ):
            found, stances, relevance = zip(*islice(passages, len(part.passages)), strict=True)
            label = int(probs.argmax())
            strengths = np.array(stances) * [[each.weight] for each in found]
            sides = {row: int(each.argmax()) for row, each in enumerate(stances)}
            sides |= {int(strengths[:, s].argmax()): s for s in STANCES_BEHIND.get(label, [])}
            evidence = [
                hit
                for row, each in enumerate(found)
                for hit in _evidence(each, stances[row], sides[row])
            ]
            is_open = label == UNVERIFIED
            against = found[int(np.argmax(relevance if is_open else strengths[:, REFUTES]))]
            words = [] if label == SUPPORTED else against.claim_words(part)
            spans = in_claim(part, join_runs(words, _MIN_DOUBT_SHARE))
            kind = "unsupported" if is_open else "contradicted"
            questioned = make_questioned(spans, kind, float(probs[label]))
            is_statement = not logit <= _MIN_STATEMENT_LOGIT
            yield [PartVerdict(part.span, probs, evidence, questioned, is_statement)]


def _evidence(scores: PassageScores, stances: Floats, side: int) -> Iterator[Annotation]:
    leaning = int(stances[:NEITHER].argmax()) if side == NEITHER else side
    for sentence, probability, share in scores.best_sentences():
        is_likely = probability * (1 - stances[NEITHER]) >= _MIN_EVIDENCE
        if is_likely or (side != NEITHER and share == 1):
            score = scores.weight * float(stances[leaning]) * share
            yield scores.evidence(sentence, score, STANCES[leaning])


class _Network(EHIAN):
    def __init__(self, settings: EHIANSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.task: Any = _StanceTask(settings, sizes)
        self.reviewer = _Review(sizes.input_width, settings.dropout)

    def forward(self, inputs: Any) -> Any:
        batch, word_cues, sentence_cues = inputs
        return self.reviewer(
            self.read(batch), batch, word_cues, sentence_cues, self.temperature
        )


class _StanceTask(nn.Module):
    """Read each article's stance, as a correction to the encoder's own logits."""

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        width = settings.width
        self.dropout = nn.Dropout(settings.dropout)
        self.claim_score = nn.Linear(width, 1)
        self.passage_score = nn.Linear(width, 1)
        self.hidden = nn.Linear(3 * width, width)
        self.encoder_scale = nn.Parameter(torch.ones(1))
        self.from_summary = nn.Linear(sizes.input_width, 3, bias=False)
        self.from_evidence = nn.Linear(width, 3)
        self.from_inference = nn.Linear(width, 3, bias=False)
        self.doubt = nn.Linear(2 * width, 1)
        self.statement = nn.Linear(width, 1)

    @torch.no_grad()
    def relevance(self, evidence: Evidence, batch: Batch) -> Tensor:
        logits, *_ = self._read_alone(evidence, batch)
        return (1 - logits.softmax(-1)[:, NEITHER]).clamp(min=1e-6)

    def forward(self, evidence: Evidence, inference: Inference, batch: Batch) -> _Output:
        logits, token_logits, passage_attention = self._read_alone(evidence, batch)
        in_context = self.from_inference(self.dropout(masked_mean(*inference.articles)))
        logits = logits + _MAX_SWAY * in_context.tanh()
        sizes = sum_by_sentence(torch.ones_like(token_logits), batch.sentence_ids).clamp(min=1)
        return _Output(
            probs=logits,
            sentence_logits=sum_by_sentence(token_logits, batch.sentence_ids) / sizes,
            claim_attention=self._doubts(evidence, batch),
            passage_attention=passage_attention,
            statement_logits=self._statements(evidence, batch),
        )

    def _doubts(self, evidence: Evidence, batch: Batch) -> Tensor:
        claim, interaction, _ = evidence.split()
        learned = self.doubt(torch.cat([claim.states, interaction.states], -1))
        matches = pad(batch.matches[:, None], batch.starts, batch.claim_lengths).states
        return (learned - _DOUBT_OF_LACKING * matches)[..., 0]

    def _statements(self, evidence: Evidence, batch: Batch) -> Tensor:
        logits = self.statement(masked_mean(*evidence.claim))[:, 0]
        groups = batch.part_ids, batch.n_parts
        return sum_by(logits, *groups) / sum_by(torch.ones_like(logits), *groups)

    def _read_alone(self, evidence: Evidence, batch: Batch) -> tuple[Tensor, ...]:
        claim, interaction, passage = evidence.split()
        token_logits = self.passage_score(passage.states)[..., 0]
        pooled_passage, passage_attention = attend(token_logits, passage)
        pooled_claim, _ = pool(self.claim_score, claim)
        pooled = torch.cat([pooled_claim, masked_mean(*interaction), pooled_passage], -1)
        logits = self.from_evidence(self.hidden(self.dropout(pooled)).tanh())
        if batch.summaries is not None and batch.stances is not None:
            # Scaled so that one learning rate suits this wide layer and the others.
            summaries = batch.summaries * batch.summaries.shape[-1] ** -0.25
            logits = logits + self.from_summary(self.dropout(summaries))
            logits = logits + self.encoder_scale * batch.stances
        return logits, token_logits, passage_attention


class _Marker(nn.Module):
    """Score a word or a sentence by the encoder's state for it, and by plain cues."""

    def __init__(self, input_width: int, n_cues: int, pace: float, dropout: float) -> None:
        super().__init__()
        self.scale = pace * input_width**-0.5
        self.dropout = nn.Dropout(dropout)
        self.from_states = nn.Linear(input_width, _HIDDEN_WIDTH)
        self.from_cues = nn.Linear(n_cues, _HIDDEN_WIDTH)
        self.output = nn.Linear(_HIDDEN_WIDTH + n_cues, 1)

    def forward(self, states: Tensor, cues: Tensor) -> Tensor:
        hidden = self.scale * self.from_states(self.dropout(states)) + 2 * self.from_cues(cues)
        return self.output(torch.cat([functional.gelu(hidden), cues], -1))[..., 0]


class _Review(nn.Module):
    """Score words and sentences again, and take the worst word's doubt from the support."""

    sharpness: Tensor

    def __init__(self, input_width: int, dropout: float) -> None:
        super().__init__()
        self.words = _Marker(input_width, _N_WORD_CUES, 12, dropout)
        self.sentences = _Marker(input_width, _N_SENTENCE_CUES, 4, dropout)
        self.sharpness = nn.Buffer(torch.zeros(input_width))

    def forward(
        self,
        first: _Output,
        batch: Batch,
        word_cues: Tensor,
        sentence_cues: Tensor,
        temperature: Tensor,
    ) -> _Output:
        claim = pad(batch.by_token(batch.states), batch.starts, batch.claim_lengths)
        doubts = self.words(claim.states, word_cues) + _DOUBT_PRIOR
        doubts = (doubts + _FIRST_READING_SHARE * first.claim_attention).sigmoid()
        sentence_cues = sentence_cues[:, : first.sentence_logits.shape[1]]
        sentences = self.sentences(_sentence_states(batch), sentence_cues)
        logits = first.probs / temperature
        if batch.summaries is not None:
            logits = (
                logits * (functional.normalize(batch.summaries) @ self.sharpness).exp()[:, None]
            )
        supports, refutes, neither = logits.softmax(-1).unbind(-1)
        doubt = _MAX_LOSS * (doubts * word_cues[..., 0]).amax(1)
        stances = torch.stack([supports * (1 - doubt), refutes, neither + supports * doubt], -1)
        probs, weights = _weigh_stances(
            stances, batch.credibility, batch.part_ids, batch.n_parts
        )
        return first._replace(
            probs=probs,
            sentence_logits=sentences + _FIRST_READING_SHARE * first.sentence_logits,
            claim_attention=doubts,
            passage_weights=weights,
            stances=stances,
            relevance=1 - neither,
        )


def _sentence_states(batch: Batch) -> Tensor:
    """(P, S, width): how each sentence's mean state differs from its passage's others."""
    sizes = sentence_members(batch.sentence_ids).sum(1).to(batch.states)
    # Padded states would be far larger than the states themselves.
    passages, tokens = (batch.sentence_ids >= 0).nonzero(as_tuple=True)
    rows = (batch.starts + batch.claim_lengths)[passages] + tokens
    sentences = passages * sizes.shape[1] + batch.sentence_ids[passages, tokens]
    sums = sum_by(batch.by_token(batch.states).index_select(0, rows), sentences, sizes.numel())
    means = sums.unflatten(0, sizes.shape) / sizes.clamp(min=1)[..., None]
    return means - masked_mean(means, sizes.clamp(max=1))[:, None]


def _weigh_stances(
    stances: Tensor, credibility: Tensor, part_ids: Tensor, n_parts: int
) -> tuple[Tensor, Tensor]:
    """Give each part's four probabilities, and how much each passage counted.

    stances: (P, 3) probabilities. A lone trusted passage gives the verdict its own.
    """
    supports, refutes = stances[:, SUPPORTS], stances[:, REFUTES]
    lean = supports - refutes
    believed = trust(credibility)
    outranked = overruled(credibility[None] - credibility[:, None])
    opposed = (part_ids[None] == part_ids[:, None]) & (lean[None] * lean[:, None] < 0)
    firmness = (lean.abs() - _CHANCE_LEAN).relu() / (1 - _CHANCE_LEAN)
    weights = believed * (1 - (outranked * opposed * firmness[None]).amax(1))

    pro = max_by(weights * lean.relu(), part_ids, n_parts)
    con = max_by(weights * (-lean).relu(), part_ids, n_parts)
    # What is left of an article that takes a side, but might take either.
    torn = believed * supports.minimum(refutes) / (1 - believed * lean.abs()).clamp(min=1e-6)
    either = max_by(torn.clamp(max=0.5), part_ids, n_parts)
    undecided = (1 - pro) * (1 - con)
    probs = [
        pro * (1 - con) + undecided * either,
        con * (1 - pro) + undecided * either,
        pro * con,
        undecided * (1 - 2 * either),
    ]
    return torch.stack(probs, -1), weights


def _word_cues(part: Part) -> Iterator[Floats]:
    """For each passage, give the cues of each character of the part; none for its context."""
    words = {word.lower() for passage in part.passages for word in WORD.findall(passage.text)}
    terms, is_cased = set(map(to_term, words)), not part.text[part.offset :].isupper()
    cues = np.zeros((len(part.text), _N_WORD_CUES), np.float32)
    for found in WORD.finditer(part.text, part.offset):
        word = found.group()
        is_name = is_cased and word[0].isupper() and found.start() > part.offset
        in_any = to_term(word) in terms, word.lower() in words
        cues[slice(*found.span()), :-1] = (
            True,
            is_content(word),
            is_name,
            word[0].isdigit(),
            *in_any,
        )
    for passage in part.passages:
        cues[:, -1] = shared_chars(part.text, passage.text) * cues[:, 0]
        yield cues.copy()


def _sentence_cues(part: Part, passage: Passage) -> Floats:
    wanted, last = find_content_terms(part.text), len(passage.sentences) - 1
    rows = []
    for place, (article, (start, end), _) in enumerate(passage.sentences):
        terms = find_terms(article.text[start:end])
        n_shared = len(terms & wanted)
        shares = n_shared / max(len(wanted), 1), n_shared / max(len(terms), 1)
        size = np.log1p(len(terms)) / 4
        rows.append((*shares, size, place / max(last, 1), place == 0, place == last))
    return np.array(rows, np.float32).reshape(-1, _N_SENTENCE_CUES)
