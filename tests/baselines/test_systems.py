"""Every system, behind the one component."""

import pickle

import pytest
import spacy
from helpers import (
    ARTICLES,
    CLAIM,
    ROWS,
    assert_close,
    assert_exact_offsets,
    claim,
    results,
    sample_docs,
    train,
    verify,
)

from benchmarks.paper.plan import planned_runs
from spacy_ehian.baselines.ngram_fields import FIELDS
from spacy_ehian.training.configs import DEFAULT, NAMES, compose

SYSTEMS = [name for name in NAMES if name not in (DEFAULT, "ehian-full", "ehian-bert")]
WITHOUT_ATTENTION = ("svm", "linear", "cnn", "lstm")


def small(system, encoder, **changes):
    model = compose(system)["components"]["ehian"]["model"]
    model["encoder"]["name"] = encoder
    if "width" in model["encoder"]:
        model["encoder"]["width"] = 12
    sizes = {"width": 16, "dropout": 0.0, "claim_dropout": 0.0, "article_dropout": 0.0}
    model.update({key: value for key, value in sizes.items() if key in model}, **changes)
    return {"model": model, "pretrained": False}


@pytest.fixture(scope="module")
def trained(tiny_encoder):
    pipelines = {}

    def get(system):
        if system not in pipelines:
            pipelines[system] = train(small(system, tiny_encoder), 80)
        return pipelines[system]

    return get


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_overfits_saves_and_loads(trained, system, tmp_path):
    nlp = trained(system)
    docs = list(nlp.pipe(sample_docs(nlp)))
    assert [doc._.veracity.label for doc in docs] == [row["label"] for row in ROWS]
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    for doc, alone in zip(docs, map(loaded, sample_docs(loaded)), strict=True):
        assert_close(results(alone), results(doc))
        assert_exact_offsets(doc)
        assert bool(doc._.evidence) == (system not in WITHOUT_ATTENTION)
        assert all(hit.words for hit in doc._.evidence)


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_order_of_articles_does_not_matter(trained, system):
    articles = [article for row in ROWS[:3] for article in row["articles"]]
    one, other = (verify(trained(system), CLAIM, order) for order in (articles, articles[::-1]))
    assert_close(one._.veracity, other._.veracity)


@pytest.mark.parametrize("system", ["cnn", "lstm"])
@pytest.mark.filterwarnings("error")
def test_a_system_that_reads_no_articles_needs_none(trained, system):
    nlp = trained(system)
    assert nlp(CLAIM)._.veracity == verify(nlp)._.veracity
    assert nlp(CLAIM)._.veracity.reason is None
    assert verify(nlp, " ")._.veracity.reason == nlp(" ")._.veracity.reason == "empty_claim"


def test_defend_ranks_the_news_sentences_and_the_comments(trained):
    news = ["The ferry is new.", "It runs on batteries.", "Fares will rise."]
    comments = ["Not true.", "Is it?", "I rode it."]
    doc = verify(trained("defend"), " ".join(news), comments)
    assert len(doc._.veracity.parts) == 1
    for ranking, texts in ((doc._.questioned, news), (doc._.evidence, comments)):
        assert sorted(span.text for span in ranking) == sorted(texts)
        assert sum(span.score for span in ranking) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("system", ["declare", "linear"])
def test_the_speaker_can_decide(tiny_encoder, system):
    rows = [
        {"claim": CLAIM, "articles": ARTICLES, "speaker": speaker, "label": label}
        for speaker, label in [("Ann Lee", "true"), ("Bo Ray", "false")] * 5
    ]
    nlp = train(small(system, tiny_encoder), 40, rows=rows)
    found = [verify(nlp, speaker=name)._.veracity.label for name in ("ann-lee", "BO RAY")]
    assert found == ["true", "false"]


def test_rare_domains_and_speakers_share_a_vector(tiny_encoder):
    rows = [
        {"claim": CLAIM, "articles": {"text": CLAIM, "source": f"www.{name}.example"}}
        | {"speaker": name, "label": name}
        for name in "a" * 10 + "b" * 5 + "c" * 4
    ]
    known = (
        train(small("declare", tiny_encoder), 0, rows=rows).get_pipe("ehian").model.vocabulary
    )
    assert (known.domains, known.speakers) == ({"a.example": 1}, {"a": 1, "b": 2})


def test_a_pipeline_with_ngrams_can_be_sent_to_a_process(trained):
    nlp = trained("linear")
    assert results(verify(nlp)) == results(verify(pickle.loads(pickle.dumps(nlp))))


def test_every_planned_run_has_a_config_of_its_own():
    runs = {run.system: run for run in planned_runs()}.values()
    built = [spacy.util.load_model_from_config(run.config(), auto_fill=True) for run in runs]
    models = [nlp.get_pipe("ehian").model for nlp in built]
    assert len({(model.system, model.settings) for model in models}) == len(runs) == 28


@pytest.mark.parametrize(
    ("system", "changes", "message"),
    [
        ("ehian", {"fusion": "sum"}, "fusion is 'sum'. Give one of gated-affine, "),
        ("ehian", {"without": "all"}, "without is 'all'. Give one of iil, "),
        ("ehian", {"use_speaker": True}, "through its ngrams"),
        ("ehian-best", {"task": "stance"}, "N-grams have no stance"),
        ("svm", {"ngrams": ["title"]}, "Give any of articles, frames"),
        ("han", {"use_sources": True}, "HAN cannot use sources"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(system, changes, message):
    with pytest.raises(ValueError, match=message):
        spacy.blank("en").add_pipe("ehian", config=small(system, "unused", **changes))


def test_the_linear_model_reads_around_the_claims_words(trained):
    nlp = trained("linear")
    article = "No town bans umbrellas. It was one of many a hoax."
    [part] = nlp.get_pipe("ehian").read_inputs(claim(nlp, "Town bans umbrella.", [article]))
    assert {"no _", "_ _", "_ it", "hoax"} <= set(FIELDS["frames"].terms(part))
    assert "town" not in FIELDS["frames"].terms(part)
    assert FIELDS["nearby"].terms(part) == ["no", "it", "was", "one"]
