"""The shipped multilingual weights, on their real encoder."""

import pytest
import spacy
from helpers import assert_exact_offsets, verify

from spacy_ehian.pipeline import shipped

pytestmark = pytest.mark.default_model

GERMAN = (
    "Die Arbeiten begannen 1929. Die Harlow-Brücke wurde im Mai 1936 eröffnet. Sie ist grün."
)
CHINESE = "工程于1929年开始。哈洛大桥于1936年5月通车。桥身是绿色的。"
TURKISH = "Harlow köprüsü 1936 yılında trafiğe açılmadı, bu iddia doğru değil."
CASES = {
    "German": ("Die Harlow-Brücke wurde 1936 eröffnet.", GERMAN, "supported"),
    "German, wrong year": ("Die Harlow-Brücke wurde 1932 eröffnet.", GERMAN, "refuted"),
    "German, silent": ("Der Zoo hat zwei Pandas.", GERMAN, "unverified"),
    "Turkish denial": ("Harlow köprüsü 1936 yılında trafiğe açıldı.", TURKISH, "refuted"),
    "Chinese": ("哈洛大桥于1936年通车。", CHINESE, "supported"),
    "Chinese, wrong year": ("哈洛大桥于1932年通车。", CHINESE, "refuted"),
    "across": ("The Harlow bridge opened in 1936.", GERMAN, "supported"),
    "across, wrong year": ("The Harlow bridge opened in 1932.", GERMAN, "refuted"),
}


@pytest.fixture(scope="module")
def multilingual_nlp():
    nlp = spacy.blank("xx")
    nlp.add_pipe("ehian")
    return nlp


@pytest.mark.parametrize(("text", "article", "label"), CASES.values(), ids=CASES)
def test_verdicts_in_and_across_languages(multilingual_nlp, text, article, label):
    doc = verify(multilingual_nlp, text, article)
    assert (doc._.veracity.label, doc._.veracity.reason) == (label, None)
    assert ["1936" in hit.text for hit in doc._.evidence[:1]] == [True] * (
        label != "unverified"
    )
    assert_exact_offsets(doc)


@pytest.mark.parametrize("case", ["German", "Chinese", "across"])
def test_the_evidence_is_found_in_a_long_article(multilingual_nlp, case):
    text, article, _ = CASES[case]
    filler = (
        "第{}区的垃圾在星期五收集。"
        if case == "Chinese"
        else "Bezirk {} sammelt freitags Laub. "
    )
    before, after = ("".join(map(filler.format, range(n, n + 150))) for n in (0, 150))
    doc = verify(multilingual_nlp, text, f"{before}{article} {after}")
    assert (doc._.veracity.label, "1936" in doc._.evidence[0].text) == ("supported", True)


def test_unrelated_chinese_words_are_not_alike(multilingual_nlp):
    (verifier := multilingual_nlp.get_pipe("ehian")).load()
    vectors, _ = verifier.model.encoder.embed_words(["bridge", *"桥猫雨吃红税"])
    alike = (vectors @ vectors.T).triu(1)
    assert alike[1:].max() < alike[0, 1]


def test_the_weights_are_small():
    assert shipped.MULTILINGUAL_WEIGHTS.stat().st_size < 15_000_000
