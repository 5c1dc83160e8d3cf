"""The systems that read one side only: the articles' n-grams, or the claim."""

import torch
from torch import nn
from torch.nn import functional

from ..network.base import Embedding, Network
from ..network.layers import masked_max
from ..network.settings import Settings
from ..network.types import Batch, Output, Sizes
from .recurrent import recur

_FILTER_LENGTHS = (2, 3, 4)


class Linear(Network):
    """Logistic regression on n-grams alone. It has no layers to train."""

    def read(self, batch: Batch) -> Output:
        assert batch.ngram_logits is not None
        return Output(batch.ngram_logits.softmax(-1))

    def add_ngrams(self, output: Output, batch: Batch) -> Output:
        return output


class SVM(Linear):
    """The linear model, fitted as an SVM on TF-IDF with the squared hinge loss."""


class CNN(Network):
    """A convolutional network on the claim alone (Wang, 2017)."""

    reads_articles = False

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        width = settings.width
        self.embedding = Embedding(settings, sizes)
        self.filters = nn.ModuleList(nn.Conv1d(width, width, n) for n in _FILTER_LENGTHS)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(len(_FILTER_LENGTHS) * width, sizes.n_labels)

    def read(self, batch: Batch) -> Output:
        claim = self.embedding(batch)[0].take(batch.first_passages)
        pooled = [
            masked_max(conv(functional.pad(claim.states.mT, (0, n - 1))).mT.relu(), claim.mask)
            for conv, n in zip(self.filters, _FILTER_LENGTHS, strict=True)
        ]
        return Output(self.classifier(self.dropout(torch.cat(pooled, -1))).softmax(-1))


class LSTM(Network):
    """An LSTM on the claim alone (Rashkin et al., 2017)."""

    reads_articles = False

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.embedding = Embedding(settings, sizes)
        self.lstm = nn.LSTM(settings.width, settings.width)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(settings.width, sizes.n_labels)

    def read(self, batch: Batch) -> Output:
        states, mask = recur(self.lstm, self.embedding(batch)[0].take(batch.first_passages))
        last = states[range(len(states)), (mask.sum(1).long() - 1).clamp(min=0)]
        return Output(self.classifier(self.dropout(last)).softmax(-1))
