"""The NLI cross-encoder that the default model is compared with, as its users would run it.

It reads a claim's joined articles in chunks of 300 words, and the most decided chunk wins.
Nothing here imports spaCy, so that the peer's time and memory are its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import torch

from spacy_ehian.encoders.device import fastest_dtype
from spacy_ehian.encoders.hub import DEFAULT_ENCODER, fetch_pretrained

from .batching import batch_by_length

CHUNK_WORDS = 300
# Of 512, 1,024, 2,048 and 4,096, the fastest on most dev sets, on two cores in bfloat16.
BATCH_PIECES = 1024
_GPU_BATCH_PIECES = 16_384
_LABELS = {"entailment": "supported", "contradiction": "refuted", "neutral": "unverified"}

Probs = dict[str, float]


def chunks_of(articles: Sequence[Mapping]) -> list[str]:
    texts, previous_title = [], None
    for article in articles:
        if (title := article.get("title")) and title != previous_title:
            texts.append(title if title.endswith(".") else f"{title}.")
        texts.append(article["text"])
        previous_title = title
    words = " ".join(texts).split()
    return [" ".join(words[i : i + CHUNK_WORDS]) for i in range(0, len(words), CHUNK_WORDS)]


class _Peer:
    def __init__(self, gpu_id: int) -> None:
        from transformers import AutoModelForSequenceClassification

        self.device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
        self.model, self.tokenizer = fetch_pretrained(
            AutoModelForSequenceClassification, DEFAULT_ENCODER, None
        )

    def __call__(self, rows: Sequence[Mapping]) -> list[Probs]:
        pairs = [[(text, row["claim"]) for text in chunks_of(row["articles"])] for row in rows]
        found = self.read([pair for own in pairs for pair in own])
        return [min(islice(found, len(own)), key=lambda p: p["unverified"]) for own in pairs]

    def read(self, pairs: list[tuple[str, str]]) -> Iterator[Probs]:
        raise NotImplementedError


class Stock(_Peer):
    """float32, through the transformers pipeline."""

    def __init__(self, gpu_id: int = -1) -> None:
        from transformers import pipeline

        super().__init__(gpu_id)
        parts = {"model": self.model.float(), "tokenizer": self.tokenizer}
        self.pipeline = pipeline("text-classification", device=self.device, **parts)

    def read(self, pairs: list[tuple[str, str]]) -> Iterator[Probs]:
        inputs = [{"text": text, "text_pair": claim} for text, claim in pairs]
        for scores in self.pipeline(inputs, top_k=None, truncation=True):
            yield {_LABELS[own["label"]]: own["score"] for own in scores}


class Tuned(_Peer):
    """Half precision where the hardware has it, in batches sorted by length."""

    def __init__(self, gpu_id: int = -1) -> None:
        super().__init__(gpu_id)
        self.model.to(self.device, fastest_dtype(self.device))
        self.batch_pieces = BATCH_PIECES if gpu_id < 0 else _GPU_BATCH_PIECES

    @torch.inference_mode()
    def read(self, pairs: list[tuple[str, str]]) -> Iterator[Probs]:
        tokenized = self.tokenizer(*map(list, zip(*pairs, strict=True)), truncation=True)
        lengths, found = list(map(len, tokenized["input_ids"])), {}
        for batch in batch_by_length(lengths, self.batch_pieces, 0.7):
            rows = {key: [own[index] for index in batch] for key, own in tokenized.items()}
            inputs = self.tokenizer.pad(rows, return_tensors="pt").to(self.device)
            probs = self.model(**inputs).logits.float().softmax(-1).tolist()
            found.update(zip(batch, probs, strict=True))
        labels = [_LABELS[name] for _, name in sorted(self.model.config.id2label.items())]
        return iter([dict(zip(labels, found[i], strict=True)) for i in range(len(pairs))])
