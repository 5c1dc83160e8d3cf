"""What the default model is compared with. Both use its encoder, without the adapters.

peer   Zero-shot on a claim's joined articles, in chunks of 300 words; the most decided
       chunk wins. On a set with `mixed`, it says that when one article supports and
       another refutes.
probe  Logistic regression on the last layer (its first token, and the means of the
       claim's and the passage's), with the default model's rule and its passages, not
       skimmed. It is fitted to the training parts.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import spacy
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from spacy.tokens import Doc
from spacy.util import minibatch
from torch import Tensor

from scripts.evidence_sets import Probs, gold_labels
from spacy_ehian.encoders.base import Encoding, Pair
from spacy_ehian.network.rule import NEITHER, REFUTES, SUPPORTS, combine_parts, weigh_stances
from spacy_ehian.pipeline.model import pair_sizes, pairs_of
from spacy_ehian.pipeline.targets import passage_targets
from spacy_ehian.schema.labels import DEFAULT_LABELS, MIXED, REFUTED, SUPPORTED, UNVERIFIED
from spacy_ehian.text.passages import Part
from spacy_ehian.training.corpus import read_docs

from .peer import chunks_of

# Chosen on the dev parts, among powers of ten.
PROBE_C = 0.001
_BATCH = 64


class Baselines:
    def __init__(self, encoder: dict, corpus: Path) -> None:
        self.nlp = spacy.blank("en")
        config = {"pretrained": False, "model": {"encoder": {**encoder, "hidden_layers": [-1]}}}
        self.verifier = self.nlp.add_pipe("ehian", config=config)
        self.verifier.initialize(list)
        self._probe = self._fit_probe(corpus)

    def peer(self, docs: Sequence[Doc]) -> Iterator[Probs]:
        may_be_mixed = MIXED in gold_labels(docs)
        for doc in docs:
            groups = [doc._.articles] + [[a] for a in doc._.articles if may_be_mixed]
            chunks = [[Pair(doc.text, text) for text in chunks_of(own)] for own in groups]
            stances = self._encode(sum(chunks, [])).stances.softmax(-1).cpu()
            joined, *alone = (
                own[own[:, NEITHER].argmin()] for own in stances.split(list(map(len, chunks)))
            )
            if {SUPPORTS, REFUTES} <= {int(own.argmax()) for own in alone}:
                both = float(torch.stack(alone)[:, :NEITHER].amax(0).min())
                yield {
                    MIXED: both,
                    **dict.fromkeys((SUPPORTED, REFUTED, UNVERIFIED), (1 - both) / 3),
                }
            else:
                yield dict(zip((SUPPORTED, REFUTED, UNVERIFIED), joined.tolist(), strict=True))

    def probe(self, docs: Sequence[Doc]) -> Iterator[Probs]:
        for _, parts, features in self._features(docs):
            yield _by_rule(parts, torch.tensor(self._probe.predict_proba(features)).float())

    def _fit_probe(self, corpus: Path):
        paths = [p for p in sorted(corpus.glob("mixture/*.jsonl")) if p.stem != "generated"]
        docs = [doc for path in paths for doc in read_docs(path, self.nlp)]
        rows, stances = [], []
        for doc, parts, features in self._features(docs):
            if len(parts) == 1:
                rows.append(features)
                gold = doc._.claim_gold.evidence
                stances += [passage_targets(passage, gold)[0] for passage in parts[0].passages]
        known = np.array(stances) >= 0
        classifier = LogisticRegression(C=PROBE_C, class_weight="balanced", max_iter=1000)
        probe = make_pipeline(StandardScaler(), classifier)
        return probe.fit(np.concatenate(rows)[known], np.array(stances)[known])

    def _features(self, docs: Sequence[Doc]) -> Iterator[tuple[Doc, list, np.ndarray]]:
        for batch in minibatch(docs, _BATCH):
            claims = [self.verifier.read_parts(doc) for doc in batch]
            features = _pooled(self._encode(pairs_of(sum(claims, [])))).cpu()
            by_claim = features.split([len(pair_sizes(parts)) for parts in claims])
            yield from zip(batch, claims, map(Tensor.numpy, by_claim), strict=True)

    def _encode(self, pairs: list[Pair]) -> Encoding:
        return self.verifier.model.encoder.encode(pairs, is_train=False)


def _pooled(encoding: Encoding) -> Tensor:
    pairs = zip(encoding.claim_offsets, encoding.passage_offsets, strict=True)
    texts = encoding.states.split([len(offsets) for pair in pairs for offsets in pair])
    means = torch.stack([states.mean(0) for states in texts])
    return torch.cat([encoding.summaries, means[0::2], means[1::2]], -1)


def _by_rule(parts: list[Part], stances: torch.Tensor) -> Probs:
    """Find a claim's verdict from the (P, 3) probabilities of its passages' stances."""
    passages = [(i, passage) for i, part in enumerate(parts) for passage in part.passages]
    credibility = torch.tensor([passage.article.credibility for _, passage in passages])
    part_ids = torch.tensor([i for i, _ in passages])
    probs, _ = weigh_stances(stances, credibility, part_ids, len(parts))
    return dict(zip(DEFAULT_LABELS, combine_parts(probs).tolist(), strict=True))
