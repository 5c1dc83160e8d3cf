"""Saved pages as articles."""

import pytest
from files import annotated, read, save_csv, save_html, save_pdf, save_workbook
from helpers import ROWS, assert_exact_offsets, run, verify

from spacy_ehian import read_page
from spacy_ehian.pages import reading as pages

CLAIM, TEXT = ROWS[0]["claim"], ROWS[0]["articles"][0]["text"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    save_html(tmp_path / "pages" / "news.html", TEXT)
    save_pdf(tmp_path / "pages" / "a report.pdf", "Contents", "", TEXT)
    return tmp_path


def test_html_has_its_own_address_and_no_comments(folder):
    assert read_page(save_html(folder / "a.htm", TEXT, title="News"), "n") == {
        "text": TEXT,
        "title": "News",
        "source": "https://www.herald.example/news/1",
        "file": "n",
    }


@pytest.mark.parametrize("n_others", [0, 9])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>It opened in 1936.</p>", "It opened in 1936."),
        ("<p>It <b>opened</b> in <del>1932</del><a href=/>1936</a>.</p>", "It opened in 1936."),
        ("<p>It cost 10<sup>6</sup> pounds.</p><p hidden>1932</p>", "It cost 10^6 pounds."),
        ('<p>It opened.</p><aside class="correction">In 1936.</aside>', "In 1936."),
    ],
)
def test_html_sentences_stay_as_a_reader_sees_them(tmp_path, html, text, n_others):
    others = "".join(f"<p>The council met for the {n}th time.</p>" for n in range(n_others))
    (tmp_path / "a.html").write_text(f"<article>{others}{html}</article>")
    found = read_page(tmp_path / "a.html")["text"]
    assert text in found
    assert "1932" not in found


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_loses_its_marks(tmp_path, newline):
    (tmp_path / "a.md").write_text(
        '---\ntitle: "Bridge"\nurl: https://a.example/b\n---\n# News\n\n'
        "It **opened** in\n~~1932~~ [1936](https://c.example).\n<!-- draft -->\n",
        newline=newline,
    )
    page = read_page(tmp_path / "a.md")
    assert page["text"].split() == "News It opened in 1936.".split()
    assert (page["title"], page["source"]) == ("Bridge", "https://a.example/b")


def test_evidence_in_a_pdf_names_its_page(nlp, folder):
    doc = verify(nlp, CLAIM, [read_page(folder / "pages/a report.pdf", "r.pdf")])
    assert {(hit.file, hit.page) for hit in doc._.evidence if "ferry" in hit.text} == {
        ("r.pdf", 3)
    }
    assert_exact_offsets(doc)


@pytest.mark.parametrize(
    "cells",
    [
        ["pages"],
        ["pages\\a report.pdf; pages/news.html"],
        ["pages/a report.pdf", "pages/news.html"],
    ],
)
def test_the_file_column(folder, cells):
    path = save_csv(folder / "a.csv", [["claim", "File"], *([CLAIM, cell] for cell in cells)])
    [claim] = read(path)
    assert [a["file"] for a in claim["articles"]] == ["pages/a report.pdf", "pages/news.html"]


def test_the_page_that_made_the_claim_is_no_evidence(folder, tiny_path):
    row = [CLAIM, "pages/news.html", "The Herald", "herald.example/news/1"]
    path = save_csv(folder / "a.csv", [["claim", "file", "source", "url"], row])
    assert "--column source=" in run("annotate", path, "-m", tiny_path).stderr
    [line] = annotated(path, tiny_path)
    assert (line["articles"][0]["source"], line["veracity"]["reason"]) == (
        row[2],
        "no_articles",
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.pdf", "is not in"),
        ("https://a.example/b.html", "no page is fetched"),
        ("letter.docx", "not text, Markdown, HTML or PDF"),
        ("broken.pdf", "cannot be read"),
        ("scan.pdf", "no text"),
        ("locked.pdf", "password"),
        ("old.txt", "--page-encoding"),
        ("long.txt", "past the limit"),
        ("../private.txt", "outside the claim file's folder"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, message):
    (desk := tmp_path / "desk").mkdir()
    for own in ("letter.docx", "broken.pdf", "old.txt", "../private.txt"):
        (desk / own).write_bytes(b"caf\xe9")
    (desk / "long.txt").write_text("a " * 1_000_001)
    save_pdf(desk / "scan.pdf", "")
    save_pdf(desk / "locked.pdf", TEXT, password="secret")
    with pytest.raises(ValueError, match=f"line 2: The file {name} .*{message}"):
        read(save_csv(desk / "a.csv", [["claim", "file"], [CLAIM, name]]))


def test_a_changed_page_is_read_again(tmp_path):
    for text in ("One.", "Two."):
        (tmp_path / "a.txt").write_text(text)
        assert read_page(tmp_path / "a.txt")["text"] == text


def test_a_walk_passes_over_hidden_files_assets_and_loops(folder):
    for name in (".DS_Store", "news_files/ad.html", "more/b.txt"):
        (folder / "pages" / name).parent.mkdir(exist_ok=True)
        (folder / "pages" / name).touch()
    (folder / "pages/more/up").symlink_to(folder / "pages")
    assert [p.name for p in pages.walk(folder / "pages")] == [
        "a report.pdf",
        "news.html",
        "b.txt",
    ]


def test_check(folder, tiny_path):
    (folder / "pages/broken.pdf").write_text("%PDF")
    table = save_workbook(folder / "t.xlsx", A=[["herald.example", 0.9], ["b.example", "n/a"]])
    options = ["-m", tiny_path, "--sources", table, "-o", folder / "r.html"]
    done = run("check", CLAIM, folder / "pages", *options)
    shown = "".join(done.stdout.split())
    assert shown.startswith("SUPPORTED")
    assert "https://www.herald.example/news/1," in shown
    assert "news.html,credibility0.9" in shown
    assert "report.pdf,page3,credibility0.5" in shown
    assert "broken.pdf cannot be read" in done.stderr
    assert "matched 1 of 2 articles" in done.stderr
    assert done.exit_code == 3
    assert "page 3" in (folder / "r.html").read_text()
    with pytest.raises(ValueError, match="a report of earlier verdicts"):
        read_page(folder / "r.html")
    with pytest.raises(ValueError, match="broken.pdf cannot be read"):
        run("check", CLAIM, folder / "pages/broken.pdf")


@pytest.mark.parametrize("text", ["See the figures that are in annual.pdf", "Booking.com"])
def test_a_sentence_is_not_taken_for_a_path(nlp, text):
    assert verify(nlp, CLAIM, [text])._.veracity.reason is None
