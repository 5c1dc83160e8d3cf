"""The behaviour suite itself."""

from collections import Counter
from random import Random

import pytest
import spacy
from helpers import ARTICLES, CLAIM, needs_data

from benchmarks.behaviour.answer_cases import AnswerCases
from benchmarks.behaviour.cases import CASES_PER_ORIGIN, SOURCES, Case, digest, make_cases
from benchmarks.behaviour.checks import find_faults
from benchmarks.behaviour.material import read_written
from scripts.generation.lexicon import phrase


@needs_data
@pytest.mark.parametrize(
    ("kinds", "expected"), [(None, "1c284dd2ea08ba18"), (AnswerCases, "fea12910c62a72c6")]
)
def test_the_suite_is_frozen(evidence_corpus, kinds, expected):
    cases = make_cases(evidence_corpus, "test", kinds)
    assert digest(cases) == expected
    assert set(Counter((case.kind, case.origin) for case in cases).values()) == {80}


def test_no_written_phrase_is_one_that_training_uses():
    rng = Random(0)
    names = ("quoting", "denied", "doubted", "chatter")
    trained = {phrase(name, rng, "{}").rstrip(".!?") for name in names for _ in range(20_000)}
    written = [read_written(part) for part in ("dev", "test")]
    rows = [row for own in written for s in ("denials", "rumours", "chatter") for row in own[s]]
    assert trained.isdisjoint(text.rstrip(".!?") for [text] in rows)


@needs_data
@pytest.mark.default_model
def test_nine_in_ten_dev_cases_hold(evidence_corpus):
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"sources": SOURCES})
    cases = make_cases(evidence_corpus, "dev")[:: CASES_PER_ORIGIN["dev"]]
    assert len(cases) == 20
    assert len(list(filter(None, find_faults(nlp, cases)))) <= 2


def test_a_wrong_result_is_a_fault(nlp):
    query = {"claim": CLAIM, "articles": ARTICLES, "allowed": ["refuted"]}
    expect = {"stances": ["refutes"], "parts": ["supported"], "has_reason": True}
    [faults] = find_faults(nlp, [Case("", [query], expect)])
    assert faults == ["stances", "has_reason", f"supported: {CLAIM}"]
