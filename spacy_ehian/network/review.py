"""A second look at what the stance task has read: its words, its sentences, its confidence.

An NLI model often finds a long claim supported though one name or figure is wrong. So a
passage's support falls with the doubt about the claim's most doubted word.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layers import masked_mean, pad, safe_log, sentence_members, sum_by
from .rule import weigh_stances
from .types import N_SENTENCE_CUES, N_WORD_CUES, Batch, Output

_HIDDEN_WIDTH = 32
# The layers' own scores are too sure of what they were trained on, so they count in part.
_FIRST_READING_SHARE = 0.25
# Most words are not in doubt.
_DOUBT_PRIOR = -3.0
# Of the support, for a word that is surely in doubt. Annotators often forgive one.
_MAX_LOSS = 0.75


class Marker(nn.Module):
    """Score a word or a sentence by the encoder's state for it, and by plain cues."""

    def __init__(self, input_width: int, n_cues: int, pace: float, dropout: float) -> None:
        """pace: How fast it learns from the states. The fewer examples, the lower."""
        super().__init__()
        self.scale = pace * input_width**-0.5
        self.dropout = nn.Dropout(dropout)
        self.from_states = nn.Linear(input_width, _HIDDEN_WIDTH)
        self.from_cues = nn.Linear(n_cues, _HIDDEN_WIDTH)
        self.output = nn.Linear(_HIDDEN_WIDTH + n_cues, 1)

    def forward(self, states: Tensor, cues: Tensor) -> Tensor:
        hidden = self.scale * self.from_states(self.dropout(states)) + 2 * self.from_cues(cues)
        return self.output(torch.cat([functional.gelu(hidden), cues], -1))[..., 0]


class Review(nn.Module):
    sharpness: Tensor

    def __init__(self, input_width: int, dropout: float) -> None:
        super().__init__()
        self.words = Marker(input_width, N_WORD_CUES, 12, dropout)
        self.sentences = Marker(input_width, N_SENTENCE_CUES, 4, dropout)
        # Lowers the temperature for the kinds of pair that the model reads well.
        self.sharpness = nn.Buffer(torch.zeros(input_width))

    def forward(self, output: Output, batch: Batch) -> Output:
        assert output.doubt_logits is not None
        assert output.sentence_logits is not None
        assert batch.word_cues is not None
        assert batch.sentence_cues is not None
        claim = pad(batch.by_token(batch.states), batch.starts, batch.claim_lengths)
        doubts = self.words(claim.states, batch.word_cues) + _DOUBT_PRIOR
        n_sentences = output.sentence_logits.shape[1]
        sentences = self.sentences(
            _sentence_states(batch), batch.sentence_cues[:, :n_sentences]
        )
        return output._replace(
            doubt_logits=doubts + _FIRST_READING_SHARE * output.doubt_logits,
            sentence_logits=sentences + _FIRST_READING_SHARE * output.sentence_logits,
        )

    def decide(self, output: Output, batch: Batch, temperature: Tensor) -> Output:
        """Calibrate the stances, take the doubt from their support, and apply the rule."""
        assert output.stance_logits is not None
        assert output.doubt_logits is not None
        assert batch.word_cues is not None
        logits = output.stance_logits / temperature
        if batch.summaries is not None:
            logits = (
                logits * (functional.normalize(batch.summaries) @ self.sharpness).exp()[:, None]
            )
        supports, refutes, neither = logits.softmax(-1).unbind(-1)
        is_judged = batch.word_cues[..., 0]
        doubt = _MAX_LOSS * (output.doubt_logits.sigmoid() * is_judged).amax(1)
        stances = torch.stack([supports * (1 - doubt), refutes, neither + supports * doubt], -1)
        probs, weights = weigh_stances(
            stances, batch.credibility, batch.part_ids, batch.n_parts
        )
        return output._replace(
            probs=probs,
            passage_weights=weights,
            relevance=1 - neither,
            stance_logits=safe_log(stances),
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
