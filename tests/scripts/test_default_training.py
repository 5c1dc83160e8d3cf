"""The workflow that rebuilds the default model, on a tiny encoder."""

import shutil

import pytest
import srsly
import torch
from helpers import ROWS, needs_data, results, tiny_config, verify, write
from safetensors.torch import load_file
from thinc.api import Config

from benchmarks import ablation, accuracy, skimming
from scripts.default_model import calibrate, checkpoints, reader, refit, train


@pytest.fixture
def rebuild(tiny_encoder, tmp_path):
    (tmp_path / "mixture").mkdir()
    gold = {"article": 0, "start": 34, "end": 60, "stance": "supports"}
    write(tmp_path / "mixture/sample.jsonl", {**ROWS[0], "gold_evidence": [gold]}, *ROWS[1:])
    settings = {"encoder": tiny_config(tiny_encoder)["model"]["encoder"], "dropout": 0.0}

    def run(passes=80, start=None):
        rates = {"adapter_rate": 0.003, "network_rate": 0.003, "batch_pieces": 300}
        rates |= {"start_batches": 2, "start_passes": 2, "start_rate": 0.003}
        recipe = {
            "seed": 0,
            "model": settings,
            "schedule": {"rank": 2, "first_layer": 0, "n_full_layers": 1, **rates},
            "passes": {"sample": passes},
            "ranker": {"sample": 1},
            "calibration": {"prior": [0, 0, 0, 0], "claims": {"held-out": 50}},
        }
        Config({"recipe": recipe}).to_disk(tmp_path / "recipe.cfg")
        weights = tmp_path / "weights.safetensors"
        train.main(tmp_path / "recipe.cfg", tmp_path, tmp_path / "kept", weights, start=start)
        return weights, settings

    return run


def test_the_weights_hold_what_was_learned(rebuild):
    nlp = accuracy.load(*rebuild())
    for row in ROWS:
        assert verify(nlp, row["claim"], row["articles"])._.veracity.label == row["label"]
    adapted = results(verify(nlp))
    nlp.get_pipe("ehian").model.encoder.fetch()
    assert results(verify(nlp)) != adapted


def test_training_goes_on_from_given_weights(rebuild, tmp_path):
    first = shutil.copy(rebuild()[0], tmp_path / "first.safetensors")
    before, after = load_file(first), load_file(rebuild(1, start=first)[0])
    assert not all(torch.equal(before[name], after[name]) for name in before)
    torch.testing.assert_close(after, before, atol=0.02, rtol=0)


def test_a_refit_learns_a_new_claim_and_keeps_the_old_ones(rebuild, tmp_path):
    weights, settings = rebuild()
    new = {"claim": "The water is old.", "articles": [{"text": "The council is new."}]}
    before = verify(accuracy.load(weights, settings), *new.values())._.veracity.label
    label = "refuted" if before == "supported" else "supported"
    write(tmp_path / "mixture/new.jsonl", {**new, "label": label})
    config, stored = Config().from_disk(tmp_path / "recipe.cfg"), load_file(weights)
    config["recipe"]["refit"] = {
        **{"rate": 0.003, "epochs": 60, "batch_pieces": 300, "passes": {"new": 1}},
        **{"kept_share": 1 / 80, "kept_weight": 3},
    }
    config.to_disk(tmp_path / "recipe.cfg")
    refit.main(tmp_path / "recipe.cfg", tmp_path, weights)
    nlp = accuracy.load(weights, settings)
    assert verify(nlp, *new.values())._.veracity.label == label
    for row in ROWS:
        assert verify(nlp, row["claim"], row["articles"])._.veracity.label == row["label"]
    changed = {k for k, v in load_file(weights).items() if not torch.equal(v, stored[k])}
    assert {name.split(".")[0] for name in changed} == {"network"}


def test_calibration_lowers_scores_that_dev_claims_do_not_bear_out(rebuild, tmp_path):
    weights, settings = rebuild()
    before = verify(accuracy.load(weights, settings))._.veracity
    (tmp_path / "held-out").mkdir()
    write(tmp_path / "held-out/dev.jsonl", *[ROWS[0], {**ROWS[0], "label": "refuted"}] * 10)
    found = []
    for _ in range(2):
        calibrate.main(tmp_path / "recipe.cfg", tmp_path, weights)
        found.append(verify(accuracy.load(weights, settings))._.veracity)
    assert found[0] == found[1]
    assert found[0].label == before.label
    assert found[0].score < 0.7 < before.score


def test_an_interrupted_run_goes_on_where_it_stopped(rebuild, monkeypatch, tmp_path):
    save = checkpoints.save

    def save_and_stop(path, optimizer, n_steps):
        if n_steps == 5:
            save(path, optimizer, n_steps)
            raise KeyboardInterrupt

    expected = {name: tensor.clone() for name, tensor in load_file(rebuild(10)[0]).items()}
    shutil.rmtree(tmp_path / "kept")
    monkeypatch.setattr(reader, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        rebuild(10)
    monkeypatch.setattr(checkpoints, "save", save)
    torch.testing.assert_close(load_file(rebuild(10)[0]), expected)


@needs_data
def test_the_benchmark_writes_its_results(rebuild, corpus, tmp_path, monkeypatch):
    weights, settings = rebuild()
    load, make_cases = accuracy.load, accuracy.make_cases
    monkeypatch.setattr(accuracy, "load", lambda weights, _: load(weights, settings))
    monkeypatch.setattr(accuracy, "make_cases", lambda *given: make_cases(*given)[::40])
    accuracy.main(corpus, tmp_path / "accuracy.json", weights, "dev", limit=12)
    found = srsly.read_json(tmp_path / "accuracy.json")
    assert found["claims"]["claims"]["scifact"] == found["answers"]["qags"]["answers"] == 12
    assert len(found["behaviour"]) == 17
    assert (tmp_path / "accuracy.png").stat().st_size > 10_000


@needs_data
def test_the_ablation_trains_each_network(rebuild, corpus, tmp_path, monkeypatch):
    weights, settings = rebuild(5)
    monkeypatch.setattr(ablation, "load", lambda weights, _: accuracy.load(weights, settings))
    for name in ("answers", "evidence"):
        (tmp_path / name).symlink_to(corpus / name)
    output = tmp_path / "ablation.json"
    ablation.main(tmp_path, output, tmp_path / "recipe.cfg", weights, share=1, seeds=1, size=8)
    found = srsly.read_json(output)["without"]
    assert found["nothing"]["weights"] > found["gil"]["weights"] > found["iil"]["weights"]
    assert all(0 <= each["mixed_f1"]["mean"] <= 1 for each in found.values())


@needs_data
def test_skimming_is_scored_on_and_off(rebuild, corpus, tmp_path, monkeypatch):
    (weights, settings), loaded = rebuild(5), []

    def load(_, chosen):
        loaded.append(accuracy.load(weights, settings | chosen))
        return loaded[-1]

    monkeypatch.setattr(skimming, "load", load)
    skimming.main(corpus, tmp_path / "skimming.json", ["dev"], limit=8)
    found = srsly.read_json(tmp_path / "skimming.json")["dev"]
    assert [nlp.get_pipe("ehian").model.selector.skim for nlp in loaded] == [True, False]
    assert found["wice"]["size"] == found["ragtruth-qa"]["size"] == 8
