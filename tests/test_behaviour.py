"""The behaviour suite itself."""

from collections import Counter

from helpers import needs_data

from benchmarks.behaviour.cases import digest, make_cases


@needs_data
def test_the_suite_is_frozen(evidence_corpus):
    cases = make_cases(evidence_corpus, "test")
    assert digest(cases) == "1c284dd2ea08ba18"
    assert set(Counter((case.kind, case.origin) for case in cases).values()) == {80}
