"""Measure whether the replies that deny or question a post are ranked above the rest."""

import numpy as np
from sklearn.metrics import ndcg_score
from spacy.tokens import Doc

_RELEVANT_STANCES = ("deny", "query")


def rank_replies(docs: list[Doc]) -> dict[str, list[float]]:
    """Give each thread's NDCG, and the mean NDCG of its replies in a random order."""
    ndcg = {"model": [], "random": []}
    for doc in docs:
        gains = [article.stance in _RELEVANT_STANCES for article in doc._.articles]
        if any(gains) and not all(gains):
            scores = np.zeros(len(gains))
            for hit in doc._.evidence:
                scores[hit.article] = max(scores[hit.article], hit.score)
            ndcg["model"].append(ndcg_score([gains], [scores]))
            # scikit-learn averages over the orders of ties.
            ndcg["random"].append(ndcg_score([gains], [0 * scores]))
    return ndcg
