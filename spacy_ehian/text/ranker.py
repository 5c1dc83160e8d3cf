"""A small network that says how likely each sentence is to be evidence, for or against.

It sees the words shared with the claim, words of like meaning, the sentence's neighbours,
and the gist of its own words, from which it learns what a denial or a pronoun looks like.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .sentence_index import Positions, SentenceIndex
from .terms import WORD, is_content, to_term

EmbedWords = Callable[[Sequence[str]], tuple[Tensor, Tensor]]
"""Gives each word a vector of length 1, and a rarity."""

_N_FEATURES, _GIST_WIDTH, _HIDDEN_WIDTH = 20, 6, 32
# How much of a sentence's score each following sentence keeps: one of them may take it back.
_DECAY = 0.85
_REACH = 8
# About 2%, so that only sentences which are hardly worth reading give way to them.
_FOLLOWING_LOGIT = -4.0


class Query(NamedTuple):
    words: list[str]
    terms: list[str]
    weights: list[float]

    @classmethod
    def of(cls, text: str, context: str) -> Query:
        """The words that carry a part's subject. Those of its context count for less."""
        found: dict[str, tuple[str, float]] = {}
        for given, weight in ((WORD.findall(context), 0.3), (WORD.findall(text), 1.0)):
            content = [*filter(is_content, given)] or given
            found.update({to_term(word): (word, weight) for word in content})
        words, weights = zip(*found.values(), strict=True)
        return cls(list(words), list(found), list(weights))


class Candidates:
    """Sentences of an index, in order, with their words as vectors."""

    def __init__(self, index: SentenceIndex, positions: Positions, embed: EmbedWords) -> None:
        self.index, self.positions, self.embed = index, positions, embed
        words = [WORD.findall(index.read(position).text) or ["."] for position in positions]
        rows = {word: row for row, word in enumerate(dict.fromkeys(chain(*words)))}
        self.vectors, rarities = embed(list(rows))
        self.members = torch.tensor([rows[word] for word in chain(*words)])
        self.lengths = torch.tensor(list(map(len, words)))
        starts = self.lengths.cumsum(0) - self.lengths
        self.gists, self.subjects = (
            functional.normalize(functional.embedding_bag(self.members, vectors, starts))
            for vectors in (self.vectors, self.vectors * rarities[:, None])
        )
        self.has_figure = np.array([any(word[0].isdigit() for word in each) for each in words])

    def describe(self, query: Query) -> Tensor:
        """Give a row of features for each sentence."""
        index, positions = self.index, self.positions
        owners = index.owners[positions]
        vectors, rarities = self.embed(query.words)
        plain = rarities.numpy() * query.weights
        local = plain * [index.rarity(term) for term in query.terms]
        held = np.stack([np.isin(positions, index.holders(term)) for term in query.terms], 1)
        titled = np.stack([np.isin(owners, index.titled(term)) for term in query.terms], 1)
        cosines = (self.vectors @ vectors.T)[self.members]
        closest = torch.segment_reduce(cosines, "max", lengths=self.lengths).numpy()
        closest = np.where(held, 1, closest.clip(min=0))

        def share(found: np.ndarray, weights: np.ndarray = local) -> np.ndarray:
            return (found * weights).sum(1) / weights.sum()

        def neighbour(values: np.ndarray, distance: int) -> np.ndarray:
            """The value of the sentence that far before each, in its article; else 0."""
            rows = np.searchsorted(positions, positions - distance).clip(max=len(owners) - 1)
            exists = (positions[rows] == positions - distance) & (owners[rows] == owners)
            return (values[rows].T * exists).T

        exact, loose = share(held), share(closest)
        best_of_article = np.zeros(len(index.articles))
        np.maximum.at(best_of_article, owners, loose)
        subject = functional.normalize((vectors.T * torch.tensor(plain).float()).sum(1), dim=0)
        places, sizes = positions - index.starts[owners], index.sizes[owners]
        features = (
            exact,
            loose,
            exact - exact.max(),
            loose - loose.max(),
            loose - best_of_article[owners],
            share(held, plain),
            share(held | titled, plain),
            share(held | titled | neighbour(held, 1), plain),
            share(closest * (closest >= closest.max(0)), plain),
            (closest * local).max(1) / local.max(),
            (self.subjects @ subject).numpy(),
            neighbour(loose, 1),
            neighbour(loose, -1),
            np.max([neighbour(exact, n) * _DECAY**n for n in range(1, _REACH + 1)], 0),
            self.has_figure * any(word[0].isdigit() for word in query.words),
            np.log(self.lengths.numpy()) / 3,
            places / np.maximum(sizes - 1, 1),
            (places == sizes - 1) & (sizes > 1),
            # No training article or claim was longer, so more would be a guess.
            np.log(np.minimum(sizes, 200)) / 4,
            np.full(len(owners), np.log(min(len(query.terms), 30)) / 3),
        )
        return torch.from_numpy(np.stack(features, 1, dtype=np.float32))


class Ranker(nn.Module):
    def __init__(self, word_width: int) -> None:
        super().__init__()
        self.gist = nn.Linear(word_width, _GIST_WIDTH)
        self.hidden = nn.Linear(_N_FEATURES + _GIST_WIDTH, _HIDDEN_WIDTH)
        self.output = nn.Linear(_HIDDEN_WIDTH, 1)

    def forward(self, features: Tensor, gists: Tensor) -> Tensor:
        hidden = self.hidden(torch.cat([features, self.gist(gists).tanh()], -1))
        return self.output(functional.gelu(hidden))[:, 0]


def follow_up(index: SentenceIndex, positions: Positions, logits: np.ndarray) -> np.ndarray:
    """Raise the sentences soon after likely evidence, which may take it back in any words."""
    likely = positions[logits > 0]
    distances = positions[:, None] - likely
    is_same_article = index.owners[positions, None] == index.owners[likely]
    follows = ((distances > 0) & (distances <= _REACH) & is_same_article).any(1)
    return np.where(follows, logits.clip(min=_FOLLOWING_LOGIT), logits)


def match_terms(index: SentenceIndex, query: Query) -> np.ndarray:
    """Score every sentence by the share of the query that it and its title hold."""
    scores, of_titles = np.zeros(len(index)), np.zeros(len(index.articles))
    weights = np.multiply(query.weights, [index.rarity(term) for term in query.terms])
    for term, weight in zip(query.terms, weights / weights.sum(), strict=True):
        scores[index.holders(term)] += weight
        of_titles[index.titled(term)] += weight / 2
    return scores + of_titles[index.owners]


def with_neighbours(scores: np.ndarray) -> np.ndarray:
    """Lend each sentence's score to the one before it, and to several after it."""
    spread = scores.copy()
    np.maximum(spread[:-1], scores[1:] * _DECAY**3, out=spread[:-1])
    for distance in range(1, _REACH + 1):
        lent = scores[:-distance] * _DECAY ** (distance + 1)
        np.maximum(spread[distance:], lent, out=spread[distance:])
    return spread
