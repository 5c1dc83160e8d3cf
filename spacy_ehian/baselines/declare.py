"""DeClarE (Popat et al., EMNLP 2018). https://aclanthology.org/D18-1003"""

import torch
from torch import nn

from ..network.base import Embedding, Network
from ..network.layers import attend, masked_mean, rank_sentences, sum_by
from ..network.settings import Settings
from ..network.types import Batch, Output, Sizes
from .recurrent import BothWays

_DOMAIN_WIDTH, _SPEAKER_WIDTH = 8, 4


class DeClarE(Network):
    embeds_names = True

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        width = settings.width
        self.embedding = Embedding(settings, sizes)
        self.from_claim = nn.Linear(width, 1, bias=False)
        self.from_word = nn.Linear(width, 1)
        self.lstm = BothWays(nn.LSTM, width)
        self.domains = nn.Embedding(sizes.n_domains + 1, _DOMAIN_WIDTH)
        self.speakers = nn.Embedding(sizes.n_speakers + 1, _SPEAKER_WIDTH)
        for names in (self.domains, self.speakers):
            nn.init.normal_(names.weight, std=0.05)
        self.classifier = nn.Sequential(
            nn.Linear(width + _DOMAIN_WIDTH + _SPEAKER_WIDTH, width),
            nn.ReLU(),
            nn.Dropout(settings.dropout),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, sizes.n_labels),
        )

    def read(self, batch: Batch) -> Output:
        claim, article = self.embedding(batch)
        logits = self.from_claim(masked_mean(*claim)) + self.from_word(article.states)[..., 0]
        # The paper also divides by the length. That is left out, since the weights sum to 1.
        pooled, attention = attend(logits.tanh(), self.lstm(article))
        speakers = self.speakers(batch.speakers)[batch.part_ids]
        features = torch.cat([pooled, speakers, self.domains(batch.domains)], -1)
        passage_probs = self.classifier(features).softmax(-1)
        sizes = batch.passages_per_part[:, None]
        probs = sum_by(passage_probs, batch.part_ids, batch.n_parts) / sizes
        verdicts = probs.argmax(-1, keepdim=True)[batch.part_ids]
        return Output(
            probs,
            passage_probs=passage_probs,
            passage_weights=passage_probs.gather(1, verdicts)[:, 0],
            sentence_logits=rank_sentences(attention, batch.sentence_ids),
            passage_attention=attention,
        )
