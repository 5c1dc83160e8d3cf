import copy
import shutil

import pytest
import spacy
import torch
from helpers import (
    ROWS,
    assert_close,
    assert_exact_offsets,
    make_tiny_encoder,
    results,
    sample_docs,
    tiny_config,
    train,
    verify,
)
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from spacy_ehian.encoders.backbone import Tokenized
from spacy_ehian.encoders.base import Pair
from spacy_ehian.encoders.batching import share_out
from spacy_ehian.encoders.deberta import Deberta, is_deberta_v3
from spacy_ehian.encoders.device import fastest_dtype
from spacy_ehian.encoders.frozen import FrozenLinear

ENCODERS = ["Static", "Transformer", "Pair"]


def fetched(folder, kind, **settings):
    verifier = spacy.blank("en").add_pipe("ehian", config=tiny_config(folder, kind, **settings))
    verifier.model.encoder.fetch()
    return verifier.model.encoder


@pytest.mark.parametrize("task", ["pooled", "stance"])
@pytest.mark.parametrize("kind", ENCODERS)
def test_trains_saves_and_loads(tiny_encoder, tmp_path, kind, task):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    # At a higher rate, the loss of a transformer that is being tuned spikes.
    nlp = train(tiny_config(str(folder), kind, task), n_steps=150, rate=0.005)
    docs = list(nlp.pipe(sample_docs(nlp)))
    assert [doc._.veracity.label for doc in docs] == [row["label"] for row in ROWS]

    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path / "saved"), from_bytes):
        for doc, fresh in zip(docs, sample_docs(loaded), strict=True):
            assert_close(results(loaded(fresh)), results(doc))
            assert_exact_offsets(fresh)
    odd = verify(nlp, "Odd [SEP] " + "\\" * 600, ["\u200b x", "y" * 3000, "é 😀 [PAD] z"])
    assert sum(odd._.veracity.probs.values()) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("fine_tune", [True, False])
def test_the_transformer_is_fine_tuned_or_frozen(tiny_encoder, fine_tune):
    pairs = [Pair("the mill", "will close")]
    before = fetched(tiny_encoder, "Transformer").encode(pairs, is_train=False).states
    nlp = train(tiny_config(tiny_encoder, "Transformer", "pooled", fine_tune=fine_tune), 2)
    after = nlp.get_pipe("ehian").model.encoder.encode(pairs, is_train=False).states
    assert torch.equal(before, after) != fine_tune


@pytest.mark.parametrize("kind", ENCODERS)
def test_offsets_are_the_texts_own_and_marks_stay_text(tiny_encoder, kind):
    pair = Pair("The  mill", "Ferry [SEP] fares")
    encoding = fetched(tiny_encoder, kind).encode([pair], is_train=False)
    assert [pair.claim[a:b] for a, b in encoding.claim_offsets[0]] == ["The", "mill"]
    pieces = [pair.passage[a:b] for a, b in encoding.passage_offsets[0]]
    assert pieces == ["Ferry", "S", "E", "P", "fares"]
    assert len(encoding.states) == 7


def test_the_pair_encoder_agrees_with_transformers(tiny_encoder):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(tiny_encoder)(
        "it is open", "the mill", return_tensors="pt"
    )
    model = AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    expected = model(**inputs, output_hidden_states=True)
    pairs = [Pair("the mill", "it is open"), Pair("the mill", "it is open to all")]
    encoding = fetched(tiny_encoder, "Pair").encode(pairs, is_train=False)
    torch.testing.assert_close(encoding.stances[0], expected.logits[0, [0, 2, 1]])
    torch.testing.assert_close(
        encoding.states[:5], expected.hidden_states[-1][0, [5, 6, 1, 2, 3]]
    )


def test_the_pair_encoder_needs_an_nli_model(tmp_path):
    with pytest.raises(ValueError, match="needs an NLI model"):
        fetched(make_tiny_encoder(tmp_path, labels=("bad", "good")), "Pair")


def test_pickled_weights_are_not_loaded(tiny_encoder, tmp_path):
    from safetensors.torch import load_file

    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(OSError, match="model.safetensors"):
        fetched(str(folder), "Pair")


def test_merged_adapters_read_as_they_did_in_training_and_are_saved(tiny_encoder):
    encoder, pairs = fetched(tiny_encoder, "Pair"), [Pair("the mill", "it is open")]

    def read(reader):
        return reader.encode(pairs, is_train=False).states.detach()

    bare = read(encoder)
    with encoder.tuning(2, 0, None) as adapters:
        torch.testing.assert_close(read(encoder), bare)
        for tensor in adapters.values():
            torch.nn.init.normal_(tensor, std=0.3)
        tuned = read(encoder)
    assert not torch.allclose(tuned, bare, atol=0.1)
    torch.testing.assert_close(read(encoder), bare)
    encoder.adapt({name: tensor.detach() for name, tensor in adapters.items()})
    for reader in (encoder, copy.deepcopy(encoder)):
        torch.testing.assert_close(read(reader), tuned)


@pytest.mark.parametrize("length", [1, 5, 9, 40, 150])
def test_deberta_gives_its_own_results_and_gradients(length):
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=32,
        initializer_range=0.5,
        relative_attention=True,
        share_att_key=True,
        position_buckets=8,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
    )
    model, cpu = DebertaV2ForSequenceClassification(config).eval(), torch.device("cpu")
    ids = [torch.randint(1, 50, (size,)) for size in (length, length // 2 + 1)]
    sequences = [Tokenized(row.tolist(), None, (len(row) + 1) // 2) for row in ids]
    expected = [model(row[None], output_hidden_states=True) for row in ids]
    first, last = (torch.cat([each.hidden_states[n][0] for each in expected]) for n in (1, 2))

    def build(dtype):
        def make_linear(name):
            layer = model.get_submodule(name)
            return FrozenLinear(layer.weight.to(dtype), layer.bias.to(dtype))

        weights = dict(model.named_parameters())
        return Deberta(config, weights, make_linear, dtype, cpu)

    backbone, norm = build(torch.float32), model.deberta.embeddings.LayerNorm.weight
    assert is_deberta_v3(config)
    states, logits = backbone(sequences, [2], None)
    torch.testing.assert_close(states, last, atol=1e-4, rtol=0)
    torch.testing.assert_close(
        logits, torch.cat([x.logits for x in expected]), atol=1e-4, rtol=0
    )
    torch.testing.assert_close(
        torch.autograd.grad(states[:, 0].sum(), norm),
        torch.autograd.grad(last[:, 0].sum(), model.deberta.embeddings.LayerNorm.weight),
        atol=1e-3,
        rtol=1e-3,
    )
    # Above the full layers, only each sequence's claim is updated.
    in_claim = torch.cat([torch.arange(len(row)) >= len(row) // 2 for row in ids])[:, None]
    states, _ = backbone(sequences, [2], 1)
    torch.testing.assert_close(states, last.where(in_claim, first), atol=1e-4, rtol=0)
    for dtype, error in ((torch.float16, 0.05), (torch.bfloat16, 0.15)):
        half, _ = build(dtype)(sequences, [2], None)
        assert half.dtype == dtype
        assert (half - last).abs().mean() < error


@pytest.mark.parametrize("n_threads", [1, 2, 3])
def test_threads_change_no_result_and_are_given_back(tiny_encoder, n_threads):
    encoder, before = fetched(tiny_encoder, "Pair"), torch.get_num_threads()
    pairs = [Pair("the mill", "it is open " * (1 + n % 7)) for n in range(20)]
    alone = [encoder.encode([pair], is_train=False) for pair in pairs]
    libraries = threadpool_info()
    torch.set_num_threads(n_threads)
    try:
        together = encoder.encode(pairs, is_train=False)
        assert torch.get_num_threads() == n_threads
    finally:
        torch.set_num_threads(before)
    assert threadpool_info() == libraries
    for field in ("states", "summaries", "stances"):
        expected = torch.cat([getattr(own, field) for own in alone])
        torch.testing.assert_close(getattr(together, field), expected)


@pytest.mark.parametrize(
    ("flags", "torch_cap", "onednn", "dtype"),
    [
        ({"avx2": True, "avx512_bf16": False}, "AVX512", True, torch.float32),
        ({"avx512_bf16": True}, "AVX512", True, torch.bfloat16),
        ({"amx_bf16": True}, "AVX512", True, torch.bfloat16),
        ({"avx512_bf16": True}, "AVX2", True, torch.float32),
        ({"avx512_bf16": True}, "AVX512", False, torch.float32),
    ],
)
def test_bfloat16_only_where_the_cpu_may_use_it(monkeypatch, flags, torch_cap, onednn, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: torch_cap)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: onednn)
    assert fastest_dtype(torch.device("cpu")) == dtype


@pytest.mark.parametrize(("has_it", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_every_gpu_gets_half_precision(monkeypatch, has_it, dtype):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_it)
    assert fastest_dtype(torch.device("cuda")) == dtype


@given(st.lists(st.integers(1, 300), min_size=1), st.integers(1, 900), st.integers(1, 4))
def test_batches_hold_everything_and_are_of_about_one_size(lengths, budget, n_threads):
    batches = share_out(lengths, budget, n_threads)
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    sizes = [sum(lengths[i] for i in batch) for batch in batches]
    assert 0 < min(sizes) <= max(sizes) <= min(budget, min(sizes)) + max(lengths)
