"""Pages that an earlier version misread: the text of each, and its verdict."""

import json

import pytest
from files import statements
from helpers import ROOT, verify

from spacy_ehian import read_page

CASES = ROOT.parent / "shared" / "cases"
LINES = (CASES / "pages.jsonl").read_text("utf8").splitlines() if CASES.exists() else []
pytestmark = pytest.mark.skipif(not LINES, reason="needs the shared cases")

# For each file: a statement that the model must be given, and words that it must not.
TEXTS = {
    "title-only.html": ("Fares are unchanged.", "1932"),
    "table.html": ("Town: Ennerby; Population: 1400; Founded: 1820.", "Population: 1820"),
    "unclosed-font.html": ("Update: the Harlow bridge will not close in June.", "<"),
    "deep-list.md": ("Update: the Harlow bridge will not close in June.", "-"),
    "two-articles.html": (
        "Update: The Harlow bridge opened in May 1936, the council confirmed today in a "
        "statement to the press.",
        "News",
    ),
    "hyphen.pdf": ("Inspectors found that the tap water in Ennerby is unsafe to drink.", "-"),
    "short-line.pdf": ("It found no evidence that Mayor Ann Lee took a bribe.", "that."),
    "twocol-rows.pdf": ("The Harlow bridge opened in 1936 after long delays.", "in The"),
    "power.md": ("The tank holds 10^3 litres.", "103"),
    "power.txt": ("The dose was 10^³ mg.", "103"),
    "strike-css.html": ("The ticket costs $25.", "$50"),
    "hidden-div.html": (
        "The public is welcome to attend, and papers will be posted a week in advance.",
        "1932",
    ),
    "sup.html": (
        "The number of islands in Lake Orrin is 14, and all of them are wooded.",
        "106",
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text(name):
    found, (wanted, unwanted) = statements(read_page(CASES / "files" / name)), TEXTS[name]
    assert wanted in found
    assert unwanted not in " ".join(found)


@pytest.mark.default_model
@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["id"])
def test_verdict(default_nlp, case):
    try:
        page = read_page(CASES / case["file"])
    except ValueError as error:
        outcome = "error" if "which letters it draws" in str(error) else str(error)
    else:
        outcome = verify(default_nlp, case["claim"], [page])._.veracity.label
    assert outcome in case["accept"]
