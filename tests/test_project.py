"""project.yml, the converters, and spaCy's own commands."""

import hashlib
import json
from itertools import combinations

import pytest
import spacy
import srsly
from helpers import ROOT, ROWS, SAMPLE, SHARED_DATA, needs_data, python, results, verify
from spacy.cli import evaluate, package
from spacy.util import load_config

from spacy_ehian.reading.claim_files import parse_row
from spacy_ehian.tools.assets import fetch
from spacy_ehian.tools.cli import convert
from spacy_ehian.tools.corpora.evidence import EVIDENCE_SETS
from spacy_ehian.tools.corpora.mixture import mix
from spacy_ehian.tools.corpora.popat import popat_fold

PROJECT = srsly.read_yaml(ROOT / "project.yml")


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


@pytest.fixture
def project(tiny_encoder, tmp_path):
    """The real project, with tiny assets in a local mirror and a tiny encoder."""
    fold = {
        row["id"]: {
            "claim_text": row["claim"],
            "cred_label": "true" if index % 2 else "false",
            "evidences": [[0, a["text"], a["source"]] for a in row["articles"]],
        }
        for index, row in enumerate(ROWS)
    }
    (tmp_path / "mirror").mkdir()
    assets = [dict(asset) for asset in PROJECT["assets"] if not asset.get("extra")]
    for asset in assets:
        path = tmp_path / "mirror" / asset["dest"].replace("/", "-")
        contents = {".json": json.dumps(fold), ".csv": "domain,pc1\nquillon.example,0.9\n"}
        path.write_text(contents.get(path.suffix, "pellam.example\n"))
        asset.update(url=path.as_uri(), checksum=md5(path))
    srsly.write_yaml(tmp_path / "project.yml", {**PROJECT, "assets": assets})
    overrides = {
        "components.ehian.model.encoder.name": tiny_encoder,
        "training.max_steps": 40,
        "training.eval_frequency": 20,
    }
    (tmp_path / "configs").mkdir()
    load_config(ROOT / "configs/snopes.cfg", overrides).to_disk(tmp_path / "configs/snopes.cfg")
    return tmp_path


def test_the_all_workflow(project):
    python("-m", "spacy", "project", "run", "all", cwd=project)
    scores = srsly.read_json(project / "metrics/snopes.json")
    assert (scores["macro_f1"], scores["micro_f1"], scores["scored"]) == (1, 1, 6)
    nlp = spacy.load(project / "training/model-best")
    assert nlp.meta["performance"]["veracity_macro_f1"] == 1
    assert "benchmark only" in nlp.meta["description"]
    assert nlp.get_pipe("ehian").model.facts.quality == {"quillon.example": 0.9}
    doc = verify(nlp)
    assert doc._.veracity.label == "false"
    assert all(results(doc).values())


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
    convert(SAMPLE, tmp_path / "sample.spacy")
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
def test_the_checksums_are_those_of_the_public_files():
    for asset in PROJECT["assets"]:
        assert md5(SHARED_DATA / asset["dest"].removeprefix("assets/")) == asset["checksum"]


@needs_data
def test_a_snopes_fold_holds_each_claim_once():
    parts = popat_fold(SHARED_DATA / "popat/snopes", 0)
    ids = [record["id"] for records in parts.values() for record in records]
    assert len(ids) == len(set(ids)) == 4341
    assert len(parts["test"]) == 782


@pytest.fixture(scope="module")
def evidence_sets():
    return {name: read(SHARED_DATA / name) for name, read in EVIDENCE_SETS.items()}


@needs_data
@pytest.mark.parametrize("name", EVIDENCE_SETS)
def test_the_parts_are_valid_fixed_and_share_no_claim(evidence_sets, name):
    parts = evidence_sets[name]
    sizes = srsly.read_json(ROOT / "benchmarks/results/reading.json")["claims"]
    assert len(parts["test"]) == sizes[name]
    claims = [
        {parse_row(record, with_gold=True).claim for record in records}
        for records in parts.values()
    ]
    assert all(one.isdisjoint(other) for one, other in combinations(claims, 2))


@needs_data
def test_the_mixture_holds_only_training_claims(evidence_sets):
    train = {name: parts["train"] for name, parts in evidence_sets.items() if "train" in parts}
    assert set(evidence_sets) - set(train) == {"fever-symmetric", "averitec"}
    held_out = {
        record["claim"]
        for parts in evidence_sets.values()
        for record in parts["test"] + parts.get("dev", [])
    }
    mixture = [record for records in mix(train).values() for record in records]
    assert held_out.isdisjoint(parse_row(record, with_gold=True).claim for record in mixture)
