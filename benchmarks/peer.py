"""The peers that the default model is timed beside, as their users would run them.

Nothing here imports spaCy, so that a peer's time and memory are its own.
"""

from collections.abc import Mapping, Sequence
from itertools import islice, product

import torch

from spacy_ehian.encoders.device import fastest_dtype
from spacy_ehian.encoders.hub import DEFAULT_ENCODER, fetch_pretrained

from .batching import batch_by_length
from .output import seconds_of

CHUNK_WORDS = 300
TOKEN_CLASSIFIER = "answerdotai/ModernBERT-base"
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
    """Half precision where the hardware has it, in batches sorted by length."""

    attentions: tuple[str, ...]
    batch_pieces = 1024

    def __init__(self, model_class: type, name: str, gpu_id: int) -> None:
        self.device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
        self.model, self.tokenizer = fetch_pretrained(model_class, name, None)
        self.model.to(self.device, fastest_dtype(self.device))

    def __call__(self, rows: Sequence[Mapping]) -> list:
        raise NotImplementedError

    def tune(self, rows: Sequence[Mapping]) -> dict:
        """Keep the batch size and the attention that are fastest on these rows."""

        def use(setting: tuple[str, int]) -> None:
            self.model.set_attn_implementation(setting[0])
            self.batch_pieces = setting[1]

        def seconds(setting: tuple[str, int]) -> float:
            use(setting)
            return seconds_of(lambda: self(rows))

        sizes = (
            (256, 512, 1024, 2048, 4096)
            if self.device.type == "cpu"
            else (4096, 16_384, 65_536)
        )
        self(rows)
        use(best := min(product(self.attentions, sizes), key=seconds))
        return {"attention": best[0], "batch_pieces": best[1]}

    @torch.inference_mode()
    def _probs(self, pairs: list[tuple[str, str]]) -> list[torch.Tensor]:
        tokenized = self.tokenizer(*map(list, zip(*pairs, strict=True)), truncation=True)
        lengths, found = list(map(len, tokenized["input_ids"])), {}
        for batch in batch_by_length(lengths, self.batch_pieces, 0.7):
            rows = {
                key: [values[index] for index in batch] for key, values in tokenized.items()
            }
            inputs = self.tokenizer.pad(rows, return_tensors="pt").to(self.device)
            probs = self.model(**inputs).logits.float().softmax(-1).cpu()
            found.update(zip(batch, probs, strict=True))
        return [found[index] for index in range(len(pairs))]


class Nli(_Peer):
    """The bare encoder, on a claim's joined articles in chunks. The most decided chunk wins."""

    attentions = ("eager",)

    def __init__(self, gpu_id: int = -1) -> None:
        from transformers import AutoModelForSequenceClassification

        super().__init__(AutoModelForSequenceClassification, DEFAULT_ENCODER, gpu_id)

    def __call__(self, rows: Sequence[Mapping]) -> list[Probs]:
        pairs = [[(text, row["claim"]) for text in chunks_of(row["articles"])] for row in rows]
        labels = [_LABELS[name] for _, name in sorted(self.model.config.id2label.items())]
        probs = self._probs([pair for chunks in pairs for pair in chunks])
        found = (dict(zip(labels, each.tolist(), strict=True)) for each in probs)
        return [
            min(islice(found, len(chunks)), key=lambda p: p["unverified"]) for chunks in pairs
        ]


class TokenClassifier(_Peer):
    """LettuceDetect-base's network, with an untrained head. It is for timing only."""

    attentions = ("sdpa", "eager")

    def __init__(self, gpu_id: int = -1) -> None:
        from transformers import AutoModelForTokenClassification

        super().__init__(AutoModelForTokenClassification, TOKEN_CLASSIFIER, gpu_id)

    def __call__(self, rows: Sequence[Mapping]) -> list[float]:
        pairs = [
            (
                "\n".join([row.get("question") or "", *(a["text"] for a in row["articles"])]),
                row["claim"],
            )
            for row in rows
        ]
        return [float(probs[:, 1].max()) for probs in self._probs(pairs)]
