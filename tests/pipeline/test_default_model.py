"""The shipped model, on its real encoder."""

import json
import os

import pytest
import spacy
import torch
from helpers import (
    ROOT,
    ROWS,
    SAMPLE,
    assert_close,
    assert_exact_offsets,
    claim,
    python,
    results,
    sample_docs,
    verify,
)

from spacy_ehian.encoders.hub import DEFAULT_ENCODER, fetch_pretrained
from spacy_ehian.pipeline import shipped

pytestmark = pytest.mark.default_model

KNOWN_FAILURE = pytest.mark.xfail(strict=True, reason="docs/model.md, Where it fails")
CLAIM = "The Harlow bridge opened in 1936."
DECIDING = "The Harlow bridge opened in May 1936."
ARTICLE = f"Work began in 1929. {DECIDING} It is painted green."
DENIALS = ["That is false.", "The story is a hoax, the council says."]
UNRELATED = [
    "The council will collect garden waste on Fridays from March.",
    "A late goal gave Marrowby Rovers their first win of the season.",
    "Knead the dough for ten minutes, then leave it in a warm place.",
    "Shares in Tessaly Paper fell 4% after it missed its forecast.",
    "Heavy rain is expected in the north tonight.",
    "The novel follows two sisters who inherit a lighthouse.",
    "Otters have returned to the river Enner after forty years.",
    "The new phone has a larger screen and a slower charger.",
    "Dr. Amsel was born in 1951 and studied chemistry.",
]


def test_the_sample(default_nlp):
    docs = list(default_nlp.pipe(sample_docs(default_nlp)))
    assert [doc._.veracity.label for doc in docs] == [row["label"] for row in ROWS]
    assert {hit.stance for hit in docs[2]._.evidence} == {"supports", "refutes"}
    assert [part.label for part in docs[5]._.veracity.parts] == ["supported", "refuted"]
    assert [span.text for span in docs[5]._.questioned] == ["Ida Crewe"]
    for doc in docs:
        assert_exact_offsets(doc)


def test_the_contracts_example(default_nlp):
    articles = [
        {"text": f"Work began in 1929. {DECIDING}", "source": "example.org"},
        {"text": "It has been open since 1932, some say.", "credibility": 0.1},
        "A bare string is an article too.",
    ]
    doc = verify(default_nlp, "The Harlow bridge opened in 1932.", articles)
    assert doc._.veracity.label == "refuted"
    assert (doc._.evidence[0].text, doc._.questioned[0].text) == (DECIDING, "1932")


@pytest.mark.parametrize(
    "noise",
    ["\n" * 5000, "buy " * 5000, "\\" * 600 + " ", "https://a.example/" + "a/1?" * 1250 + " "],
    ids=["blank lines", "one word", "backslashes", "url"],
)
def test_the_deciding_sentence_is_found_after_noise(default_nlp, noise):
    doc = verify(default_nlp, CLAIM, noise + DECIDING)
    assert doc._.veracity.label == "supported"
    assert DECIDING in doc._.evidence[0].text


def test_a_short_claim_does_not_fill_its_window_from_a_long_article(default_nlp):
    filler = (text.replace(" ", f" {n} ", 1) for n in range(200) for text in UNRELATED)
    doc = verify(default_nlp, CLAIM, " ".join([DECIDING, *filler]))
    [window] = default_nlp.get_pipe("ehian").read_inputs(doc)
    assert window.n_pieces < 512
    assert (doc._.veracity.label, doc._.evidence[0].text) == ("supported", DECIDING)


def test_articles_that_disagree_are_each_shown_on_one_side(default_nlp):
    articles = [f"The tunnel is {state} to lorries." for state in ("closed", "open")]
    doc = verify(default_nlp, "Lorries may use the tunnel.", articles)
    shown = sorted((hit.article, hit.stance) for hit in doc._.evidence)
    assert shown == [(0, "refutes"), (1, "supports")]


def test_the_same_sentence_twice(default_nlp):
    doc = verify(default_nlp, CLAIM, f"{DECIDING} It is painted green. {DECIDING}")
    assert [hit.text for hit in doc._.evidence] == [DECIDING] * 2
    assert doc._.evidence[0].start != doc._.evidence[1].start


@pytest.mark.parametrize("name", ["Tessaly", "Ferrand"])
def test_one_changed_name_in_a_reworded_claim(default_nlp, name):
    article = (
        "After two dry summers the Enner valley's reservoirs fell to a third of capacity, a "
        "survey by the Tessaly institute found, and farmers there planted less barley."
    )
    text = (
        f"Drought has left reservoirs in the Enner valley mostly empty, according to {name} "
        "researchers, and less barley is being sown."
    )
    doc = verify(default_nlp, text, article)
    assert (doc._.veracity.label == "supported") == (name in article)
    assert [name in span.text for span in doc._.questioned[:1]] == [True] * (
        name not in article
    )


def test_a_number_ten_times_the_articles(default_nlp):
    doc = verify(
        default_nlp, "The dam cost 40 million crowns.", "The dam cost 4 million crowns."
    )
    assert doc._.veracity.label == "refuted"
    assert doc._.questioned[0].text in ("40", "40 million")


@pytest.mark.parametrize(
    ("text", "articles"),
    [
        (CLAIM, [ARTICLE, *UNRELATED]),
        (CLAIM[:-1], ARTICLE),
    ],
    ids=["unrelated articles", "no full stop"],
)
def test_the_verdict_and_its_score_hold(default_nlp, text, articles):
    expected = verify(default_nlp, CLAIM, ARTICLE)._.veracity
    assert expected.label == "supported"
    assert_close(verify(default_nlp, text, articles)._.veracity.probs, expected.probs, 0.1)


@pytest.mark.parametrize("text", [CLAIM, "Water boils when it is heated.", "Cats can fly."])
def test_a_topic_that_no_article_mentions(default_nlp, text):
    doc = verify(default_nlp, text, UNRELATED)
    assert (doc._.veracity.label, doc._.evidence) == ("unverified", ())


def test_a_doubtful_crowd_does_not_silence_a_credible_source(default_nlp):
    crowd = [
        {"text": f"{opening} the Harlow bridge opened in 1936.", "credibility": 0.1}
        for opening in ("As we all know,", "Yes,", "Remember that", "It is a fact:")
    ]
    credible = {"text": "The Harlow bridge opened in 1940.", "credibility": 0.9}
    doc = verify(default_nlp, CLAIM, [*crowd, credible])
    assert (doc._.veracity.label, doc._.evidence[0].article) == ("refuted", 4)


@pytest.mark.parametrize("title", ["", "The Harlow bridge"], ids=["articles", "one page"])
@pytest.mark.parametrize(
    "dissent",
    ["The Harlow bridge opened in 1940.", "The crossing at Harlow was inaugurated in 1940."],
)
def test_one_dissent_among_many_is_read(default_nlp, title, dissent):
    agreeing = [f"{DECIDING} Visitor {n} liked it." for n in range(7)]
    articles = [{"text": text, "title": title} for text in (*agreeing, dissent, *UNRELATED)]
    doc = verify(default_nlp, CLAIM, articles)
    assert doc._.veracity.label == "mixed"
    assert [hit.text for hit in doc._.evidence if hit.stance == "refutes"] == [dissent]


@pytest.mark.parametrize(
    ("text", "article", "right", "near"),
    [
        (
            "Filming of Night Harbour began in {}.",
            "Shooting started in 2011. Night Harbour was released in June 2014.",
            "2011",
            "2014",
        ),
        (
            "The Kestrel router weighs {}.",
            "The Kestrel router ships with a 120 g adapter. The unit itself weighs 340 g.",
            "340 g",
            "120 g",
        ),
    ],
)
def test_another_fact_about_the_subject_is_no_denial(default_nlp, text, article, right, near):
    docs = [verify(default_nlp, text.format(value), article) for value in (right, near)]
    assert [doc._.veracity.label for doc in docs] == ["supported", "refuted"]


def test_a_text_that_is_pasted_many_times_still_supports(default_nlp):
    assert verify(default_nlp, CLAIM, f"{ARTICLE} " * 200)._.veracity.label == "supported"


def test_a_snippet_is_read_with_its_title(default_nlp):
    texts = [*UNRELATED[:4], "It was opened to traffic in 1940.", *UNRELATED[4:]]
    doc = verify(default_nlp, CLAIM, [{"text": t, "title": "Harlow bridge"} for t in texts])
    assert (doc._.veracity.label, doc._.evidence[0].article) == ("refuted", 4)
    assert_exact_offsets(doc)


def verify_rumour(nlp, gap, denial):
    about = [f"The Harlow bridge was painted in {1950 + n} by its owners." for n in range(60)]
    quote = "Posts say that the Harlow bridge opened in 1936."
    return verify(nlp, CLAIM, " ".join([*about, quote, *UNRELATED[:gap], denial]))


@pytest.mark.parametrize("gap", [0, 5])
@pytest.mark.parametrize("denial", DENIALS)
def test_a_denial_in_other_words_is_not_skimmed_over(default_nlp, gap, denial):
    doc = verify_rumour(default_nlp, gap, denial)
    [window] = default_nlp.get_pipe("ehian").read_inputs(doc)
    assert denial in window.article_text
    assert len(window.sentences) < 60


@pytest.mark.parametrize("gap", [0, pytest.param(5, marks=KNOWN_FAILURE)])
def test_a_denied_rumour_is_not_supported(default_nlp, gap):
    docs = (verify_rumour(default_nlp, gap, denial) for denial in DENIALS)
    assert "supported" not in [doc._.veracity.label for doc in docs]


def test_skimming_is_saved_and_can_be_turned_off(default_nlp, tmp_path):
    default_nlp.to_disk(tmp_path)
    whole = {"components.ehian.model.selector.skim": False}

    def n_read(nlp):
        longer = [
            " ".join(text.replace(" ", f" {n} ", 1) for n in range(12)) for text in UNRELATED
        ]
        doc = claim(nlp, CLAIM, [ARTICLE, *longer])
        return len(nlp.get_pipe("ehian").read_inputs(doc)[0].sentences)

    assert n_read(spacy.load(tmp_path)) == n_read(default_nlp)
    assert n_read(spacy.load(tmp_path, config=whole)) > 2 * n_read(default_nlp)


def test_initialize_keeps_the_shipped_weights(default_nlp):
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian")
    nlp.initialize()
    assert results(verify(nlp)) == results(verify(default_nlp))
    with pytest.raises(ValueError, match="reads English"):
        nlp.get_pipe("ehian")(claim(spacy.blank("de")))


def test_saved_before_first_use_and_loaded_offline(default_nlp, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian")
    nlp.to_disk(tmp_path / "saved")
    script = f"""
import json, spacy
from helpers import results, verify
print(json.dumps(results(verify(spacy.load({str(tmp_path / "saved")!r})))))
"""
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    done = python("-c", script, cwd=ROOT / "tests", env=offline)
    assert done.stderr == ""
    assert_close(json.loads(done.stdout), results(verify(default_nlp)))


def test_with_no_download_the_error_points_at_a_folder(tmp_path):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = python("-m", "spacy_ehian", "annotate", SAMPLE, check=False, env=offline)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "--encoder FOLDER" in done.stderr


def test_a_local_copy_of_the_encoder_gets_the_shipped_weights(default_nlp, tmp_path):
    from transformers import AutoModelForSequenceClassification

    for part in fetch_pretrained(AutoModelForSequenceClassification, DEFAULT_ENCODER, None):
        part.save_pretrained(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"model": {"encoder": {"name": str(tmp_path)}}})
    assert_close(results(verify(nlp)), results(verify(default_nlp)))


def test_another_language_gets_no_verdict(default_nlp):
    denial = "Harlow köprüsü 1936 yılında trafiğe açılmadı, bu iddia doğru değil."
    doc = verify(default_nlp, "Harlow köprüsü 1936 yılında trafiğe açıldı.", denial)
    assert (doc._.veracity.label, doc._.veracity.reason) == ("unverified", "language")
    aside = "Die Gemeinde sammelt ab März jeden Freitag die Gartenabfälle ein."
    assert verify(default_nlp, CLAIM, [ARTICLE, aside])._.veracity.label == "supported"


def test_the_weights_are_small():
    assert shipped.WEIGHTS.stat().st_size < 15_000_000


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_verdicts_in_half_precision(default_nlp):
    pytest.importorskip("cupy")
    expected = [doc._.veracity for doc in default_nlp.pipe(sample_docs(default_nlp))]
    try:
        spacy.require_gpu()
        nlp = spacy.blank("en")
        verifier = nlp.add_pipe("ehian")
        assert_close([doc._.veracity for doc in nlp.pipe(sample_docs(nlp))], expected, 0.02)
        assert verifier.model.encoder.dtype.itemsize == 2
    finally:
        spacy.require_cpu()
