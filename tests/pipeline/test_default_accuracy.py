"""The shipped weights keep their accuracy, on small samples that are always the same."""

from random import Random

import pytest
import srsly
from helpers import SHARED_DATA, needs_data

from benchmarks import accuracy, answer_sets

pytestmark = [pytest.mark.default_model, needs_data]


def verify_sample(nlp, path, size):
    return accuracy.verify(nlp, Random(0).sample(list(srsly.read_jsonl(path)), size))


def holds(case, doc):
    if (doc._.veracity.reason or doc._.veracity.label) not in case["accept"]:
        return False
    if "wrong" not in case:
        return True
    start, end = case["wrong"]
    return any(span.start < end and start < span.end for span in doc._.questioned)


def test_answers(default_nlp, corpus):
    scored = verify_sample(default_nlp, corpus / "answers/ragtruth-qa/dev.jsonl", 60)
    found = answer_sets.flags(scored)
    assert found["auc"] > 0.8
    assert found["balanced_accuracy"] > 0.7


def test_claims(default_nlp, corpus):
    scored = verify_sample(default_nlp, corpus / "evidence/scifact/dev.jsonl", 60)
    assert accuracy.score_set(scored) > 0.65


def test_answers_that_an_earlier_version_got_wrong(default_nlp):
    cases = list(srsly.read_jsonl(SHARED_DATA.parent / "cases/answers.jsonl"))
    failed = [c["id"] for c, doc in accuracy.verify(default_nlp, cases) if not holds(c, doc)]
    assert len(failed) <= 10, failed
