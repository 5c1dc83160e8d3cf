import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.network import rule
from spacy_ehian.network.rule import MIXED, REFUTED, SUPPORTED, UNVERIFIED, combine_parts

FOR, AGAINST = [0.96, 0.01, 0.0, 0.03], [0.01, 0.96, 0.0, 0.03]
SILENT = [0.01, 0.01, 0.0, 0.98]

stances = st.lists(st.floats(-12, 12), min_size=4, max_size=4).map(
    lambda logits: torch.tensor(logits).softmax(0).tolist()
)
articles = st.lists(st.tuples(stances, st.floats(0, 1)), min_size=1, max_size=6)


def verdict(*articles, said=None, evidence=None):
    """By default, the articles say together what the strongest on each side say."""
    probs, credibility = map(torch.tensor, zip(*articles, strict=True))
    sides = rule.sides_of(probs)
    pro, con = sides.amax(0).clamp(max=1)
    said = said or [pro * (1 - con), con * (1 - pro), pro * con, (1 - pro) * (1 - con)]
    backers = rule.find_backers(probs, torch.tensor(evidence) if evidence else sides + 1e-12)
    return rule.weigh(torch.tensor(said), rule.side_credibility(*backers, credibility.float()))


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


@given(stances, st.lists(stances, min_size=1, max_size=4))
def test_unrated_articles_leave_what_they_say_as_it_is(said, alone):
    found = verdict(*((each, 0.5) for each in alone), said=said)
    assert found.tolist() == pytest.approx(said, abs=1e-5)


@given(stances, st.sampled_from([FOR, AGAINST]), st.floats(0, 1), st.floats(0, 1), articles)
def test_more_credibility_never_moves_the_verdict_away(said, stance, low, rise, others):
    label = SUPPORTED if stance is FOR else REFUTED
    before = verdict((stance, low), *others[1:], said=said)
    after = verdict((stance, min(1.0, low + rise)), *others[1:], said=said)
    assert after[label] >= before[label] - 1e-5
    assert after.min() >= 0
    assert after.sum() == pytest.approx(1, abs=1e-5)


def test_what_articles_say_only_together_counts_as_the_least_credible():
    pieces = [(SILENT, 0.9), (SILENT, 0.2), (SILENT, 0.0)]
    found = verdict(*pieces, said=FOR, evidence=[[0.9, 0.01], [0.8, 0.01], [0.05, 0.01]])
    assert found[SUPPORTED] == pytest.approx(FOR[SUPPORTED] * 0.2 / 0.5)


def test_a_credible_but_silent_article_lends_nothing():
    assert verdict((SILENT, 1.0), (FOR, 0.05), said=FOR)[SUPPORTED] < 0.1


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
