"""Which encoder and weights a language gets. Tiny models stand for the shipped ones."""

import json

import pytest
import spacy
from helpers import (
    ARTICLES,
    CLAIM,
    SAMPLE,
    invoke,
    make_tiny_encoder,
    results,
    run,
    tiny_config,
    train,
    verify,
    write,
)
from spacy.tokens import DocBin
from thinc.api import Config

import spacy_ehian
from spacy_ehian.encoders import pair
from spacy_ehian.encoders.hub import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from spacy_ehian.jobs import one_call
from spacy_ehian.jobs.loading import blank_pipeline
from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.factory import DEFAULT_MODEL
from spacy_ehian.text.ranker import Ranker

GERMAN = "Die Brücke wurde im Mai 1936 für den Verkehr freigegeben und ist seither geöffnet."
TURKISH = "Harlow köprüsü 1932 yılında trafiğe açılmadı, bu iddia doğru değil."


@pytest.fixture(scope="module")
def tiny_models(tmp_path_factory):
    """By a default encoder's name: a tiny encoder, and weights of the default's shape on it."""
    models = {}
    for seed, name in enumerate((DEFAULT_ENCODER, MULTILINGUAL_ENCODER)):
        folder = tmp_path_factory.mktemp("encoder")
        encoder = make_tiny_encoder(folder, seed, n_layers=12)
        config = {"pretrained": False, "model": {"encoder": {"name": encoder}}}
        model = train(config, 0).get_pipe("ehian").model
        model.ranker = Ranker(16)
        shipped.export(model, weights := tmp_path_factory.mktemp("weights") / "tiny")
        models[name] = folder, weights
    return models


@pytest.fixture
def tiny_defaults(tiny_models, monkeypatch):
    locate = pair.locate

    def locate_tiny(name, revision):
        return tiny_models[name][0] if name in tiny_models else locate(name, revision)

    monkeypatch.setattr(pair, "locate", locate_tiny)
    files = [weights for _, weights in tiny_models.values()]
    languages = dict(zip(files, shipped.LANGUAGES.values(), strict=True))
    monkeypatch.setattr(shipped, "LANGUAGES", languages)
    monkeypatch.setattr(
        one_call, "_default_verifier", one_call.cache(one_call._default_verifier.__wrapped__)
    )


def pipeline(language, **encoder):
    nlp = blank_pipeline(language)
    nlp.add_pipe("ehian", config={"model": {"encoder": encoder}})
    return nlp


def encoder_in(config):
    return config["components"]["ehian"]["model"]["encoder"]["name"]


@pytest.mark.parametrize("language", ["en", "eng", "de", "xx", "zh", "ja", "ko", "th", "vi"])
def test_the_language_chooses_the_encoder_for_use_and_for_training(language):
    expected = DEFAULT_ENCODER if language.startswith("en") else MULTILINGUAL_ENCODER
    assert encoder_in(pipeline(language).config) == expected
    config = Config().from_str(invoke("config", "default", "--lang", language))
    assert encoder_in(config) == expected
    assert spacy.util.load_model_from_config(config, auto_fill=True).lang == language[:2]
    assert DEFAULT_MODEL["encoder"]["name"] == DEFAULT_ENCODER


@pytest.mark.usefixtures("tiny_defaults")
def test_only_the_english_model_abstains_and_its_hint_names_the_fix(tmp_path):
    claims = write(tmp_path / "in.jsonl", {"claim": GERMAN, "articles": [TURKISH]})
    english = run("annotate", claims)
    assert json.loads(english.stdout)["veracity"]["reason"] == "language"
    assert "--lang de" in english.stderr
    for language in ("de", "xx", "ja"):
        [line] = invoke("annotate", claims, "--lang", language).splitlines()
        assert json.loads(line)["veracity"]["reason"] is None
    invoke("annotate", claims, "--lang", "ja", "--output", tmp_path / "out.spacy")
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("xx").vocab)
    assert doc.text == GERMAN


@pytest.mark.usefixtures("tiny_defaults")
def test_one_call_shares_one_multilingual_model():
    expected = results(verify(pipeline("de")))
    for language in ("de", "ja", "xx"):
        assert spacy_ehian.verify(CLAIM, ARTICLES, lang=language) == expected
    assert one_call._default_verifier.cache_info().currsize == 1
    assert spacy_ehian.verify(CLAIM, ARTICLES) == results(verify(pipeline("en"))) != expected


@pytest.mark.usefixtures("tiny_defaults")
def test_a_saved_pipeline_keeps_its_encoder_and_reads_any_language(tmp_path):
    (nlp := pipeline("de")).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert encoder_in(loaded.config) == MULTILINGUAL_ENCODER
    assert MULTILINGUAL_ENCODER in (tmp_path / "README.md").read_text("utf8")
    assert results(verify(loaded, GERMAN, TURKISH)) == results(verify(nlp, GERMAN, TURKISH))
    assert verify(loaded, GERMAN, TURKISH)._.veracity.reason is None


@pytest.mark.usefixtures("tiny_defaults")
def test_a_named_encoder_is_kept_and_gets_its_own_weights(tiny_models, tiny_encoder):
    expected = results(verify(pipeline("de"), GERMAN, GERMAN))
    for name in (MULTILINGUAL_ENCODER, str(tiny_models[MULTILINGUAL_ENCODER][0])):
        assert results(verify(pipeline("en", name=name), GERMAN, GERMAN)) == expected
    own = train(tiny_config(tiny_encoder), 1, spacy.blank("de"))
    assert encoder_in(own.config) == tiny_encoder
    assert verify(own)._.veracity.reason is None


@pytest.mark.usefixtures("tiny_defaults")
def test_the_english_weights_refuse_another_language(tmp_path):
    with pytest.raises(ValueError, match=r"reads English.*'de'.*name no encoder"):
        pipeline("de", name=DEFAULT_ENCODER)
    pipeline("en").to_disk(tmp_path)
    with pytest.raises(ValueError, match="reads English.*no --model"):
        run("annotate", SAMPLE, "--model", tmp_path, "--lang", "de")


@pytest.mark.usefixtures("tiny_defaults")
def test_fine_tuning_starts_from_the_multilingual_weights(tmp_path):
    options = "--lang", "de", "--max-steps", 1, "--output", tmp_path / "out"
    row = {"claim": GERMAN, "articles": [GERMAN], "label": "supported"}
    invoke("train", SAMPLE, "--dev", write(tmp_path / "dev.jsonl", row), *options)
    tuned = spacy.load(tmp_path / "out")
    assert (tuned.lang, encoder_in(tuned.config)) == ("de", MULTILINGUAL_ENCODER)
    assert json.loads((tmp_path / "out/scores.json").read_text())["before"]["scored"] == 1


@pytest.mark.parametrize("language", ["sw", "de-DE", "punctuation", ""])
def test_an_unknown_language_points_at_xx(language):
    with pytest.raises(ValueError, match=f"language '{language}'.*xx for any other"):
        spacy_ehian.verify(CLAIM, ARTICLES, lang=language)
