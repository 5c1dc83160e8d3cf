"""The bare encoder is a fair baseline for the multilingual model."""

import numpy as np
import pytest
from helpers import ROWS, SHARED_DATA, needs_data

from benchmarks import answer_sets, languages
from scripts.corpora.__main__ import languages as convert


def test_the_threshold_is_the_best_by_balanced_accuracy():
    labels = ["supported"] * 4 + ["refuted", "unverified"]
    records = [{"claim": "x", "label": label, "group": n} for n, label in enumerate(labels)]
    support = np.array([0.9, 0.4, 0.3, 0.1, 0.2, 0.15])
    assert languages.best_threshold(records, support) == (7 / 8, 0.3)
    scored = languages.as_verdicts(records, support, 0.3)
    assert answer_sets.flags(scored)["balanced_accuracy"] == 7 / 8


def test_articles_read_apart_give_their_best_support(tiny_encoder):
    bare = languages.BareEncoder(tiny_encoder, -1)
    bare.model.float().classifier.weight.data *= 1000
    alone = [[{**row, "articles": [article]} for article in row["articles"]] for row in ROWS]
    expected = [bare.support(rows, is_apart=False).max() for rows in alone]
    assert bare.support(ROWS, is_apart=True) == pytest.approx(expected, abs=1e-5)


@needs_data
def test_english_is_for_choosing_and_the_others_for_testing(tmp_path):
    convert(SHARED_DATA, tmp_path)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert written == {"en/dev.jsonl", "de/test.jsonl", "es/test.jsonl"}
