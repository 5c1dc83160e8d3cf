"""EHIAN as a reader of windows: what each article, and all together, say of each part.

Equation numbers are those of Wu et al. (2020). Shapes use B for windows, C and A for the tokens
of the claim and of the articles, P for parts, S for sentences and N for articles.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from .layers import AttentionBlock, Tokens, mask_bias, safe_log
from .rule import NEITHER, find_backers, side_credibility, weigh
from .settings import EHIANSettings

# Windows are read in groups of at most this many tokens, with padding.
_CPU_GROUP_TOKENS, _GPU_GROUP_TOKENS = 2048, 24_000
_MAX_SHARPNESS = 30.0
_TINY = 1e-12


class WindowInput(NamedTuple):
    """All but the states stay on the CPU, so that a GPU gets them in a few copies."""

    states: Tensor
    """(C + A, width): the claim's tokens, then the articles'."""
    part_ids: Tensor
    """(C,): each token's part, or -1 for context."""
    sentence_ids: Tensor
    """(A,): each token's sentence, or -1 for titles and marks."""
    article_ids: Tensor
    """(S,)"""
    credibility: Tensor
    """(N,)"""
    n_parts: int


class ReaderOutput(NamedTuple):
    """Each field holds the windows' values end to end, without padding."""

    probs: Tensor
    """(P, 4): the verdict, once credibility is weighed."""
    unweighted: Tensor
    """(P, 4): what the articles say together, whoever wrote them."""
    side_credibility: Tensor
    """(P, 2)"""
    statement_logits: Tensor
    """(P,): whether a part states something that articles could settle."""
    doubt_logits: Tensor
    """(C,): whether the articles contradict or lack a token."""
    article_logits: Tensor
    """(P * N, 4): the verdict of one article alone."""
    backers: Tensor
    """(P * N, 2): whether the article counts for supporting, and for refuting."""
    sentence_logits: Tensor
    """(P * S, 3): whether a sentence is evidence for, against or neither."""
    attention: Tensor
    """(P * A,)"""


class _Layout(NamedTuple):
    """Padded matrices that are 1 where a column belongs to a row."""

    parts: Tensor
    """(B, P, C)"""
    sentences: Tensor
    """(B, S, A)"""
    articles: Tensor
    """(B, N, S)"""


class _Interacted(NamedTuple):
    sentences: Tensor
    """(B, P, S, width)"""
    articles: Tensor
    """(B, P, N, width)"""
    words: Tensor
    """(B, C, width): each token of the claim, compared with all the articles."""
    attention: Tensor
    """(B, P, A)"""


class Reader(nn.Module):
    temperature: Tensor
    prior: Tensor

    def __init__(self, settings: EHIANSettings, input_width: int) -> None:
        super().__init__()
        width = settings.width
        self.temperature, self.prior = nn.Buffer(torch.ones(1)), nn.Buffer(torch.zeros(4))
        self.dropout = nn.Dropout(settings.dropout)
        # Scaled so that one learning rate suits the wide layers and the others.
        self.scale = input_width**-0.25
        # For each token of the claim: four logits of the verdict, a statement's, and a doubt's.
        self.direct = _zeroed(nn.Linear(input_width, 6))
        self.projection = nn.Sequential(nn.Linear(input_width, width), nn.LayerNorm(width))
        has_layers = settings.without != "iil"
        self.interaction = (Interaction if has_layers else Pooling)(settings, input_width)
        has_inference = has_layers and settings.without != "gil"
        self.inference = GlobalInference(settings) if has_inference else None
        self.sentence_head = nn.Linear(width + 4, 3)
        self.article_head = _zeroed(nn.Linear(width, 4))
        self.doubt_head = _zeroed(nn.Linear(width, 1))
        self.statement_head = _zeroed(nn.Linear(width, 1))
        self.from_doubt = _zeroed(nn.Linear(2, 4))
        self.from_evidence = _zeroed(nn.Linear(6, 4))

    def forward(self, windows: Sequence[WindowInput]) -> ReaderOutput:
        outputs = map(self._read, _groups(windows))
        return ReaderOutput(*map(torch.cat, zip(*outputs, strict=True)))

    def _read(self, windows: Sequence[WindowInput]) -> ReaderOutput:
        def send(tensor: Tensor) -> Tensor:
            return tensor.to(self.prior.device, non_blocking=True)

        layout = _lay_out(windows, send)
        states = self.dropout(torch.cat([window.states for window in windows])) * self.scale
        claim, articles = (
            states.index_select(0, send(rows.flatten())).unflatten(0, rows.shape)
            for rows in _padded_rows(windows)
        )
        part_means = _normalized(layout.parts)
        direct = self.direct(claim)
        verdicts, statements = (part_means @ direct[..., :5]).split([4, 1], -1)
        embedded = self.projection(claim), self.projection(articles)
        statements = statements + part_means @ self.statement_head(embedded[0])
        found: _Interacted = self.interaction((claim, articles), embedded, layout)

        doubts = direct[..., 5] + self.doubt_head(found.words)[..., 0]
        in_doubt = layout.parts * doubts.sigmoid()[:, None]
        amounts = in_doubt.amax(-1), (in_doubt * part_means).sum(-1)
        verdicts = verdicts + 4 * self.from_doubt(torch.stack(amounts, -1))
        leaning = verdicts.softmax(-1)[:, :, None].expand(*found.sentences.shape[:3], -1)
        sentence_logits = self.sentence_head(torch.cat([found.sentences, leaning], -1))
        article_logits = verdicts[:, :, None] + self.article_head(found.articles)
        has_article = layout.articles.amax(-1)
        if self.inference is not None:
            parts = part_means @ found.words
            verdicts = verdicts + self.inference(
                parts, found.articles, article_logits, has_article
            )

        stances = sentence_logits.softmax(-1)[..., :NEITHER] + _TINY
        evidence = (stances[:, :, None] * layout.articles[:, None, :, :, None]).amax(3)
        # An article's own sentences tell its stance from that of its neighbours.
        beside = torch.cat([evidence, leaning[:, :, :1].expand(*evidence.shape[:3], -1)], -1)
        # Scaled up, since a few probabilities have to outweigh the verdict of all the articles.
        article_logits = article_logits + 16 * self.from_evidence(beside)

        unweighted = ((verdicts + self.prior) / self.temperature).softmax(-1)
        credibility = send(pad_sequence([window.credibility for window in windows], True))
        article_probs = article_logits.detach().softmax(-1) * has_article[:, None, :, None]
        takes_side, has_evidence = find_backers(article_probs, evidence.detach())
        side = side_credibility(takes_side, has_evidence, credibility[:, None])

        is_part = _mask([window.n_parts for window in windows])

        def unpadded(values: Tensor, mask: Tensor = is_part) -> Tensor:
            [rows] = mask.flatten().nonzero(as_tuple=True)
            return values.flatten(0, mask.ndim - 1).index_select(0, send(rows))

        def by_part(values: Tensor, sizes: list[int]) -> Tensor:
            return unpadded(values, is_part[:, :, None] & _mask(sizes)[:, None])

        n_articles = [len(window.credibility) for window in windows]
        return ReaderOutput(
            unpadded(weigh(unweighted, side)),
            unpadded(unweighted),
            unpadded(side),
            unpadded(statements[..., 0]),
            unpadded(doubts, _mask([len(window.part_ids) for window in windows])),
            by_part(article_logits, n_articles),
            by_part(
                takes_side | (has_evidence & ~takes_side.any(-2, keepdim=True)), n_articles
            ),
            by_part(sentence_logits, [len(window.article_ids) for window in windows]),
            by_part(found.attention.detach(), [len(w.sentence_ids) for w in windows]),
        )


class Interaction(nn.Module):
    """The internal interaction of each part with each article, and with each sentence."""

    def __init__(self, settings: EHIANSettings, input_width: int) -> None:
        super().__init__()
        width = settings.width
        self.match = nn.Linear(input_width, 2 * width)
        self.log_sharpness = nn.Parameter(torch.tensor([10.0]).log())
        self.word_weight = _zeroed(nn.Linear(width, 1))
        self.compare = _feed_forward(3 * width + 1, width)
        self.sentence = _feed_forward(5 * width + 3, width)
        self.blocks = nn.ModuleList(
            AttentionBlock(width, settings.n_heads, settings.attention_dropout)
            for _ in range(settings.n_blocks)
        )
        self.sentence_weight = nn.Linear(width, 1)
        self.article = _feed_forward(4 * width, width)

    def forward(
        self, states: tuple[Tensor, Tensor], embedded: tuple[Tensor, Tensor], layout: _Layout
    ) -> _Interacted:
        claim, articles = embedded
        # Eq. 4, with one projection for both sides. A cosine's exponent cannot overflow.
        queries, keys = (functional.normalize(self.match(side), dim=-1) for side in states)
        sharpness = self.log_sharpness.exp().clamp(max=_MAX_SHARPNESS)
        affinity = (sharpness * queries @ keys.mT).exp() * layout.sentences.amax(1)[:, None]
        parts = _normalized(layout.parts * self.word_weight(claim).sigmoid().mT)

        def compare(words: Tensor, sums: Tensor, totals: Tensor) -> Tensor:
            """Eq. 5-6: each token of the claim, beside the tokens that match it."""
            matched, closeness = sums / (totals + _TINY), (totals + 1).log() / sharpness
            words = words.expand_as(matched)
            return self.compare(torch.cat([words, matched, words * matched, closeness], -1))

        members = layout.articles @ layout.sentences
        sums = affinity @ (members.mT[..., None] * articles[:, :, None]).flatten(2)
        sums, totals = sums.unflatten(2, (members.shape[1], -1)), affinity @ members.mT
        words = compare(claim, sums.sum(2), totals.sum(2, keepdim=True))
        by_article = compare(claim[:, :, None], sums, totals[..., None])

        # Sentences. `shares` is (B, C, A), and all that is joined below is (B, P, S, ...).
        shares = affinity / (totals.sum(2, keepdim=True) + _TINY)
        attention = parts @ shares
        by_sentence = affinity @ layout.sentences.mT
        word_shares = shares @ layout.sentences.mT
        coverage = parts @ (by_sentence + 1).log() / sharpness
        part_vectors = (parts @ words)[:, :, None]
        # The words of the sentence that the part attends to, and those of the part that do so.
        attended = (
            _normalized(attention[:, :, None] * layout.sentences[:, None]) @ articles[:, None]
        )
        attending = _normalized(parts[:, :, None] * word_shares.mT[:, None]) @ words[:, None]
        gists = (_normalized(layout.sentences) @ articles)[:, None].expand_as(attended)
        amounts = coverage, coverage - coverage.amax(-1, keepdim=True), parts @ word_shares
        vectors = (
            part_vectors.expand_as(attended),
            gists,
            attended,
            attending,
            attended * attending,
        )
        sentences = self.sentence(torch.cat([*vectors, 4 * torch.stack(amounts, -1)], -1))
        sentences = self._in_context(sentences, layout.articles)

        # Articles. All that is joined below is (B, P, N, width).
        scores = self.sentence_weight(sentences).mT + mask_bias(layout.articles)[:, None]
        compared = (parts @ by_article.flatten(2)).unflatten(2, by_article.shape[2:])
        # A part's worst match shows a detail that the article lacks, which a mean would hide.
        peaks = (layout.parts @ by_article.exp().flatten(2) + 1).log().view_as(compared)
        pooled = (
            part_vectors.expand_as(compared),
            compared,
            peaks,
            scores.softmax(-1) @ sentences,
        )
        return _Interacted(sentences, self.article(torch.cat(pooled, -1)), words, attention)

    def _in_context(self, sentences: Tensor, articles: Tensor) -> Tensor:
        """Eq. 1-3, among the sentences of one article: a later one may correct an earlier."""
        n_parts = sentences.shape[1]
        mask = (articles.mT @ articles).repeat_interleave(n_parts, 0)
        states = sentences.flatten(0, 1)
        for block in self.blocks:
            states = block(Tokens(states, mask), Tokens(states, mask), states).states
        return states.view_as(sentences)


class Pooling(nn.Module):
    """In place of the interaction: the mean tokens of each part, sentence and article."""

    def __init__(self, settings: EHIANSettings, input_width: int) -> None:
        super().__init__()
        self.sentence = _feed_forward(3 * settings.width, settings.width)
        self.article = _feed_forward(3 * settings.width, settings.width)

    def forward(
        self, states: tuple[Tensor, Tensor], embedded: tuple[Tensor, Tensor], layout: _Layout
    ) -> _Interacted:
        claim, articles = embedded
        parts = (_normalized(layout.parts) @ claim)[:, :, None]

        def paired(members: Tensor) -> Tensor:
            means = (_normalized(members) @ articles)[:, None]
            return torch.cat(torch.broadcast_tensors(parts, means, parts * means), -1)

        return _Interacted(
            self.sentence(paired(layout.sentences)),
            self.article(paired(layout.articles @ layout.sentences)),
            claim,
            parts[:, :, 0] @ articles.mT,
        )


class GlobalInference(nn.Module):
    """Eq. 11-12: the part asks the articles, and their average, what they say together."""

    def __init__(self, settings: EHIANSettings) -> None:
        super().__init__()
        width = settings.width
        self.block = AttentionBlock(width, settings.n_heads, settings.attention_dropout)
        self.hidden = _feed_forward(2 * width + 4, width)
        self.output = _zeroed(nn.Linear(width + 4, 4))

    def forward(self, parts: Tensor, articles: Tensor, logits: Tensor, mask: Tensor) -> Tensor:
        mask = mask[:, None].expand(articles.shape[:3])
        average = (_normalized(mask)[:, :, None] @ articles)[:, :, 0]
        keys = Tokens(articles.flatten(0, 1), mask.flatten(0, 1))
        queries = Tokens(parts.flatten(0, 1)[:, None], keys.mask[:, :1])
        inferred = self.block(queries, keys, keys.states).states.view_as(parts)
        # The strongest article for each label, so that a crowd cannot hide one dissent.
        strongest = safe_log((logits.softmax(-1) * mask[..., None]).amax(2)).clamp(min=-8) / 2
        hidden = self.hidden(torch.cat([inferred, average, strongest], -1))
        return self.output(torch.cat([hidden, strongest], -1))


def _groups(windows: Sequence[WindowInput]) -> Iterator[Sequence[WindowInput]]:
    limit = _CPU_GROUP_TOKENS if windows[0].states.is_cpu else _GPU_GROUP_TOKENS
    start = longest = 0
    for end, window in enumerate(windows):
        longest = max(longest, len(window.states))
        if end > start and longest * (end - start + 1) > limit:
            yield windows[start:end]
            start, longest = end, len(window.states)
    yield windows[start:]


def _padded_rows(windows: Sequence[WindowInput]) -> Iterator[Tensor]:
    """Give the (B, C) and (B, A) rows of the joined states. No layout includes the padding."""
    sizes = torch.tensor([(len(w.part_ids), len(w.sentence_ids)) for w in windows])
    starts = sizes.flatten().cumsum(0).view_as(sizes) - sizes
    for start, size in zip(starts.T, sizes.T, strict=True):
        yield start[:, None] + torch.arange(int(size.max())) % size[:, None]


def _lay_out(windows: Sequence[WindowInput], send: Callable[[Tensor], Tensor]) -> _Layout:
    def members(ids: list[Tensor], sizes: list[int]) -> Tensor:
        padded = send(pad_sequence(ids, True, -1))
        rows = torch.arange(max(sizes), device=padded.device)
        return (padded[:, None] == rows[:, None]).float()

    return _Layout(
        members([w.part_ids for w in windows], [w.n_parts for w in windows]),
        members([w.sentence_ids for w in windows], [len(w.article_ids) for w in windows]),
        members([w.article_ids for w in windows], [len(w.credibility) for w in windows]),
    )


def _mask(sizes: list[int]) -> Tensor:
    return torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]


def _normalized(weights: Tensor) -> Tensor:
    return weights / (weights.sum(-1, keepdim=True) + _TINY)


def _feed_forward(input_width: int, width: int) -> nn.Module:
    layers = nn.Linear(input_width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
    return nn.Sequential(*layers, nn.LayerNorm(width))


def _zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
