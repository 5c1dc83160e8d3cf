"""What version 0.1.0 saved still opens, and gives the same results.

The folder `released` was written by that version: tiny pipelines with adapters, and their Docs.
"""

import shutil
from pathlib import Path

import pytest
import spacy
from helpers import SAMPLE, assert_close, python, results, sample_docs
from spacy.tokens import DocBin

from spacy_ehian import render
from spacy_ehian.training.corpus import read_examples

RELEASED = Path(__file__).with_name("released")


def load(path):
    return spacy.load(path, exclude=["vocab", "tokenizer"])


def without_additions(found):
    for part in found["veracity"]["parts"]:
        assert part.pop("closest") is None
        assert part.pop("citations") == ()
    for span in found["questioned"]:
        del span["part"]
    return found


@pytest.mark.parametrize("task", ["stance", "pooled"])
def test_a_saved_pipeline_gives_its_own_results_and_can_be_saved_again(task, tmp_path):
    nlp = load(RELEASED / task)
    assert nlp.get_pipe("ehian").credibility == {"quillon.example": 0.8}
    stored = list(DocBin().from_disk(RELEASED / f"{task}.spacy").get_docs(nlp.vocab))
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        for doc, expected in zip(pipeline.pipe(sample_docs(pipeline)), stored, strict=True):
            assert_close(without_additions(results(doc)), results(expected), 1e-3)
    assert "Quillon" in render(stored)


def test_a_saved_pipeline_goes_on_learning():
    nlp = load(RELEASED / "stance")
    examples, optimizer = list(read_examples(SAMPLE, nlp)), nlp.resume_training()
    losses = [nlp.update(examples, sgd=optimizer)["ehian"] for _ in range(30)]
    assert sum(losses[-5:]) < sum(losses[:5])


def test_zeroed_weights_are_noticed_without_checksums(tmp_path):
    path = shutil.copytree(RELEASED / "stance", tmp_path / "copy") / "ehian/network.safetensors"
    content = path.read_bytes()
    path.write_bytes(content[: len(content) * 2 // 3].ljust(len(content), b"\0"))
    with pytest.raises(ValueError, match="network.safetensors is damaged"):
        load(tmp_path / "copy")


def test_todays_model_imports_neither_the_old_one_nor_the_baselines(tiny_path):
    script = f"""
import sys, spacy
nlp = spacy.load({str(tiny_path)!r})
doc = nlp.make_doc("It shut.")
doc._.articles = ["It shut."]
nlp(doc)
others = {{"baselines", "classifier", "released"}}
print([name for name in sys.modules if "ehian" in name and others & set(name.split("."))])
"""
    assert python("-c", script).stdout == "[]\n"
