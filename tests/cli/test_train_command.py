"""`spacy-ehian train`, on a user's own file."""

import pytest
import spacy
import srsly
import torch
from helpers import ROWS, results, run, verify, write
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.encoders.base import Pair
from spacy_ehian.encoders.cache import StateCache
from spacy_ehian.schema.claims import claim_key
from spacy_ehian.training.splitting import read_parts


def rows(labels=("true", "false"), n=20):
    texts = ["The board said that it is so.", "No one has seen the ferry."]
    return [
        {
            "claim": f"The ferry has {i} seats.",
            "articles": [texts[i % 2]],
            "label": labels[i % 2],
        }
        for i in range(n)
    ]


def train(folder, *options, data=None, output="out"):
    path = write(folder / "in.jsonl", *(data or rows()))
    return run("train", path, "--output", folder / output, *options).output


def test_a_named_system_is_trained_calibrated_and_the_same_for_a_seed(tiny_encoder, tmp_path):
    options = "--system", "han", "--encoder", tiny_encoder, "--max-steps", 40
    printed = train(tmp_path, *options)
    assert "Trained on 16 claims. On the 4 dev claims" in printed
    scores = srsly.read_json(tmp_path / "out/scores.json")
    assert (scores["before"], scores["after"]["macro_f1"]) == (None, 1)
    nlp = spacy.load(tmp_path / "out")
    assert nlp.get_pipe("ehian").model.network.temperature < 1
    assert nlp.resume_training().L2 == 0.01
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out"}
    train(tmp_path, *options, output="again")
    assert results(verify(spacy.load(tmp_path / "again"))) == results(verify(nlp))


@pytest.mark.default_model
@pytest.mark.parametrize("labels", [("refuted", "supported"), ("sent", "held")])
def test_the_default_model_is_fine_tuned(default_nlp, tmp_path, labels):
    is_new = labels[0] == "sent"
    # These labels go against all that the model knows, so the default rate is too low for them.
    faster = tmp_path / "faster.cfg"
    sections = "[training]\n[training.optimizer]\n[training.optimizer.learn_rate]\n"
    faster.write_text(f"{sections}initial_rate = 0.001\n")
    systems = "--system", "default", "--system", faster
    printed = train(tmp_path, *systems, "--max-steps", 60, data=rows(labels))
    assert ("a new task layer" in printed) == is_new
    scores = srsly.read_json(tmp_path / "out/scores.json")
    assert scores["after"]["macro_f1"] == 1
    assert scores["before"] is None if is_new else scores["before"]["macro_f1"] < 1
    verify(default_nlp)
    tuned, shipped = (
        nlp.get_pipe("ehian").model for nlp in (spacy.load(tmp_path / "out"), default_nlp)
    )
    assert tuned.encoder.adapters.keys() == shipped.encoder.adapters.keys()
    if not is_new:
        weights = [model.network.direct.weight.flatten() for model in (tuned, shipped)]
        assert torch.cosine_similarity(*weights, dim=0) > 0.5
        assert not torch.equal(*weights)


@pytest.mark.default_model
def test_the_default_rate_learns_and_keeps_a_label_that_the_file_lacks(default_nlp, tmp_path):
    data = rows(("refuted", "supported"))
    train(tmp_path, data=data)
    tuned, taught = spacy.load(tmp_path / "out"), data[1]
    before, after = (
        verify(nlp, taught["claim"], taught["articles"])._.veracity.probs["supported"]
        for nlp in (default_nlp, tuned)
    )
    assert after > 2 * before
    assert (
        verify(tuned, "The zoo has a panda.", "Rain is due.")._.veracity.label == "unverified"
    )


@pytest.mark.parametrize(
    ("data", "dev", "message"),
    [
        (rows(("true", "TRUE")), None, "line 1 has the label 'true', and so has every other"),
        (rows((None, None)), None, 'No line of .* has a "label"'),
        (rows(n=2), None, "too few claims"),
        (
            rows(),
            [ROWS[0], {**rows()[3], "claim": "the FERRY has 3 seats"}],
            "dev.jsonl, line 2 has the claim of .*in.jsonl, line 4",
        ),
        (rows(), [ROWS[0], {**ROWS[1], "label": "satire"}], "line 2 has the label 'satire'"),
        (
            [*rows(), {**ROWS[0], "gold_evidence": [{"article": 0, "start": 0, "end": 999}]}],
            None,
            "line 21: Gold evidence 0 lies outside article 0",
        ),
    ],
)
def test_a_fault_in_the_data_is_named_before_any_work(tmp_path, data, dev, message):
    options = ["--dev", write(tmp_path / "dev.jsonl", *dev)] if dev else []
    with pytest.raises(ValueError, match=message):
        train(tmp_path, "--encoder", tmp_path / "none", *options, data=data)
    assert not (tmp_path / "out").exists()


def test_claims_with_no_articles_are_named(tiny_encoder, tmp_path):
    data = [{**row, "articles": []} for row in rows()]
    with pytest.raises(ValueError, match=r"line \d+ has no articles"):
        train(tmp_path, "--system", "han", "--encoder", tiny_encoder, data=data)
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_an_earlier_pipeline_is_never_replaced(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/meta.json").write_text("{}")
    with pytest.raises(ValueError, match="exists already"):
        train(tmp_path)


def test_an_unknown_system_lists_the_known(tmp_path):
    with pytest.raises(ValueError, match="no system or config 'bert'.*declare"):
        train(tmp_path, "--system", "bert")
    (tmp_path / "mine.cfg").write_text("[training]\nmax_steps = 5\n")
    with pytest.raises(ValueError, match="mine.cfg names no architecture"):
        train(tmp_path, "--system", tmp_path / "mine.cfg")


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), max_size=60), st.integers(0)
)
def test_a_split_keeps_every_line_and_parts_no_claim(tmp_path_factory, lines, seed):
    given_rows = rows() + [{**rows(n=31)[i], "label": label} for i, label in lines]
    given_rows += [{**row, "claim": f"Also, {row['claim']}"} for row in rows()]
    path = write(tmp_path_factory.mktemp("split") / "in", *given_rows)
    train_rows, dev_rows = read_parts(ClaimFile(path), None, seed, print)
    assert len({row.place for row in train_rows + dev_rows}) == len(given_rows)
    assert {claim_key(r.claim) for r in train_rows}.isdisjoint(
        claim_key(r.claim) for r in dev_rows
    )


def test_cached_states_are_the_encoders_and_never_another_encoders(nlp, tmp_path, monkeypatch):
    encoder = nlp.get_pipe("ehian").model.encoder
    pairs = [Pair(row["claim"], row["articles"][0]["text"][:60]) for row in ROWS[:2] * 2]
    expected = encoder.encode(pairs, is_train=False)
    StateCache(encoder, tmp_path).encode(pairs[:2])
    monkeypatch.setattr(encoder, "encode", None)
    found = StateCache(encoder, tmp_path).encode(pairs)
    for name in ("states", "summaries", "stances"):
        assert getattr(found, name).allclose(getattr(expected, name), atol=1e-2)
    assert [x.tolist() for x in found.claim_offsets] == [
        x.tolist() for x in expected.claim_offsets
    ]
    encoder.adapt(
        {
            "classifier.up": found.states[:3, :1].clone(),
            "classifier.down": found.states[:1].clone(),
        }
    )
    with pytest.raises(TypeError, match="not callable"):
        StateCache(encoder, tmp_path).encode(pairs)


def train_han(tiny_encoder, folder):
    rows = [{**row, "claim": f"{row['claim']} {n}"} for n in range(5) for row in ROWS[:2]]
    data = write(folder.with_name("data.jsonl"), *rows)
    options = ["--system", "han", "--encoder", tiny_encoder, "--max-steps", 2]
    return run("train", data, "--output", folder, *options)


def test_the_output_folder_itself_is_never_replaced(tiny_encoder, tmp_path):
    """It may be a mount point."""
    (output := tmp_path / "volume").mkdir()
    inode = output.stat().st_ino
    train_han(tiny_encoder, output)
    assert output.stat().st_ino == inode
    assert spacy.load(output).pipe_names == ["ehian"]
    assert not (output / "unfinished").exists()


def test_a_failure_after_training_keeps_the_pipeline(tiny_encoder, tmp_path, monkeypatch):
    def fail(*unused):
        raise OSError("No space left on device")

    monkeypatch.setattr("spacy_ehian.training.fitting.calibrate", fail)
    with pytest.raises(OSError, match="No space"):
        train_han(tiny_encoder, tmp_path / "out")
    assert spacy.load(tmp_path / "out/unfinished/model-best").pipe_names == ["ehian"]
