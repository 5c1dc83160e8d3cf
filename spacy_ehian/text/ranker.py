"""A small network that says how likely a sentence is to be evidence, for or against.

It sees the words shared with the claim, words of like meaning, and the sentence's shape.
A score depends on the claim and that article alone, so no article can crowd out another.
"""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from ..encoders.lexicon import Words
from .article_index import ArticleIndex, rarity
from .terms import WORD, is_content, to_term

Floats = NDArray[np.floating]

# A word in the title is the article's subject, so it tells its sentences apart less.
_TITLE_WEIGHT = 0.2
# Words whose vectors have this cosine are related.
_ALIKE = 0.35


class Embedder(Protocol):
    def embed_words(self, words: Sequence[str]) -> Words: ...


class Sought:
    """The words of a claim that carry its subject."""

    def __init__(self, text: str, embedder: Embedder) -> None:
        words = WORD.findall(text)
        by_term = {to_term(word): word for word in [*filter(is_content, words)] or words}
        self.terms = list(by_term)
        self.vectors, self.rarities = embedder.embed_words(list(by_term.values()))
        self.pairs = set(pairwise(map(to_term, words)))
        self.has_figure = any(term[:1].isdigit() for term in self.terms)


class Description(NamedTuple):
    features: Floats
    """A row for each sentence."""
    shares: Floats
    """(sentences, terms): a term's share of the claim, where the sentence holds it."""


class Ranker(NamedTuple):
    weights: Mapping[str, Floats]
    embedder: Embedder

    def logits(self, features: Floats) -> Floats:
        own = self.weights
        hidden = (_product(features, own["hidden"]) + own["hidden_bias"]).clip(min=0)
        return (hidden * own["output"]).sum(1) + own["output_bias"]


def describe(
    sought: Sought, index: ArticleIndex, positions: Sequence[int], embedder: Embedder
) -> Description:
    texts = [index.sentence(position) for position in positions]
    words = [WORD.findall(text) for text in texts]
    terms = [list(map(to_term, own)) for own in words]
    places, n_all = np.array(positions), len(index.spans)
    postings = [index.postings.get(term, []) for term in sought.terms]
    held, held_before = np.zeros((2, len(places), len(postings)), bool)
    for column, own in enumerate(postings):
        if holders := set(own):
            held[:, column] = [position in holders for position in positions]
            held_before[:, column] = [position - 1 in holders for position in positions]
    in_title = np.array([term in index.title_terms for term in sought.terms])
    weights = sought.rarities * np.where(in_title, _TITLE_WEIGHT, 1)
    local = np.array([rarity(len(own), n_all) for own in postings])
    closest, overall = _likeness(sought.vectors, weights, words, embedder)
    closest = np.where(held, 1, closest)

    def share(found: NDArray, by: NDArray = weights) -> Floats:
        return (found * by).sum(-1) / by.sum()

    exact, loose = share(held), share(closest)
    features = (
        exact,
        loose,
        exact - exact.max(),
        loose - loose.max(),
        share(held, weights * sought.rarities),
        share(closest**2, weights * local),
        share((closest > _ALIKE) & ~held),
        share(held | held_before | in_title, sought.rarities),
        share(held.any(0) | in_title, sought.rarities),
        (closest * weights).max(1) / weights.max(),
        overall,
        np.log1p((held & ~in_title).sum(1)),
        [len(sought.pairs & set(pairwise(own))) / max(len(sought.pairs), 1) for own in terms],
        [sought.has_figure and any(term[:1].isdigit() for term in own) for own in terms],
        np.log([len(own) for own in words]),
        [text[-1] in '.!"”' for text in texts],
        places / max(n_all - 1, 1),
        (places == n_all - 1) & (n_all > 1),
        # No training article was longer, so more would be a guess.
        np.log(min(n_all, 200)),
        np.log(min(len(sought.terms), 30)),
        in_title.mean(),
    )
    columns = np.broadcast_arrays(*features)
    return Description(np.stack(columns, 1, dtype=np.float32), held * weights / weights.sum())


def _likeness(
    sought: Floats, weights: Floats, sentences: list[list[str]], embedder: Embedder
) -> tuple[Floats, Floats]:
    """Give each sentence's best cosine for each sought word, and its cosine with them all."""
    rows = {word: row for row, word in enumerate(dict.fromkeys(chain(*sentences)))}
    vectors, rarities = embedder.embed_words(list(rows))
    cosines, weighted = _product(vectors, sought.T), vectors * rarities[:, None]
    members = [[rows[word] for word in own] for own in sentences]
    sums = np.stack(
        [(sought * weights[:, None]).sum(0), *(weighted[m].sum(0) for m in members)]
    )
    sums /= np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9
    return np.stack([cosines[own].max(0) for own in members]), (sums[1:] * sums[0]).sum(1)


def _product(left: Floats, right: Floats) -> Floats:
    """NumPy's own would wake its threads, which then take the cores from torch's."""
    return (torch.tensor(left) @ torch.tensor(right)).numpy()
