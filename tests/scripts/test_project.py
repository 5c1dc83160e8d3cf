"""project.yml, the converters, and spaCy's own commands."""

import hashlib
import json
import shutil
from itertools import combinations
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import ROOT, ROWS, SAMPLE, SHARED_DATA, invoke, needs_data, python, results, verify
from spacy.cli import evaluate, package
from spacy.util import load_config

from benchmarks.paper import report
from benchmarks.paper.plan import BENCHMARK, Run
from scripts.assets import fetch
from scripts.corpora.evidence import EVIDENCE_SETS
from spacy_ehian.schema.rows import parse_row

PROJECT = srsly.read_yaml(ROOT / "project.yml")


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


@pytest.fixture
def project(tiny_encoder, tmp_path):
    """The real project, with tiny assets in a local mirror and a tiny encoder."""
    fold = {
        index: {
            "claim_text": f"{row['claim']} {index}",
            "cred_label": "true" if index % 2 else "false",
            "evidences": [[0, a["text"], a["source"]] for a in row["articles"]],
        }
        for index, row in enumerate(ROWS * 4)
    }
    (tmp_path / "mirror").mkdir()
    assets = [dict(asset) for asset in PROJECT["assets"] if not asset.get("extra")]
    for asset in assets:
        path = tmp_path / "mirror" / asset["dest"].replace("/", "-")
        contents = {".json": json.dumps(fold), ".csv": "domain,pc1\nquillon.example,0.9\n"}
        path.write_text(contents.get(path.suffix, "pellam.example\n"))
        asset.update(url=path.as_uri(), checksum=md5(path))
    srsly.write_yaml(
        tmp_path / "project.yml", {**PROJECT, "assets": assets, "table_assets": []}
    )
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    (tmp_path / "configs").mkdir()
    changes = {
        "components": {"ehian": {"model": {"encoder": {"name": tiny_encoder}}}},
        "training": {"max_steps": 40, "eval_frequency": 20},
    }
    load_config(ROOT / BENCHMARK).merge(changes).to_disk(
        tmp_path / BENCHMARK, interpolate=False
    )
    return tmp_path


def test_the_all_workflow(project):
    python("-m", "spacy", "project", "run", "all", cwd=project)
    scores = srsly.read_json(project / "metrics/snopes.json")
    assert (scores["macro_f1"], scores["micro_f1"], scores["scored"]) == (1, 1, 24)
    assert srsly.read_json(project / "metrics/audit.json")["as_given"]["macro_f1"] == 1
    nlp = spacy.load(project / "training/model-best")
    assert nlp.meta["performance"]["veracity_macro_f1"] == 1
    assert "benchmark only" in nlp.meta["description"]
    assert nlp.get_pipe("ehian").model.facts.quality == {"quillon.example": 0.9}
    doc = verify(nlp)
    assert doc._.veracity.label == "false"
    assert all(results(doc).values())


def test_the_runner_records_each_run_and_does_only_those_that_are_missing(project, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    fetch(["assets"])
    command = (
        "-m benchmarks.paper assets corpus paper.json --task snopes --system svm --cores 1"
    )
    assert "5 of 5 runs to do" in python(*command.split()).stdout
    found = srsly.read_json("paper.json")
    svm = found["snopes"]["svm"]
    assert (svm["macro_f1"], svm["folds"]) == (1, [1] * 5)
    assert "does not use the claim" in svm["runs"][0]["audit"]["statement"]
    assert svm["runs"][0]["config"] == Run("snopes", "svm", 0).digest()

    page = shutil.copy(ROOT / "docs/paper.md", project)
    report.main(Path("paper.json"), Path(page))
    assert "| `svm` | 1.000 ± .000 | .649 | 1.000 |" in Path(page).read_text("utf8")
    assert "| `han` | not run | .759 |" in Path(page).read_text("utf8")

    svm["runs"][0]["macro_f1"], svm["runs"][1]["config"] = 0.5, "outdated"
    del svm["runs"][4]
    srsly.write_json("paper.json", found)
    assert "2 of 5 runs to do" in python(*command.split()).stdout
    assert srsly.read_json("paper.json")["snopes"]["svm"]["folds"] == [0.5, 1, 1, 1, 1]


def test_a_missing_asset_stops_the_workflow(project):
    (project / "mirror/assets-popat-snopes-test_2.json").unlink()
    done = python("-m", "spacy", "project", "run", "all", check=False, cwd=project)
    assert done.returncode == 1
    assert "assets/popat/snopes/test_2.json is missing" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_corrupt_asset_is_named(project):
    fetch(["assets"], project / "project.yml")
    (project / "assets/sources/domain_pc1.csv").write_text("cut short")
    with pytest.raises(ValueError, match="domain_pc1.csv is corrupt"):
        fetch(["assets"], project / "project.yml")


@pytest.mark.filterwarnings("ignore:A claim has no articles")
def test_spacy_evaluate_sees_the_articles(tiny_path, tmp_path):
    invoke("convert", SAMPLE, tmp_path / "sample.spacy")
    scores = evaluate(str(tiny_path), tmp_path / "sample.spacy", per_component=True)["ehian"]
    assert (scores["veracity_macro_f1"], scores["veracity_scored"]) == (1, len(ROWS))


def test_spacy_package(nlp, tiny_path, tmp_path, monkeypatch):
    package(tiny_path, tmp_path, name="tiny", version="1.0.0", create_sdist=False)
    folder = tmp_path / "en_tiny-1.0.0"
    requirements = srsly.read_json(folder / "meta.json")["requirements"]
    assert any(line.replace("_", "-").startswith("spacy-ehian") for line in requirements)
    python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", folder)
    monkeypatch.syspath_prepend(tmp_path / "site")
    packaged = spacy.load("en_tiny")
    assert results(verify(packaged)) == results(verify(nlp))


@needs_data
def test_the_checksums_are_those_of_the_public_files(tmp_path, capsys):
    (tmp_path / "assets").symlink_to(SHARED_DATA)
    fetch(["assets"], Path(shutil.copy(ROOT / "project.yml", tmp_path)))
    listed = PROJECT["assets"] + PROJECT["table_assets"]
    assert capsys.readouterr().out.splitlines() == [
        f"Checked {tmp_path / x['dest']}" for x in listed
    ]


@pytest.fixture(scope="module")
def evidence_sets():
    return {name: read(SHARED_DATA / name) for name, read in EVIDENCE_SETS.items()}


@needs_data
@pytest.mark.parametrize("name", EVIDENCE_SETS)
def test_the_parts_are_valid_fixed_and_share_no_claim(evidence_sets, name):
    parts = evidence_sets[name]
    sizes = srsly.read_json(ROOT / "benchmarks/results/accuracy.json")["claims"]["claims"]
    assert len(parts["test"]) == sizes[name]
    claims = [
        {parse_row(record, with_gold=True).claim for record in records}
        for records in parts.values()
    ]
    assert all(one.isdisjoint(other) for one, other in combinations(claims, 2))
