import json
import shutil
import warnings

import numpy as np
import pytest
import spacy
from helpers import (
    ARTICLES,
    CLAIM,
    SAMPLE,
    assert_close,
    assert_exact_offsets,
    claim,
    results,
    sample_docs,
    tiny_config,
    train,
    verify,
)
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_ehian.pipeline.scorer import score_verdicts
from spacy_ehian.schema import claims
from spacy_ehian.schema.rows import parse_row
from spacy_ehian.training.corpus import make_example, read_examples


def test_results_have_the_documented_shape(nlp):
    doc = nlp(sample_docs(nlp)[1])
    veracity, [hit, *_], [span, *_] = results(doc).values()
    assert set(veracity) == {"label", "score", "probs", "reason", "parts"}
    assert set(veracity.probs) == {"supported", "refuted", "mixed", "unverified"}
    assert veracity.score == veracity.probs[veracity.label] == max(veracity.probs.values())
    assert veracity.parts == (
        {
            "start": 0,
            "end": len(doc.text),
            "label": "refuted",
            "score": veracity.score,
            "closest": None,
            "citations": (),
        },
    )
    assert set(hit) == set(
        "article start end text source credibility part score stance words".split()
    )
    assert (hit.source, hit.credibility, hit.stance) == ("quillon.example", 0.5, "refutes")
    assert set(span) == {"start", "end", "text", "score", "kind", "part"}
    assert span.kind == "contradicted"
    assert doc.cats == {}


def test_a_ranking_model_gives_no_stances(tiny_encoder):
    doc = verify(train(tiny_config(tiny_encoder, "Static", "pooled"), 1))
    assert {hit.stance for hit in doc._.evidence} == {None}
    assert {span.kind for span in doc._.questioned} == {"salient"}


def test_predict_changes_nothing(nlp):
    doc = claim(nlp)
    [verdict] = nlp.get_pipe("ehian").predict([doc])
    assert verdict.veracity["label"] == "supported"
    assert set(results(doc).values()) == {None}


@pytest.fixture(scope="module")
def shared_nlp(tiny_path):
    return spacy.load(tiny_path)


# An article that is only a path or a web address is refused on purpose.
ANY_ARTICLE = st.text(max_size=200).filter(
    lambda a: not claims._URL_OR_PATH.fullmatch(a.strip())
)


@given(st.text(max_size=80), st.lists(ANY_ARTICLE, max_size=3), st.text(max_size=20))
def test_any_text_gives_probabilities_and_exact_offsets(shared_nlp, text, articles, question):
    doc = verify(
        shared_nlp, text, [{"text": a, "title": question} for a in articles], question=question
    )
    assert sum(doc._.veracity.probs.values()) == pytest.approx(1, abs=1e-5)
    assert_exact_offsets(doc)


def test_articles_are_normalised_and_keep_other_keys(nlp):
    assert claim(nlp, CLAIM, "One.")._.articles == ({"text": "One."},)
    doc = claim(nlp, CLAIM, {"text": "One.", "page": 3, "credibility": np.float32(0.5)})
    assert doc.to_json(["articles"])["_"]["articles"] == (
        {"text": "One.", "page": 3, "credibility": 0.5},
    )
    with pytest.raises(AttributeError):
        doc._.articles.append("Two.")


@pytest.mark.parametrize(
    ("article", "message"),
    [
        (None, "Article 2 is missing. Give a string"),
        (7, r"Article 2 is 7 \(int\). Give a string"),
        ({"body": "x"}, 'Article 2 has no "text".*body'),
        ({"text": b"x"}, "Article 2's text is b'x'.*Give a string"),
        ({"text": "x", "title": 3}, "Article 2's title is 3"),
        *[
            ({"text": "x", "credibility": value}, "Article 2 has the credibility.*from 0 to 1")
            for value in (-0.1, 90, float("nan"), "0.9", True)
        ],
    ],
)
def test_a_malformed_article_is_named(nlp, article, message):
    with pytest.raises(ValueError, match=message):
        claim(nlp, CLAIM, ["Fine.", article])


def test_limits(nlp):
    longest = "x" * claims.MAX_ARTICLE_CHARS
    claim(nlp, CLAIM, [longest] * 10)
    claim(nlp, CLAIM, ["x"] * 1000)
    for articles, message in [
        (["x", longest + "x"], "Article 2's text.*limit of 2,000,000"),
        (["x"] * 1001, "Article 1001.*limit of 1,000"),
        ([longest] * 10 + ["x"], "Article 11.*limit of 20,000,000"),
    ]:
        with pytest.raises(ValueError, match=message):
            claim(nlp, CLAIM, articles)
    with pytest.raises(ValueError, match="The claim.*limit of 200,000"):
        verify(nlp, "word " * 40_001)


def test_unset_articles_warn_once_and_empty_ones_never(nlp):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        verify(nlp, CLAIM, [])
        assert not caught
        nlp(CLAIM)
        nlp(CLAIM)
    assert ["doc._.articles" in str(warning.message) for warning in caught] == [True]


def test_the_claims_own_page_leaves_no_articles(nlp):
    url = "https://a.example/post"
    assert (
        verify(nlp, CLAIM, {"text": CLAIM, "source": url}, url=url)._.veracity.reason
        == "no_articles"
    )


@pytest.mark.parametrize("initialize", [False, True])
@pytest.mark.parametrize("width", [16, 64])
def test_an_untrained_network_never_answers(tiny_encoder, tmp_path, initialize, width):
    nlp = spacy.blank("en")
    config = tiny_config(tiny_encoder)
    # At width 64 this is the shipped network, on an encoder that it was not trained on.
    config["model"].update(width=width, n_heads=4)
    nlp.add_pipe("ehian", config=config)
    if initialize:
        nlp.initialize()
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        with pytest.raises(ValueError, match="untrained"):
            verify(pipeline)


def test_a_missing_encoder_says_how_to_use_a_folder(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"model": {"encoder": {"name": str(tmp_path / "none")}}})
    with pytest.raises(OSError, match='local folder.*"encoder": {"name"'):
        verify(nlp)


def test_initialize_keeps_trained_weights(nlp):
    before = results(verify(nlp))
    nlp.initialize()
    assert results(verify(nlp)) == before


@pytest.mark.parametrize(
    "position", [{"first": True}, {"after": "sentencizer"}, {"last": True}]
)
def test_among_other_trained_components(nlp, position):
    host = spacy.blank("en")
    for name in ("sentencizer", "textcat", "ner"):
        host.add_pipe(name)
    gold = {"cats": {"a": 1, "b": 0}, "entities": [(4, 12, "PLACE")]}
    examples = [Example.from_dict(host.make_doc(CLAIM), gold)]
    host.initialize(lambda: examples)
    for _ in range(15):
        host.update(examples)
    without = host(CLAIM).to_json()
    assert without["ents"]
    host.add_pipe("ehian", source=nlp, **position)
    doc = claim(host)
    doc.user_data["mine"] = 1
    doc = host(doc)
    assert (doc.to_json(), doc.user_data["mine"]) == (without, 1)
    assert results(doc) == results(verify(nlp))


def test_labels(nlp, tiny_encoder):
    assert nlp.get_pipe("ehian").add_label("SUPPORTS") == 0
    with pytest.raises(ValueError, match="'satire' is none of"):
        nlp.get_pipe("ehian").add_label("satire")
    fresh = spacy.blank("en").add_pipe("ehian", config=tiny_config(tiny_encoder, task="pooled"))
    assert [fresh.add_label(label) for label in ("true", "satire", "TRUE")] == [1, 1, 0]
    assert fresh.label_data == ("true", "satire")
    fresh.initialize(list)
    with pytest.raises(ValueError, match="'false' is none of"):
        fresh.add_label("false")


def test_the_loss_is_the_cross_entropy_of_the_verdicts(nlp):
    verifier, example = nlp.get_pipe("ehian"), next(read_examples(SAMPLE, nlp))
    example.reference._.claim_gold = {"label": "NEI"}
    scores = verifier.model.predict(verifier.read_inputs(example.predicted))
    loss, gradients = verifier.get_loss([example], scores)
    probability = verify(nlp)._.veracity.probs["unverified"]
    is_statement = scores.output.statement_logits.sigmoid().item()
    alone = scores.output.article_logits.softmax(-1)[0, 3].item()
    assert loss == pytest.approx(-np.log(probability * is_statement * alone**0.5), rel=1e-2)
    assert gradients["probs"][0].tolist() == pytest.approx(
        [0, 0, 0, -1 / probability], rel=1e-2
    )


def teach(nlp, *taught):
    examples = []
    for text, gold in taught:
        examples.append(make_example(nlp, claim(nlp, text)))
        examples[-1].reference._.claim_gold = gold
    optimizer = nlp.resume_training()
    optimizer.learn_rate = 0.01
    for _ in range(120):
        nlp.update(examples, sgd=optimizer)


@pytest.mark.parametrize("gold_text", ["Marrowby ferry", "battery"])
def test_gold_spans_teach_what_is_questioned(nlp, gold_text):
    start = CLAIM.index(gold_text)
    span = {"start": start, "end": start + len(gold_text)}
    teach(nlp, (CLAIM, {"label": "refuted", "questioned": [span]}))
    assert [span.text for span in verify(nlp)._.questioned] == [gold_text]


def test_what_states_nothing_is_no_part_and_alone_has_a_reason(nlp):
    chatter = "Thank you all for reading today!"
    teach(
        nlp,
        (CLAIM, {"label": "supported"}),
        (chatter, {"label": "unverified", "is_statement": False}),
    )
    assert verify(nlp, chatter)._.veracity.reason == "no_statement"
    doc = verify(nlp, f"{CLAIM} {chatter}")
    assert [(part.end, part.label) for part in doc._.veracity.parts] == [
        (len(CLAIM), "supported")
    ]


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ({"gold_questioned": [{"start": 0}]}, "Gold questioned 0 is"),
        ({"gold_questioned": ["ferry"]}, "Gold questioned 0 is"),
        ({"gold_questioned": [{"start": 0, "end": 999}]}, "outside the claim"),
        ({"gold_parts": [{"start": 0, "end": 5, "label": "odd"}]}, "Gold part 0 has the label"),
        ({"gold_parts": [{"start": 0, "end": 999, "label": "NEI"}]}, "outside the claim"),
        ({"gold_is_statement": "no"}, "Give true or false"),
    ],
)
def test_bad_gold_is_named(gold, message):
    with pytest.raises(ValueError, match=message):
        parse_row({"claim": CLAIM, "articles": [], "label": "refuted", **gold}, with_gold=True)


@pytest.mark.parametrize(
    "gold_text", ["The harbour board met on Tuesday.", "Fares are unchanged."]
)
def test_gold_evidence_teaches_the_ranking(nlp, gold_text):
    start = ARTICLES[0]["text"].index(gold_text)
    span = {"article": 0, "start": start, "end": start + len(gold_text), "stance": "supports"}
    teach(nlp, (CLAIM, {"label": "supported", "evidence": [span]}))
    assert [hit.text for hit in verify(nlp)._.evidence] == [gold_text]


def test_scores_match_spellings_and_count_abstentions_apart():
    def said(label, reason=None):
        return {"label": label, "reason": reason}

    pairs = [
        ("SUPPORTS", said("supported")),
        ("true", said("mixed")),
        ("False", said("refuted")),
        ("false", said("unverified", "no_articles")),
    ]
    scores = score_verdicts(pairs, ["supported", "refuted", "mixed", "unverified"])
    expected = {
        "accuracy": 2 / 3,
        "micro_f1": 2 / 3,
        "macro_f1": (2 / 3 + 1) / 2,
        "per_label": {
            "supported": {"p": 1.0, "r": 0.5, "f": 2 / 3, "n": 2},
            "refuted": {"p": 1.0, "r": 1.0, "f": 1.0, "n": 1},
        },
        "scored": 3,
        "abstained": 1,
    }
    assert_close(scores, expected)


@pytest.mark.parametrize("as_file", [False, True])
def test_a_sources_table_is_used_and_saved(tiny_encoder, tmp_path, as_file):
    table = tmp_path / "sources.csv"
    table.write_text("marrowby-herald.example,0.8\n")
    sources = str(table) if as_file else {"marrowby-herald.example": 0.8}
    config = {**tiny_config(tiny_encoder, "Static", "pooled"), "sources": sources}
    train(config, 1).to_disk(tmp_path / "saved")
    table.unlink()
    nlp = spacy.load(tmp_path / "saved")
    assert verify(nlp)._.evidence[0].credibility == 0.8
    assert verify(nlp, CLAIM, {**ARTICLES[0], "credibility": 0})._.evidence[0].credibility == 0

    (tmp_path / "new.csv").write_text("marrowby-herald.example,0.3\n")
    override = {"components.ehian.sources": str(tmp_path / "new.csv")}
    assert (
        verify(spacy.load(tmp_path / "saved", config=override))._.evidence[0].credibility == 0.3
    )


def test_a_saved_pipeline_holds_safetensors_and_a_format_version(tiny_path, tmp_path):
    folder = shutil.copytree(tiny_path, tmp_path / "copy") / "ehian"
    assert {path.suffix for path in folder.rglob("*.*")} == {".json", ".safetensors"}
    cfg = json.loads((folder / "cfg").read_text())
    assert cfg["format_version"] == 2
    (folder / "cfg").write_text(json.dumps({**cfg, "format_version": 3}))
    with pytest.raises(ValueError, match="format version 3.*Upgrade"):
        spacy.load(folder.parent)


@pytest.mark.parametrize(
    "name",
    ["network.safetensors", "encoder/model.safetensors", "encoder/tokenizer.json", "cfg"],
)
@pytest.mark.parametrize("damage", ["missing", "cut short", "half zeroed"])
def test_a_damaged_pipeline_is_refused(tiny_path, tmp_path, name, damage):
    path = shutil.copytree(tiny_path, tmp_path / "copy") / "ehian" / name
    content = path.read_bytes()
    path.unlink()
    if damage != "missing":
        half = content[: len(content) // 2]
        path.write_bytes(half if damage == "cut short" else half.ljust(len(content), b"\0"))
    with pytest.raises(ValueError, match="copy.ehian"):
        spacy.load(tmp_path / "copy")


@pytest.mark.parametrize("name", ["direct.bias", "projection.0.bias"])
def test_a_score_that_is_not_a_number_never_becomes_a_verdict(nlp, name):
    nlp.get_pipe("ehian").model.network.get_parameter(name).data.fill_(float("nan"))
    with pytest.raises(ValueError, match="not numbers"):
        verify(nlp)


def test_gold_parts_teach_each_sentence_its_own_outcome(nlp):
    sentences = {
        CLAIM: "supported",
        "Fares will rise.": "refuted",
        "Goodbye all!": "no_statement",
    }
    text = " ".join(sentences)
    parts = [
        {"start": text.index(each), "end": text.index(each) + len(each), "label": label}
        for each, label in sentences.items()
    ]
    teach(nlp, (text, {"label": "refuted", "parts": parts}))
    assert [part.label for part in verify(nlp, text)._.veracity.parts] == [
        "supported",
        "refuted",
    ]


def test_an_unverified_part_has_the_closest_sentence(nlp):
    doc = nlp(sample_docs(nlp)[3])
    [part] = doc._.veracity.parts
    assert part.label == "unverified"
    assert doc._.articles[0].text[part.closest.start : part.closest.end] == part.closest.text


def test_each_citation_has_its_articles_stance(nlp):
    articles = ["\n", *ARTICLES, *ARTICLES]
    text = f"{CLAIM[:-1]} [1, 3]. [2][9]"
    [part] = verify(nlp, text, articles)._.veracity.parts
    assert [(text[each.start : each.end], each.article) for each in part.citations] == [
        ("[1, 3]", 0),
        ("[1, 3]", 2),
        ("[2]", 1),
        ("[9]", None),
    ]
    assert [each.stance for each in part.citations] == [None, "supports", "supports", None]
