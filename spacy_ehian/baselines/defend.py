"""dEFEND (Shu et al., KDD 2019). https://doi.org/10.1145/3292500.3330935

The claim takes the place of dEFEND's news item, and the articles take that of the comments.
"""

import torch
from torch import Tensor, nn

from ..network.base import Embedding, Network
from ..network.layers import Tokens, attend, group, rank_sentences
from ..network.settings import Settings
from ..network.types import Batch, Output, Sizes
from .recurrent import BothWays, WordEncoder


class CoAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.affinity, self.from_news, self.from_comments = (
            nn.Linear(width, width, bias=False) for _ in range(3)
        )
        self.news_score, self.comment_score = (
            nn.Linear(width, 1, bias=False) for _ in range(2)
        )

    def forward(self, news: Tokens, comments: Tokens) -> list[tuple[Tensor, Tensor]]:
        """Give the pooled vector and the weights of the news, then of the comments."""
        affinity = (comments.states @ self.affinity(news.states).mT).tanh()
        affinity = affinity * comments.mask[..., None] * news.mask[:, None]
        sentences, replies = self.from_news(news.states), self.from_comments(comments.states)
        news_logits = self.news_score((sentences + affinity.mT @ replies).tanh())
        comment_logits = self.comment_score((replies + affinity @ sentences).tanh())
        return [attend(news_logits[..., 0], news), attend(comment_logits[..., 0], comments)]


class DEFEND(Network):
    reads_whole_claims = True

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        width = settings.width
        self.embedding = Embedding(settings, sizes)
        self.news_words, self.comment_words = WordEncoder(width), WordEncoder(width)
        self.news_sentences = BothWays(nn.GRU, width)
        self.co_attention = CoAttention(width)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(2 * width, sizes.n_labels)

    def read(self, batch: Batch) -> Output:
        assert batch.claim_sentence_ids is not None
        claim, article = self.embedding(batch)
        sentences = self.news_words.by_sentence(
            claim.take(batch.first_passages), batch.claim_sentence_ids
        )
        news = self.news_sentences(group(sentences.vectors, sentences.present.sum(1)))
        vectors, attention = self.comment_words(article)
        comments = group(vectors, batch.passages_per_part)
        (news_vector, news_weights), (comment_vector, weights) = self.co_attention(
            news, comments
        )
        return Output(
            self.classifier(self.dropout(torch.cat([news_vector, comment_vector], -1))).softmax(
                -1
            ),
            passage_weights=weights[comments.mask > 0],
            sentence_logits=rank_sentences(attention, batch.sentence_ids),
            passage_attention=attention,
            claim_sentence_weights=sentences.spread(news_weights[news.mask > 0]),
        )
