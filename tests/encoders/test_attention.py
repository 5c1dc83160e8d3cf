"""The attention that a GPU uses, checked on the CPU against the one that a CPU uses."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.encoders import attention
from spacy_ehian.encoders.attention import InGroups, OneByOne, Positions

SIZES = st.lists(st.tuples(st.integers(1, 70), st.integers(0, 80)), min_size=1, max_size=5)


@given(SIZES, st.sampled_from([0, 5000, 10**6]))
def test_padded_groups_give_the_same_states_and_gradients(sizes, spare_scores):
    torch.manual_seed(0)
    n_queries, n_keys = [n for n, _ in sizes], [n + more for n, more in sizes]
    positions = Positions(*torch.randn(2, 2, 9, 4), torch.randint(9, (319,)))
    inputs = [
        torch.randn(2, sum(counts) + 3, 4, requires_grad=True)
        for counts in (n_queries, n_keys, n_keys)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attention, "_GPU_SPARE_SCORES", spare_scores)
        grouped = InGroups(n_queries, n_keys, torch.device("cpu"))
    found = []
    for attend in (OneByOne(n_queries, n_keys), grouped):
        states = attend(*inputs, positions, 0.5)[:-3]
        found.append((states, torch.autograd.grad(states.square().sum(), inputs)))
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
