"""The report's data, which needs no browser."""

import json
import re

import pytest
from helpers import ROWS, SAMPLE, invoke, sample_docs, verify
from hypothesis import given
from hypothesis import strategies as st
from results import BRIDGE, HARBOUR, RUMOUR, TABLE, abstained, draft, judged, queue, statement

from spacy_ehian import render
from spacy_ehian.report.contents import gather
from spacy_ehian.report.layout import lay_out
from spacy_ehian.report.names import file_name, link, publisher, without_folders
from spacy_ehian.report.page import make_page


def data_of(page):
    return json.loads(re.search('type="application/json">(.*?)</script>', page, re.S)[1])


def displayed(text):
    """Give the characters that the page draws, block by block and cell by cell."""
    layout = lay_out(text)
    hidden = {i for *span, kind in layout["styles"] if kind == "hidden" for i in range(*span)}
    for block in layout["blocks"]:
        yield block.get("marker", "")
        for row in block.get("rows", [[(block["start"], block["end"])]]):
            yield from ("".join(text[i] for i in range(*c) if i not in hidden) for c in row)


def test_annotate_writes_the_claims_and_their_articles(tiny_path, tmp_path):
    invoke("annotate", SAMPLE, "-m", tiny_path, "-o", tmp_path / "r.html")
    data = data_of((tmp_path / "r.html").read_text("utf8"))
    texts = [text["text"] for text in data["texts"]]
    for claim, row in zip(data["claims"], ROWS, strict=True):
        assert texts[claim["text"]] == row["claim"]
        stored = [texts[data["articles"][number]["text"]] for number in claim["articles"]]
        assert stored == [article["text"] for article in row["articles"]]


def test_render_takes_a_doc_its_sources_and_a_title(nlp):
    doc = verify(nlp, "The mill is red.", [{"text": "It is red.", "source": "a.example"}])
    page = render(doc, sources={"a.example": 0.5}, title="/home/ann/mill.md")
    assert "<title>mill.md</title>" in page
    assert data_of(page)["articles"][0]["credibility"] == 0.5


def test_a_doc_with_no_verdict_is_an_error(nlp):
    with pytest.raises(ValueError, match="has no verdict"):
        render(sample_docs(nlp))


def test_a_shared_article_is_stored_once():
    article = {"text": "The mill is red. " * 6000}
    red = statement("supported", supports={0: "The mill is red."})
    claims = [judged(f"Claim {n}.", [dict(article)], red) for n in range(200)]
    growth = len(make_page(claims, {})) - len(make_page(claims[:1], {}))
    assert growth < 600 * len(claims)


def test_no_folder_of_an_absolute_path_is_in_the_page():
    articles = [
        {"text": "Red.", "source": "/home/ann lee/a.txt", "title": "/home/ann lee/a.txt"}
    ]
    claim = judged("Red.", articles, statement("unverified"), id="/home/ann lee/draft.md")
    page = make_page([*queue(), claim], TABLE, title=r"C:\Users\ann lee\claims.csv")
    assert "ann lee" not in page


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("/home/ann/a b.pdf", "a b.pdf"),
        (r"C:\Users\ann\a.pdf", "a.pdf"),
        (r"\\server\share\a.pdf", "a.pdf"),
        ("file:///home/ann/a.pdf", "a.pdf"),
        ("~/desk/a.pdf", "a.pdf"),
        ("pages/a.pdf", "pages/a.pdf"),
        ("https://a.example/b/c", "https://a.example/b/c"),
        ("//a.example/b", "//a.example/b"),
    ],
)
def test_file_names(name, shown):
    assert file_name(name) == shown
    assert without_folders(f"The file {name} is bad.") == f"The file {shown} is bad."


def test_a_message_keeps_the_words_between_its_paths():
    message = (
        "/Users/J. Lee/My Files/a.csv, line 3: The file /srv/v1.2/b.pdf is not in /srv/pages. "
        "Correct it, and/or give 1 / 2."
    )
    assert without_folders(message) == (
        "a.csv, line 3: The file b.pdf is not in pages. Correct it, and/or give 1 / 2."
    )


@pytest.mark.parametrize(
    ("source", "name", "is_link"),
    [
        ("https://www.gazette.example/a?b&c", "gazette.example", True),
        ("https://gazette.example@other.example/", "other.example", True),
        ("https://other.example\\@gazette.example/", "gazette.example", False),
        ("gazette.example/a", "gazette.example", False),
        ("Valley Census", "Valley Census", False),
        ("javascript:alert(1)", "javascript:alert(1)", False),
    ],
)
def test_publishers_and_links(source, name, is_link):
    assert (publisher(source), link(source)) == (name, source if is_link else None)


def test_a_source_is_rated_not_rated_or_not_known():
    def ratings(table):
        articles = [BRIDGE, HARBOUR, RUMOUR, {"text": "Red.", "credibility": 0.5}]
        found = statement("supported", supports={0: "Work began", 1: "The board"})
        stored = gather([judged("A claim.", articles, found)], table)["articles"]
        return [
            article.get("credibility", article.get("unrated") and "not rated")
            for article in stored
        ]

    assert ratings(TABLE) == [0.8, "not rated", 0.1, 0.5]
    assert ratings(None) == [0.8, "not rated", None, 0.5]


@pytest.mark.parametrize(
    ("articles", "message"),
    [
        ([], "There were no articles to read."),
        ([" "], "Its only article is empty."),
        ([RUMOUR], "Its only article is the page where the claim appeared"),
        ([RUMOUR, ""], "Each of its articles is empty, or the page where the claim appeared"),
    ],
)
def test_the_true_reason_for_no_articles(articles, message):
    claim = abstained("A claim.", articles, "no_articles", url=RUMOUR["source"])
    assert gather([claim], {})["claims"][0]["message"].startswith(message)


@pytest.mark.parametrize(
    ("after", "answer"),
    [
        ("\nA: No. It costs £2.\nQ: Is it far?\nA: Yes.", "\nA: No. It costs £2."),
        ("\n\nNo.\n\nOpening hours\n\nAll day.", "\n\nNo."),
        (" No. Is it far? Yes.", " No."),
        (" Is it far? Nobody knows.", ""),
        ("", ""),
    ],
)
def test_a_question_is_marked_with_its_answer(after, answer):
    text = f"Is parking free?{after}"
    found = statement("refuted", refutes={0: "Is parking free?"})
    [hit] = gather([judged("It is free.", [{"text": text}], found)], {})["claims"][0][
        "evidence"
    ]
    assert text[hit["start"] : hit["end"]] == f"Is parking free?{answer}"


def test_evidence_names_its_sheet_and_row():
    claim = judged("Red.", [{"text": "Red."}], statement("supported", supports={0: "Red."}))
    claim["evidence"][0] |= {"sheet": "Mills", "row": 7}
    assert gather([claim], {})["claims"][0]["evidence"][0]["place"] == "sheet Mills, row 7"


def test_corrections_outlive_new_verdicts_but_not_new_text():
    def key(text, article, label):
        return gather([judged(text, [{"text": article}], statement(label))], {})["key"]

    assert key("Red.", "Blue.", "refuted") == key("Red.", "Blue.", "unverified")
    assert len({key(text, other, "refuted") for text in "ab" for other in "ab"}) == 4


def test_without_scripts_the_verdicts_are_listed():
    listed = re.search("<noscript>(.*)</noscript>", make_page([draft()], TABLE), re.S)[1]
    assert "<li><b>refuted</b>: It opened in May 1932.</li>" in listed


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("A **b** _c_ `` d`e `` [f](g_(h)) ~~i~~.", ["A b c  d`e  f i."]),
        ("2*3*4 and snake_case_name", ["2*3*4 and snake_case_name"]),
        ("# A\nb\nc\n\n1. d\n> e", ["A", "b\nc", "1.", "d", "e"]),
        ("a | b\n--|--\n1 \\| 2 | *3*\nProse.", ["a", "b", "1 \\| 2", "3", "Prose."]),
        ("```sh\n# *a*\n```", ["# *a*\n"]),
    ],
)
def test_markdown_is_laid_out(text, shown):
    assert list(filter(None, displayed(text))) == shown


def test_only_lines_broken_by_a_margin_are_joined():
    line = "The harbour board met six times in the year and said that"
    for following, n_joined in (("Marrowby", 1), ("HOST: Did it?", 0), ("- a", 0)):
        assert len(lay_out(f"{line}\n{following}")["styles"]) == n_joined


_MARKDOWN = [
    "a",
    "7",
    "😀",
    " ",
    "\n",
    "\r\n",
    "\f",
    "*",
    "**",
    "_",
    "`",
    "~~",
    "|",
    "# ",
    "- ",
]


@given(st.lists(st.sampled_from([*_MARKDOWN, "1. ", "> ", "[", "]", "\n|-|-|\n"]), max_size=40))
def test_every_letter_and_digit_is_displayed_in_order(pieces):
    # With a letter first on its line, a run of backticks never names a code block's language.
    text = re.sub(r"(?m)(^|\f)([ \t]*(?:```|~~~))", r"\1a\2", "".join(pieces))
    assert re.findall(r"[^\W_]", "".join(displayed(text))) == re.findall(r"[^\W_]", text)


@given(st.text(st.characters() | st.sampled_from(["<", "/", "\ud83d"])))
def test_any_text_reaches_the_script_whole(text):
    text += "</script><!--"
    page = make_page([abstained(text, [], "no_articles")], {}, title=text)
    assert data_of(page.encode().decode())["texts"][0]["text"] == json.loads(json.dumps(text))
