"""The report as a person uses it, in each browser that is installed."""

import io
import json

import pytest
from browsers import start_chromium, start_firefox, wait_for
from helpers import invoke, sample_docs
from pypdf import PdfReader
from results import (
    ARTICLES,
    BRIDGE,
    HARBOUR,
    TABLE,
    abstained,
    draft,
    failed,
    judged,
    queue,
    statement,
)

from spacy_ehian import render
from spacy_ehian.claim_files.reading import read_rows
from spacy_ehian.report.page import make_page

only_in_chromium = pytest.mark.parametrize(
    "browser", [start_chromium], ids=["chromium"], indirect=True
)


@pytest.fixture(
    scope="module", params=[start_chromium, start_firefox], ids=["chromium", "firefox"]
)
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(page, address=""):
        path = tmp_path / "report.html"
        path.write_text(page if isinstance(page, str) else make_page(page, TABLE), "utf8")
        browser.open(path.as_uri() + address)
        return browser

    browser.resize(1200, 800)
    yield show
    browser.js("(() => { try { localStorage.clear() } catch {} })()")
    faults, browser.faults = browser.faults, []
    assert faults == []


def ids(page):
    return page.texts("main article > .subject .id")


def chosen(page):
    return page.text(".panel .claim")


def downloaded_rows(page, tmp_path):
    name, content = page.download("#download")
    (tmp_path / name).write_bytes(content)
    return list(read_rows(tmp_path / name, with_gold=True))


def gold_parts(row):
    return [
        (row.claim[part["start"] : part["end"]], *part["label"]) for part in row.gold["parts"]
    ]


def test_a_draft_is_shown_as_written_with_each_statement_marked(show):
    page = show(make_page([draft()], TABLE, title="valley.md"))
    assert page.text("h1") == "valley.md"
    assert page.text(".byline").startswith("9 statements 5 sentences passed over 5 articles")
    assert page.texts("#labels label") == [
        "✗ refuted 2",
        "± mixed 1",
        "? unverified 1",
        "✓ supported 5",
    ]
    assert page.texts(".document .heading") == ["The valley 🏞 this year", "The bridge"]
    assert page.texts(".document p")[3] == (
        "The Harlow bridge was begun in 1929. [✓ supported] It opened in May 1932. [✗ refuted] "
        "It was designed by Ida Crewe. [? unverified]"
    )
    assert page.texts(".document mark") == ["[1]", "doubled", "1932", "Ida Crewe", "1820"]
    lines = page.each(".words", "getComputedStyle(it).textDecorationStyle")
    assert set(lines) == {"solid", "wavy", "double", "dotted"}


def test_the_panel_explains_each_statement_that_needs_attention(show):
    page = show([draft()])
    page.click("#next")
    assert page.text(".panel p.citation") == "Citation [1]: article 1 does not support this."
    assert page.text(".panel figcaption") == "Article 2 harbour.pdf page 2 not rated"
    page.click("#next")
    assert page.texts(".panel blockquote mark, .panel blockquote .tag") == [
        *("Fares are unchanged.", "[refutes]", "Fares have doubled.", "[supports]")
    ]
    page.click("#next")
    assert page.text(".panel .questioned") == "Contradicted: “1932”"
    assert page.text(".panel blockquote mark") == "The Harlow bridge opened in May 1936."
    assert page.text(".panel a.name") == "gazette.example"
    assert page.each(".panel a.name", "it.href") == [BRIDGE["source"]]
    page.click("#next")
    assert page.text(".panel blockquote") == "The accounts follow. [closest]"
    assert "page 3" in page.text(".panel figcaption")
    page.click("#next")
    assert page.texts(".panel tr") == [
        "Town Founded Population",
        "Ennerby 1820 5,300 [refutes]",
    ]
    assert page.text("#position") == "5 of 5 that need attention"
    page.click("#next")
    assert chosen(page) == "The board met six times [1]."


def test_a_row_of_a_wide_table_is_listed_under_its_column_names(show):
    text = "|a|b|c|d|e|\n|-|-|-|-|-|\n" + "|0|0|0|0|0|\n" * 99 + "|1|2||4|5|\n"
    page = show(
        [judged("A is 1.", [{"text": text}], statement("supported", supports={0: "1|2||4|5"}))]
    )
    assert page.texts("blockquote tr") == ["a 1", "b 2", "c", "d 4", "e 5 [supports]"]


def test_everything_works_by_keyboard(show):
    page = show([draft()])
    page.press("j", "j", "j", "k", "ArrowRight")
    assert chosen(page) == "The Harlow bridge was begun in 1929."
    assert page.each(".statement[tabindex='0']", "it === document.activeElement") == [True]
    page.press("c", "ArrowRight", "v", "ArrowDown", "Escape", "n", *"jk c", "Escape")
    assert page.texts(".tag.reviewed") == ["[confirmed]", "[changed]"]
    assert page.text(".panel .head").startswith("✓ supported changed from refuted, score 0.90")
    assert page.each(".note", "it.value") == ["jk c"]
    page.press("Enter")
    while not page.js("document.activeElement.matches('.panel .whole, #download')"):
        page.press("Tab")
    page.press("Enter")
    assert page.text("dialog").endswith("The last coat was green.")
    page.press("Escape", "/", *"crewe", "Enter")
    assert (page.text("#count"), chosen(page)) == (
        "1 of 9 statements",
        "It was designed by Ida Crewe.",
    )


def test_the_address_holds_the_filters_and_the_choice(show):
    page = show(queue())
    page.click("#labels [value=unverified]")
    page.select("#order", "least")
    page.type("#find", "the")
    page.press("Enter", "j", "j")
    state = "[document.querySelector('.chosen .panel .id').text, location.hash]"
    expected = [
        "Statement 3 of 9",
        "#find=the&order=least&hide=unverified&claim=B2&statement=3",
    ]
    assert (page.js(state), ids(page)) == (expected, ["A1", "B2"])
    page.reload()
    assert (page.js(state), ids(page)) == (expected, ["A1", "B2"])
    assert page.each("#labels :not(:checked)[value]", "it.value") == ["unverified"]


def test_a_stale_address_shows_the_whole_report(show):
    page = show(queue(), "#claim=gone&statement=99&order=up&show=x&page=9&score=high")
    assert len(ids(page)) == 7


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("A1", ["A1"]),
        ("won't", ["B1"]),
        ('"CAFE" road', ["A11"]),
        ("often", ["A10"]),
        ("zoo", []),
    ],
)
def test_find(show, words, found):
    page = show(queue())
    page.type("#find", words)
    assert (ids(page), page.text("#count")) == (found, f"{len(found)} of 7 claims")


def test_an_article_with_no_evidence_can_be_read(show):
    page = show(queue(), "#find=A10")
    page.click(".others summary")
    assert wait_for(lambda: page.texts(".others blockquote"))[0].endswith("more than once.")
    page.click(".others .whole")
    assert page.text("dialog .body").split() == BRIDGE["text"].split()


def test_a_copied_card_keeps_its_labels(show):
    page = show(queue())
    copied = page.js(
        "(getSelection().selectAllChildren(document.querySelector('article')), "
        "getSelection().toString())"
    )
    for label in ("refuted score 0.90", "Contradicted: “1932”", "May 1936. [refutes]"):
        assert label in " ".join(copied.split())
    assert "Change to" not in copied


def test_print_has_all_that_was_filtered_and_nothing_else(show):
    claims = [abstained(f"Filler {n}.", [], "no_articles", id=n) for n in range(60)]
    page = show([*claims, *queue()], "#hide=supported")
    pages = PdfReader(io.BytesIO(page.pdf())).pages
    printed = "".join("".join(sheet.extract_text().split()) for sheet in pages)
    for words in (
        "66 of 67 claims",
        "not supported",
        "Statement 9 of 9",
        "Nothing here is about the valley.",
        "It is bad.",
    ):
        assert words.replace(" ", "") in printed
    assert "Howoften" not in printed
    assert "Changeto" not in printed


def test_corrections_survive_a_reload_and_belong_to_their_report(show):
    page = show(queue(), "#find=A1")
    page.select(".change", "supported")
    page.type(".note", "See the plaque")
    page.reload()
    assert page.text(".head") == "✓ supported changed from refuted, score 0.90 A1"
    assert page.each(".note", "it.value") == ["See the plaque"]
    assert ids(show(queue()[:3], "#show=reviewed")) == []
    assert ids(show(queue(), "#show=reviewed")) == ["A1"]
    page.select(".change", "")
    page.select(".note", "")
    page.reload()
    assert ids(page) == []


def test_corrected_claims_download_as_a_claim_file(show, tmp_path):
    page = show(make_page(queue(), TABLE, title="claims.csv"))
    page.click("article:nth-child(1) .confirm")
    page.select("article:nth-child(2) .change", "refuted")
    page.select("article:nth-child(2) .note", 'Two\nlines, "quoted" \u2028 😀')
    page.select("article:nth-child(3) .note", "Ask the desk")
    page.click("article:nth-child(6) .confirm")
    assert page.download("#download")[0] == "claims-corrections.jsonl"
    bridge, met, cafe, hello = downloaded_rows(page, tmp_path)
    assert (bridge.id, bridge.claim, bridge.label) == ("A1", queue()[0]["claim"], "refuted")
    assert bridge.articles == [
        {**{key: BRIDGE[key] for key in ("text", "title", "source")}, "credibility": 0.8},
        {"text": HARBOUR["text"]},
    ]
    assert (met.label, met.info) == ("refuted", {"question": "How often did it meet?"})
    assert met.fields["note"] == 'Two\nlines, "quoted" \u2028 😀'
    assert (cafe.gold, cafe.fields["note"]) == (None, "Ask the desk")
    assert (hello.label, hello.gold["is_statement"]) == ("unverified", False)


def test_each_corrected_statement_is_a_line_that_stands_alone(show, tmp_path):
    page = show([draft(question="What changed?")])
    for number, label in ((1, "refuted"), (4, "no_statement"), (5, None), (8, None)):
        page.js(f"location.hash = 'statement={number}'")
        wait_for(lambda n=number: page.text(".panel .id") == f"Statement {n} of 9")
        page.select(".change", label) if label else page.click(".confirm")
    ferry, begun, opened, row = rows = downloaded_rows(page, tmp_path)
    assert [row.label for row in rows] == ["refuted", "unverified", "refuted", "refuted"]
    assert list(map(gold_parts, rows)) == [
        [("The ferry has run on **batteries** since April [2].", "refuted")],
        [("The Harlow bridge was begun in 1929.", "no_statement")],
        [("It opened in May 1932.", "refuted")],
        [("Town: Ennerby; Population: 1820", "refuted")],
    ]
    assert ferry.claim.startswith("The valley 🏞 this year\n\n")
    assert opened.claim.startswith("The bridge\n\nThe Harlow bridge was begun in 1929.\n\n")
    assert "These are the towns:" in row.claim
    assert [article["text"] for article in row.articles] == [
        article["text"] for article in ARTICLES
    ]
    # The mixed sentence before it would make the line's label untrue of its claim.
    assert "Fares have doubled." in begun.info["question"]
    assert "Fares" not in begun.claim
    assert opened.info == {"question": "What changed?"}


@only_in_chromium
def test_dark_mode_is_for_the_screen_alone(show):
    page = show([draft()])
    colours = []
    for media, scheme in (("screen", "dark"), ("print", "dark"), ("null", "light")):
        page.page.emulate_media(media=media, color_scheme=scheme)
        colours.append(page.js("getComputedStyle(document.body).backgroundColor"))
    assert colours == ["rgb(22, 24, 28)", "rgb(255, 255, 255)", "rgb(255, 255, 255)"]


@only_in_chromium
def test_train_takes_the_download_as_it_is(show, tiny_encoder, tmp_path):
    page = show(queue())
    page.click(".rest")
    assert page.text("#download") == "Download 9 corrections"
    path = tmp_path / "corrections.jsonl"
    path.write_bytes(page.download("#download")[1])
    options = "--system", "han", "--encoder", tiny_encoder, "--max-steps", 1
    assert "Trained on 8 claims" in invoke(
        "train", path, "--output", tmp_path / "new", *options
    )


def test_2000_claims_are_paged_filtered_and_stepped_through(show):
    claims = [{**claim, "id": f"{claim['id']}-{n}"} for n in range(286) for claim in queue()]
    page = show(claims[:2000], "#claim=A11-200")
    assert page.text(".chosen .id") == "A11-200"
    assert page.text("#range") == "1,401 to 1,450 of 2,000"
    page.press("k", "k")
    assert (page.text(".chosen .id"), page.text("#range")) == (
        "B4-199",
        "1,351 to 1,400 of 2,000",
    )
    page.select("#order", "surest")
    page.select("#score", "0.9")
    assert (page.text("#count"), ids(page)[:2]) == ("858 of 2,000 claims", ["A10-0", "A10-1"])
    page.click("#later")
    page.reload()
    assert ids(page)[0] == "A10-50"


def test_results_stored_by_the_first_release_are_shown(show):
    claim = draft()
    for span in (*claim["veracity"]["parts"], *claim["questioned"]):
        for key in ("closest", "citations", "part"):
            span.pop(key, None)
    page = show([claim], "#statement=6")
    assert page.text(".panel .questioned") == "Unsupported: “Ida Crewe”"
    assert page.text("#position") == "3 of 4 that need attention"


def test_a_model_with_its_own_labels_and_no_stances(show, tmp_path):
    claim = judged(
        "Red [1].", [{"text": "Red."}], statement("supported", supports={0: "Red."}, cites=[1])
    )
    claim["veracity"] |= {"label": "half true", "probs": {"half true": 0.9, "false": 0.1}}
    claim["evidence"][0]["stance"] = claim["veracity"]["parts"][0]["citations"][0]["stance"] = (
        None
    )
    page = show([claim])
    assert page.text("blockquote") == "Red. [evidence]"
    assert (page.texts("p.citation"), page.texts(".change option")) == (
        [],
        ["Change to…", "false"],
    )
    page.click(".confirm")
    assert [row.label for row in downloaded_rows(page, tmp_path)] == ["half true"]


def test_text_stays_text_and_fits_a_phone(show):
    text = '</script><script>alert(1)</script>"><img src=x onerror=alert(1)>{{7*7}}' + "w" * 200
    articles = [
        {"text": f"{text}\u202e", "title": text, "source": source, "file": text}
        for source in ("javascript:alert(1)", " JaVaScRiPt:alert(1)", text)
    ]
    found = statement("refuted", doubts="img", refutes={0: text, 1: text, 2: text})
    claims = [
        judged(text, articles, found, id=text, question=text),
        failed(text, text),
        draft(),
    ]
    page = show(make_page(claims, TABLE, title=text))
    page.resize(360, 700)
    page.press("j", "j", "j")
    assert page.texts("h1, .short .claim") == [text] * 3
    assert page.texts(".short blockquote") == [f"{text} [refutes]\ufffd"] * 3
    assert page.texts(".short a.name, main img, main script") == []
    assert page.js("document.documentElement.scrollWidth <= innerWidth")
    statement_box, panel_box = page.each(
        ".current, .panel", "it.getBoundingClientRect().toJSON()"
    )
    assert 0 < statement_box["top"] < statement_box["bottom"] <= panel_box["top"]
    page.click(".close")
    assert page.each(".panel", "it.checkVisibility()") == [False]


def test_in_a_sandboxed_frame_where_nothing_can_be_stored(show, nlp):
    docs = list(nlp.pipe(sample_docs(nlp)))
    # A frame inherits the policy of the page around it, as it does from a server's.
    policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    policy += "img-src data:; frame-src blob:"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    page = show(f'<meta charset="utf-8">{head}{render(docs)._repr_html_()}')
    page.enter_frame()
    page.click("article .id")
    page.click(".confirm")
    assert "Download them" in page.text("#unsaved")
    line = json.loads(page.download("#download")[1])
    assert (line["claim"], line["label"]) == (docs[0].text, docs[0]._.veracity.label)
    assert page.text("#count") == "6 claims"
