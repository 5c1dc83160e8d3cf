import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.network.rule import (
    MIXED,
    REFUTED,
    SUPPORTED,
    UNVERIFIED,
    combine_parts,
    weigh_stances,
)

FOR, AGAINST, SILENT = [0.96, 0.01, 0.03], [0.01, 0.96, 0.03], [0.01, 0.01, 0.98]

stances = st.lists(st.floats(-12, 12), min_size=3, max_size=3).map(
    lambda logits: torch.tensor(logits).softmax(0).tolist()
)
articles = st.lists(st.tuples(stances, st.floats(0, 1)), min_size=1, max_size=6)


def verdict(*articles):
    stances, credibility = map(torch.tensor, zip(*articles, strict=True))
    part_ids = torch.zeros(len(articles), dtype=torch.long)
    return weigh_stances(stances, credibility.float(), part_ids, 1)[0][0]


@pytest.mark.parametrize(
    ("given_articles", "label"),
    [
        ([(FOR, 0.5), (AGAINST, 0.55)], MIXED),
        ([(AGAINST, 0.9), *[(FOR, 0.1)] * 3], REFUTED),
        ([(FOR, 0.95), (AGAINST, 0.5)], SUPPORTED),
        ([(FOR, 0.02)], UNVERIFIED),
        ([(SILENT, 1.0), (FOR, 0.5)], SUPPORTED),
        ([(SILENT, 0.5)] * 100, UNVERIFIED),
    ],
)
def test_labels(given_articles, label):
    assert verdict(*given_articles)[label] > 0.85


@given(stances)
def test_a_lone_article_gives_its_own_probabilities(stance):
    assert verdict((stance, 0.5)).tolist() == pytest.approx(
        [*stance[:2], 0, stance[2]], abs=1e-4
    )


@given(articles, st.floats(0, 1))
def test_more_credibility_never_moves_the_verdict_away(articles, rise):
    (stance, credibility), *others = articles
    before = verdict(*articles)
    after = verdict((stance, min(1.0, credibility + rise)), *others)
    own, other = (SUPPORTED, REFUTED) if stance[0] > stance[1] else (REFUTED, SUPPORTED)
    assert after[own] >= before[own] - 1e-5
    assert after[own] - after[other] >= before[own] - before[other] - 1e-5
    assert after.min() >= 0
    assert after.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("parts", "label"),
    [
        ([SUPPORTED] * 30, SUPPORTED),
        ([SUPPORTED, UNVERIFIED], UNVERIFIED),
        ([UNVERIFIED, MIXED, SUPPORTED], MIXED),
        ([SUPPORTED, REFUTED, MIXED, UNVERIFIED], REFUTED),
    ],
)
def test_the_worst_part_decides(parts, label):
    assert combine_parts(torch.eye(4)[parts] * 0.6 + 0.1).argmax() == label


@given(st.lists(articles, min_size=2, max_size=4))
def test_a_claim_has_the_label_of_its_worst_part(parts):
    probs = torch.stack([verdict(*part) for part in parts])
    combined, labels = combine_parts(probs), probs.argmax(-1).tolist()
    worst = min(labels, key=[REFUTED, MIXED, UNVERIFIED, SUPPORTED].index)
    assert combined.argmax() == worst
    assert combined.min() >= 0
    assert combined.sum() == pytest.approx(1, abs=1e-5)


clear_articles = st.lists(
    st.tuples(st.sampled_from([FOR, AGAINST, SILENT]), st.sampled_from([0.1, 0.5, 0.9])),
    min_size=1,
    max_size=3,
)


@given(st.sampled_from([(FOR, SUPPORTED), (AGAINST, REFUTED)]), clear_articles, clear_articles)
def test_more_credibility_does_not_move_a_claim_of_two_parts_away(side, own, other):
    stance, label = side
    rising = [
        combine_parts(torch.stack([verdict((stance, n / 5), *own), verdict(*other)]))[label]
        for n in range(6)
    ]
    assert (torch.stack(rising).diff() > -1e-3).all()


def test_an_unrelated_article_overrules_no_one():
    stances = torch.tensor([[0.9, 0.0, 0.1], [0.0, 0.02, 0.98]])
    _, weights = weigh_stances(stances, torch.tensor([0.5, 1.0]), torch.tensor([0, 0]), 1)
    assert weights[0] == 1
