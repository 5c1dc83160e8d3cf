"""The workflow that rebuilds the default model, on a tiny encoder."""

import shutil

import pytest
import srsly
import torch
from helpers import SAMPLE, needs_data, results, tiny_config, verify
from safetensors.torch import load_file
from thinc.api import Config

from benchmarks import reading
from scripts.default_model import checkpoints, tuning
from scripts.default_model import train as train_default


@pytest.fixture
def rebuild(tiny_encoder, tmp_path, monkeypatch):
    # Else sorting by length would fill each batch with copies of one claim.
    monkeypatch.setattr(tuning, "_POOL", 6)
    for name in ("mixture/sample.jsonl", "sample/dev.jsonl"):
        (tmp_path / name).parent.mkdir()
        shutil.copy(SAMPLE, tmp_path / name)
    encoder = tiny_config(tiny_encoder)["model"]["encoder"]

    def run(passes=150, first_stage=None):
        rates = {"adapter_rate": 0.003, "network_rate": 0.002}
        recipe = {
            "seed": 0,
            "plain_claims": "mixture/sample.jsonl",
            "n_plain_claims": 3,
            "model": {"encoder": encoder},
            "reading": {
                "balance": 0.5,
                "max_pieces": 352,
                "schedule": {"rank": 2, "batch_pieces": 4000, **rates},
                "passes": {"sample": passes},
            },
            "review": {
                "balance": 0,
                "schedule": {"batch_pieces": 4000, "rate": 0.01},
                "passes": {"mixture/sample": 30},
            },
        }
        Config({"recipe": recipe}).to_disk(tmp_path / "recipe.cfg")
        weights = tmp_path / "weights.safetensors"
        train_default.main(
            tmp_path / "recipe.cfg", tmp_path, tmp_path / "kept", weights, first_stage
        )
        return weights, encoder

    return run


def test_the_weights_hold_what_was_learned(rebuild):
    weights, encoder = rebuild()
    nlp = reading.load(weights, encoder)
    for row in srsly.read_jsonl(SAMPLE):
        assert verify(nlp, row["claim"], row["articles"])._.veracity.label == row["label"]
    assert nlp.get_pipe("ehian").model.network.temperature != 1
    adapted = results(verify(nlp))
    nlp.get_pipe("ehian").model.encoder.fetch()
    assert results(verify(nlp)) != adapted


def test_the_second_stage_alone_keeps_the_first(rebuild, tmp_path):
    first = shutil.copy(rebuild(10)[0], tmp_path / "first.safetensors")
    before, after = load_file(first), load_file(rebuild(20, first)[0])
    assert all(
        torch.equal(before[k], after[k]) for k in before if "task." in k or "adapters." in k
    )


def test_an_interrupted_run_goes_on_where_it_stopped(rebuild, monkeypatch, tmp_path):
    save = checkpoints.save

    def save_and_stop(path, optimizer, n_steps):
        if n_steps == 5:
            save(path, optimizer, n_steps)
            raise KeyboardInterrupt

    # With no dropout, the two runs must end at the same weights.
    monkeypatch.setattr(
        torch.nn.Module, "train", lambda self, mode=True: self.apply(_no_dropout)
    )
    expected = load_file(rebuild(10)[0])
    shutil.rmtree(tmp_path / "kept")
    expected = {name: tensor.clone() for name, tensor in expected.items()}
    monkeypatch.setattr(tuning, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        rebuild(10)
    monkeypatch.setattr(checkpoints, "save", save)
    torch.testing.assert_close(load_file(rebuild(10)[0]), expected)


def _no_dropout(module):
    module.training = False


@needs_data
def test_the_benchmark_writes_its_results(rebuild, evidence_corpus, tmp_path, monkeypatch):
    weights, encoder = rebuild()
    for path in evidence_corpus.glob("*/dev.jsonl"):
        (tmp_path / path.parent.name).mkdir()
        rows = list(srsly.read_jsonl(path))[::6]
        srsly.write_jsonl(tmp_path / path.parent.name / "dev.jsonl", rows)
    srsly.write_jsonl(
        tmp_path / "mixture/rows.jsonl", srsly.read_jsonl(tmp_path / "healthver/dev.jsonl")
    )
    load, cases = reading.load, reading.make_cases(evidence_corpus, "dev")[::40]
    monkeypatch.setattr(reading, "load", lambda weights, _: load(weights, encoder))
    monkeypatch.setattr(reading, "make_cases", lambda *_: cases)
    reading.main(tmp_path, tmp_path / "reading.json", weights, "dev", encoder["name"])
    found = srsly.read_json(tmp_path / "reading.json")
    assert found["macro_f1"]["default"]["sample"] == 1 > found["macro_f1"]["peer"]["sample"]
    low, high = found["gain_95_percent_interval"]["peer"]["sample"]
    assert 0 < low < high
    assert (tmp_path / "reading.png").stat().st_size > 10_000
