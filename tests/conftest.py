import pytest
import spacy
from helpers import SHARED_DATA, make_tiny_encoder, tiny_config, train
from hypothesis import settings

from scripts.corpora.__main__ import answers, evidence

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=60
)
# Hypothesis also draws constants from the source, so a property must hold for any draw.
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_indexes(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "indexes"
    monkeypatch.setattr("spacy_ehian.search.index._default_home", lambda: folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return make_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_path(tiny_encoder, tmp_path_factory):
    """A saved pipeline of the default's shape, fitted to the sample."""
    path = tmp_path_factory.mktemp("pipeline")
    train(tiny_config(tiny_encoder), n_steps=120, rate=0.005).to_disk(path)
    return path


@pytest.fixture
def nlp(tiny_path):
    return spacy.load(tiny_path)


@pytest.fixture(scope="session")
def default_nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian")
    return nlp


@pytest.fixture(scope="session")
def evidence_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus") / "evidence"
    evidence(SHARED_DATA, folder)
    return folder


@pytest.fixture(scope="session")
def corpus(evidence_corpus):
    answers(SHARED_DATA, evidence_corpus.with_name("answers"))
    return evidence_corpus.parent
