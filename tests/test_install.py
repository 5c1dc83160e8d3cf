"""The package works outside the checkout. Its dependencies come from this environment."""

import os
import shutil
import subprocess

import pytest
from helpers import ROOT, python

SCRIPT = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("ehian")
doc = nlp.make_doc("The Harlow bridge opened in 1932.")
doc._.articles = ["The Harlow bridge opened in May 1936."]
import spacy_ehian
print(nlp(doc)._.veracity.label, spacy_ehian.__file__)
"""


@pytest.mark.default_model
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_elsewhere(tmp_path, route):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "spacy_ehian", source / "spacy_ehian")
    for name in ("pyproject.toml", "setup.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        python("-m", "build", "--outdir", tmp_path, source)
        [requirement] = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            subprocess.run([*git, *command], cwd=source, check=True, capture_output=True)
        requirement = f"git+{source.as_uri()}"
    python("-m", "pip", "install", "--no-deps", "--target", site, requirement)
    env = {**os.environ, "PYTHONPATH": str(site)}
    done = python("-c", SCRIPT, cwd=tmp_path, env=env)
    assert done.stdout == f"refuted {site / 'spacy_ehian' / '__init__.py'}\n"
    shown = python("-m", "spacy_ehian", "config", "han", cwd=tmp_path, env=env).stdout
    assert "spacy-ehian.HAN.v1" in shown
