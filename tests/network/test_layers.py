"""Each layer against NumPy written from the paper's equations."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_ehian.baselines.recurrent import BothWays
from spacy_ehian.network import fusions, layers
from spacy_ehian.network.ehian import EHIAN
from spacy_ehian.network.layers import Tokens
from spacy_ehian.network.settings import ABLATIONS, EHIANSettings
from spacy_ehian.network.types import Batch, Sizes

WIDTH, HEADS = 8, 2


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def randomised(module):
    for parameter in module.parameters():
        parameter.normal_(std=0.4)
    return module.eval()


def padded(length, n_padding=3):
    """Give tokens followed by padding that holds noise, and the tokens alone."""
    states = torch.randn(1, length + n_padding, WIDTH)
    mask = (torch.arange(length + n_padding) < length).float()[None]
    return Tokens(states, mask), states[0, :length].numpy()


def check(found, expected):
    assert_allclose(found[: len(expected)].numpy(), expected, atol=1e-4)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def linear(layer, x):
    return x @ layer.weight.numpy().T + (0 if layer.bias is None else layer.bias.numpy())


def norm(layer, x):
    x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + layer.eps)
    return x * layer.weight.numpy() + layer.bias.numpy()


def multi_head(layer, q, k, v):
    projected = (linear(layer.query, q), linear(layer.key, k), linear(layer.value, v))
    heads = zip(*(np.split(x, HEADS, -1) for x in projected), strict=True)
    outputs = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS)) @ v for q, k, v in heads]
    return linear(layer.output, np.concatenate(outputs, -1))


def block(layer, q, k, v):
    x = norm(layer.attention_norm, q + multi_head(layer.attention, q, k, v))
    inner, _, outer = layer.feed_forward
    return norm(layer.output_norm, x + linear(outer, np.maximum(linear(inner, x), 0)))


def self_attention(layer, x):
    for layer_block in layer.blocks:
        x = block(layer_block, x, x, x)
    return x


def interaction(layer, claim, article):
    f_q, f_k = (np.maximum(linear(layer.projection, x), 0) for x in (claim, article))
    return softmax(f_q @ np.diag(layer.diagonal.numpy()) @ f_k.T) @ article


def gated_affine(layer, evidence, source):
    gate = 1 / (1 + np.exp(-linear(layer.beta, evidence)))
    return gate * linear(layer.alpha, source) + linear(layer.gamma, evidence)


def average(articles, weights):
    return np.array(
        [
            np.average(
                [a[i] for a in articles if i < len(a)],
                0,
                [w for a, w in zip(articles, weights, strict=True) if i < len(a)],
            )
            for i in range(max(map(len, articles)))
        ]
    )


def pool(scorer, x):
    return softmax(linear(scorer, x)[:, 0]) @ x


def test_the_window_reads_neighbours_in_order():
    layer, (tokens, x) = randomised(layers.Window(WIDTH, 3)), padded(4)
    around = np.pad(x, [(1, 1), (0, 0)])
    joined = np.array([around[i : i + 3].ravel() for i in range(4)])
    check(layer(tokens).states[0], x + np.maximum(linear(layer.filter, joined), 0))


@pytest.mark.parametrize("kind", [torch.nn.GRU, torch.nn.LSTM])
def test_both_ways_is_a_bidirectional_layer_that_ignores_padding(kind):
    layer, (tokens, x) = BothWays(kind, WIDTH), padded(5)
    reference = kind(WIDTH, WIDTH // 2, bidirectional=True)
    back = {f"{name}_reverse": value for name, value in layer.back.state_dict().items()}
    reference.load_state_dict({**layer.onward.state_dict(), **back})
    check(layer(tokens).states[0], reference(torch.tensor(x))[0].numpy())


def test_multi_head_attention():
    layer = randomised(layers.MultiHeadAttention(WIDTH, HEADS, 0.7))
    (queries, q), (keys, k), (values, v) = padded(3), padded(5), padded(5)
    check(layer(queries.states, keys, values.states)[0], multi_head(layer, q, k, v))


def test_self_attention_blocks():
    layer = randomised(layers.SelfAttention(WIDTH, HEADS, 2, 0.7))
    tokens, x = padded(5)
    check(layer(tokens).states[0], self_attention(layer, x))


def test_symmetric_interaction():
    layer = randomised(layers.SymmetricInteraction(WIDTH))
    (claim, c), (article, a) = padded(3), padded(6)
    check(layer(claim, article).states[0], interaction(layer, c, a))


def test_gated_affine():
    layer = randomised(fusions.GatedAffine(WIDTH, 4))
    evidence, source = torch.randn(1, 5, WIDTH), torch.randn(1, 1, 4)
    check(
        layer(evidence, source)[0], gated_affine(layer, evidence[0].numpy(), source[0].numpy())
    )


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("concatenation", lambda e, a: [e, a]),
        ("addition", lambda e, a: [e + a]),
        ("heuristics", lambda e, a: [e, a, e * a, e - a]),
        ("affine", lambda e, a: [a[:, :WIDTH] * e + a[:, WIDTH:]]),
        ("gate", lambda e, a: [e / (1 + np.exp(-a))]),
        ("gate-concatenation", lambda e, a: [e / (1 + np.exp(-a[:, :WIDTH])), a[:, WIDTH:]]),
    ],
)
def test_the_other_fusions(name, sections):
    layer = randomised(fusions.make_fusion(name, WIDTH, 4))
    evidence, source = torch.randn(1, 5, WIDTH), torch.randn(1, 1, 4)
    mapped = linear(layer.source, source[0].numpy()).repeat(5, 0)
    joined = np.concatenate(sections(evidence[0].numpy(), mapped), -1)
    expected = joined if joined.shape[1] == WIDTH else linear(layer.output, joined)
    check(layer(evidence, source)[0], expected)


@pytest.mark.parametrize(
    ("weights", "mask"), [([1, 1], [1] * 5), ([0.8, 0.2], [1, 1, 0.25, 0.25, 0.25])]
)
def test_average_article(weights, mask):
    (short, a), (long, b) = padded(2, 3), padded(5, 0)
    both = Tokens(torch.cat([short.states, long.states]), torch.cat([short.mask, long.mask]))
    found = layers.average_article(both, torch.tensor(weights).float(), torch.tensor([0, 0]), 1)
    check(found.states[0], average([a, b], weights))
    check(found.mask[0], np.array(mask))


def make_network(**variant):
    settings = EHIANSettings(
        task="pooled",
        width=WIDTH,
        n_heads=HEADS,
        n_blocks=2,
        use_sources=True,
        dropout=0.5,
        attention_dropout=0.7,
        claim_dropout=0.3,
        **variant,
    )
    return randomised(EHIAN(settings, Sizes(6, 4, 4)))


def make_part(claim_length, *article_lengths):
    claim = torch.randn(claim_length, 6)
    return [(claim, torch.randn(n, 6), torch.randn(4), torch.randn(9)) for n in article_lengths]


def make_batch(*parts):
    pairs = [pair for part in parts for pair in part]
    claims, articles, sources, extras = zip(*pairs, strict=True)
    states = torch.cat([x for claim, article, *_ in pairs for x in (claim, article)])
    lengths = torch.tensor([len(article) for article in articles])
    summaries, stances = torch.stack(extras).split([6, 3], 1)
    return Batch(
        states=states,
        matches=torch.zeros(len(states)),
        claim_lengths=torch.tensor([len(claim) for claim in claims]),
        passage_lengths=lengths,
        sentence_ids=(torch.arange(lengths.max()) < lengths[:, None]).long() - 1,
        part_ids=torch.tensor([i for i, part in enumerate(parts) for _ in part]),
        sources=torch.stack(sources),
        credibility=torch.stack(sources)[:, 0].sigmoid(),
        summaries=summaries,
        stances=stances,
    )


def reference_pass(network, part, weights):
    """Give each article's E^cred and G_i, and G_all."""

    def embed(x):
        return norm(network.embedding.norm, linear(network.embedding.projection, x.numpy()))

    def evidence(claim, article, source):
        o_c = self_attention(network.claim_attention, claim)
        o_a = self_attention(network.article_attention, article)
        joined = np.concatenate([o_c, interaction(network.interaction, o_c, o_a), o_a])
        return o_c, gated_affine(network.fusion, joined, source)

    claim, articles = embed(part[0][0]), [embed(pair[1]) for pair in part]
    sources = [pair[2].numpy() for pair in part]
    by_article = [evidence(claim, *pair) for pair in zip(articles, sources, strict=True)]
    o_c, e_avg = evidence(claim, average(articles, weights), np.average(sources, 0, weights))
    g = [block(network.global_interaction, o_c, e, e_avg[: len(e)]) for _, e in by_article]
    return [e for _, e in by_article], g, block(network.global_interaction, o_c, e_avg, e_avg)


def test_global_interaction_and_the_papers_task_layer():
    network, part = make_network(), make_part(3, 5, 7, 2)
    evidence, g, g_all = reference_pass(network, part, [1, 1, 1])
    task = network.task
    mean, variance = task.standardize.mean.normal_(), task.standardize.variance.uniform_()
    passages = [
        np.concatenate([pool(task.passage_score, e[6:]), e[6:].max(0)]) for e in evidence
    ]
    passages = (np.array(passages) - mean.numpy()) / np.sqrt(variance.numpy() + 0.01)
    articles = np.hstack([[pool(task.claim_score, x) for x in g], passages])
    pooled = pool(task.article_score, articles)
    features = np.concatenate([pooled, pool(task.claim_score, g_all)])
    check(network(make_batch(part)).probs[0], softmax(linear(task.classifier, features)))


@pytest.mark.parametrize("without", ABLATIONS)
def test_an_ablation_changes_the_verdict_of_the_same_weights(without):
    whole, ablated = make_network(), make_network(without=without)
    ablated.load_state_dict(whole.state_dict(), strict=False)
    batch = make_batch(make_part(3, 5, 7))
    assert (whole(batch).probs - ablated(batch).probs).abs().max() > 1e-3
    unsourced = ablated(batch._replace(sources=0 * batch.sources)).probs
    assert torch.equal(unsourced, ablated(batch).probs) == (without == "gil")


@pytest.mark.parametrize("without", [None, *ABLATIONS])
def test_padding_neighbours_and_order_do_not_matter(without):
    network, part = make_network(without=without), make_part(3, 5, 9, 1, 4)
    alone = network(make_batch(part)).probs[0].numpy()
    check(network(make_batch(part[::-1])).probs[0], alone)
    crowded = network(make_batch(make_part(11, 60), part, make_part(1, *range(1, 41)))).probs
    check(crowded[1], alone)
    assert np.abs(crowded[0].numpy() - alone).max() > 1e-3
