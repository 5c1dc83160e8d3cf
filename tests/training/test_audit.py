"""The audit, on stand-in verifiers whose shortcuts are known."""

import json

import pytest
import spacy
from helpers import ROWS, invoke, write
from spacy.language import Language

from spacy_ehian import register_extensions
from spacy_ehian.claim_files.docs import make_doc
from spacy_ehian.schema.rows import parse_row
from spacy_ehian.training.audit import audit

JUDGES = {
    "reader": lambda doc, article: doc.text in article.text,
    "tone": lambda doc, article: "hoax" not in article.text,
    "sources": lambda doc, article: article.get("source") == "good.example",
    "wording": lambda doc, article: int(doc.text.split()[-1]) % 2,
}


@Language.factory("stand_in")
def make_stand_in(nlp, name, judge: str):
    def decide(doc):
        doc._.veracity = {"label": str(bool(JUDGES[judge](doc, doc._.articles[0])))}
        return doc

    return decide


def audited(judge, with_sources=True):
    register_extensions()
    nlp = spacy.blank("en")
    nlp.add_pipe("stand_in", config={"judge": judge})
    rows = []
    for number in range(100, 180):
        claim, is_true = f"There are {number}", bool(number % 2)
        article = {"text": claim if is_true else "It is a hoax."}
        if with_sources:
            article["source"] = "good.example" if is_true else "bad.example"
        # Twice, so that a mere shuffle would sometimes give a claim to itself.
        rows += [{"claim": claim, "articles": [article], "label": is_true}] * 2

    def verify(rows):
        return [(row, {"veracity": nlp(make_doc(nlp, row))._.veracity}) for row in rows]

    return audit(verify, [parse_row(row, with_gold=True) for row in rows])


@pytest.mark.parametrize(
    ("judge", "used"),
    [
        ("reader", {"claim", "articles"}),
        ("tone", {"articles"}),
        ("sources", {"articles", "sources"}),
        ("wording", {"claim"}),
    ],
)
def test_the_statement_names_what_is_used(judge, used):
    scores = audited(judge)
    assert (scores["as_given"]["macro_f1"], scores["chance"]) == (1, 0.5)
    assert scores["statement"] == " ".join(
        f"The model {'uses' if name in used else 'does not use'} the {name}."
        for name in ("claim", "articles", "sources")
    )
    assert scores["cues_masked"]["verdicts_changed"] == (0.5 if judge == "tone" else 0)
    assert scores["leaked"]["claims"] == scores["clean"]["claims"] == 80


def test_no_claim_keeps_its_own_articles():
    assert audited("reader")["other_articles"]["macro_f1"] == pytest.approx(1 / 3)


def test_a_file_with_no_sources_says_nothing_of_them():
    assert (
        "cannot show whether the model uses the sources" in audited("tone", False)["statement"]
    )


def test_the_command_ends_in_the_statement(tiny_path, tmp_path):
    rows = [{**row, "claim": f"{row['claim']} {i}"} for i, row in enumerate(ROWS * 4)]
    printed = invoke("audit", tiny_path, write(tmp_path / "in", *rows), "-o", tmp_path / "out")
    assert printed.splitlines()[-1] == json.loads((tmp_path / "out").read_text())["statement"]
    with pytest.raises(ValueError, match="20 different labelled claims"):
        invoke("audit", tiny_path, write(tmp_path / "in", *ROWS * 4))
