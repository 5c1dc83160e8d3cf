"""The benchmark's measures, on cases worked out beforehand."""

import math

import numpy as np
import pytest
from helpers import claim

from benchmarks import answer_sets, calibration, evidence
from benchmarks.claim_sets import within_labels
from benchmarks.paper.replies import rank_replies


def test_calibration():
    found = calibration.summarise(np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 1]))
    expected = {
        "verdicts": 4,
        "accuracy": 0.75,
        "ece": 0.45,
        "confident_share": 0.5,
        "confident_accuracy": 0.5,
    }
    assert found == pytest.approx(expected)


def test_evidence_shown_for_an_unverified_claim_counts_against_it(nlp):
    def spans(*starts):
        return [{"article": 0, "start": s, "end": s + 10, "stance": "supports"} for s in starts]

    docs = [claim(nlp) for _ in range(3)]
    for doc, gold, shown in zip(docs, [(0, 10), (0,), ()], [(1,), (20, 0), (0,)], strict=True):
        doc._.claim_gold = {"label": "supported", "evidence": spans(*gold)}
        doc._.evidence = spans(*shown)
    found = evidence.agreement(docs)
    assert (found["sentence_f1"], found["gold_first"]) == pytest.approx((4 / 7, 0.5))


def test_a_set_is_scored_within_its_own_labels():
    probs = [{"supported": 0.3, "refuted": 0.1, "mixed": 0.0, "unverified": 0.6}]
    for other, supported in (("refuted", 0.75), ("unverified", 0.3)):
        [found] = within_labels(["supported", other], probs)
        assert found == pytest.approx({"supported": supported, other: 1 - supported})


def test_replies_are_ranked_against_chance(nlp):
    stances = ["comment", "deny", "support"]
    docs = [
        claim(nlp, "x", [{"text": "y", "stance": s} for s in thread])
        for thread in (stances, ["deny"])
    ]
    docs[0]._.evidence = [{"article": 1, "score": 0.7}, {"article": 0, "score": 0.2}]
    chance = (1 + 1 / math.log2(3) + 1 / 2) / 3
    assert rank_replies(docs) == {"model": [1], "random": [pytest.approx(chance)]}


def test_flags_characters_and_scores_as_shown(nlp):
    def scored(gold, label, reason=None):
        doc, wrong = (
            claim(nlp),
            [{"start": 0, "end": 10, "label": gold}] * (gold != "supported"),
        )
        parts = [{"start": 0, "end": 20, "label": label, "score": 0.8}] * (reason is None)
        probs = {"supported": 0.8 if label == "supported" else 0.1}
        doc._.veracity = {
            "label": label,
            "score": 0.8,
            "probs": probs,
            "reason": reason,
            "parts": parts,
        }
        doc._.questioned = [{"start": 5, "end": 15}] * (label != "supported" and not reason)
        return {"label": gold, "gold_questioned": wrong, "group": gold}, doc

    pairs = [
        scored("refuted", "unverified"),
        scored("unverified", "unverified", "no_statement"),
        scored("supported", "mixed"),
        scored("supported", "supported"),
        scored("supported", "supported"),
    ]
    flags, characters = answer_sets.flags(pairs), answer_sets.characters(pairs)
    assert (flags["f1"], flags["balanced_accuracy"]) == pytest.approx((1 / 2, 7 / 12))
    assert (characters["character_f1"], characters["wrong_spans_in_parts"]) == (1 / 4, 1 / 2)
    assert answer_sets.reliability(pairs)["answers"]["accuracy"] == 2 / 4
