"""Telling other languages from English, and finding words in any script."""

import pytest
import srsly
from helpers import needs_data
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.search.words import index_terms
from spacy_ehian.text.language import is_foreign
from spacy_ehian.text.terms import WORD

ENGLISH = "The Harlow bridge was opened to traffic in May 1936."
FOREIGN = [
    "Harlow köprüsü 1932 yılında trafiğe açılmadı, bu iddia doğru değil.",
    "Die Brücke wurde im Mai 1936 für den Verkehr freigegeben und ist seither geöffnet.",
    "El puente se abrió al tráfico en mayo de 1936 y desde entonces sigue abierto.",
    "这座桥于一九三六年五月正式通车。",
    "यह पुल मई 1936 में यातायात के लिए खोला गया था।",
    "افتتح الجسر أمام حركة المرور في مايو 1936.",
]


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_on_either_side(text):
    assert is_foreign(text, [text], "en")
    assert is_foreign(text, [ENGLISH], "en")
    assert is_foreign(ENGLISH, [text], "en")


@pytest.mark.parametrize(
    "text",
    [
        "Yes.",
        "Gergely Hajnalossy és Fiai is in Székesfehérvár.",
        'The sign says "Betreten der Baustelle ist verboten", and nobody goes in.',
        "| name | club |\n| --- | --- |\n| tóth csaba | újpesti egyetértés |",
        "```sh\nsudo apt-get install libgtk-3-dev && ln -sf /usr/lib/x86_64 ~/.local/lib\n```",
    ],
)
def test_names_quotations_tables_and_code_are_english(text):
    assert not is_foreign(text, [text], "en")
    assert not is_foreign(text, [ENGLISH], "en")


@given(st.text(st.characters(exclude_categories=["L"])))
def test_a_text_with_no_letters_has_no_language(text):
    assert not is_foreign(text[:20], [ENGLISH], "en")


@needs_data
def test_no_english_dev_claim_is_foreign(corpus):
    records = [r for path in corpus.glob("*/*/dev.jsonl") for r in srsly.read_jsonl(path)]
    assert len(records) > 7000
    texts = ((r["claim"], [a["text"] for a in r.get("articles", ())]) for r in records)
    assert [claim for claim, articles in texts if is_foreign(claim, articles, "en")] == []


@pytest.mark.parametrize(
    "words", [["पुल", "में", "खुला"], ["افتُتِح", "الجسر"], ["桥", "于", "1936", "年"], ["น้", "ำ"]]
)
def test_words_in_other_scripts(words):
    joint = " " if len(words[-1]) > 1 else ""
    assert WORD.findall(joint.join(words)) == words


def test_unspaced_text_is_searched_by_pairs_of_letters():
    assert "开通" in set(index_terms("大桥开通了吗")) & set(index_terms("该桥于1936年开通。"))
