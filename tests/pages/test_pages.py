"""Saved pages as articles."""

import json

import pyarrow as pa
import pytest
from files import annotated, read, save_csv, save_html, save_pdf, save_workbook
from helpers import ROWS, assert_exact_offsets, run, verify

from spacy_ehian import read_page
from spacy_ehian.claim_files.columnar import result_schema
from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.pages import reading as pages

CLAIM, TEXT = ROWS[0]["claim"], ROWS[0]["articles"][0]["text"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    save_html(tmp_path / "pages" / "news.html", TEXT)
    save_pdf(tmp_path / "pages" / "a report.pdf", "", "", TEXT)
    return tmp_path


def test_evidence_names_its_page_or_its_row(nlp, folder):
    places = {"pages/a report.pdf": {"page": 3}, "a.csv": {"row": 3}}
    save_csv(folder / "a.csv", [[], [], [TEXT]])
    for name, place in places.items():
        # A saved page's article must survive JSON.
        doc = verify(nlp, CLAIM, [json.loads(json.dumps(read_page(folder / name, name)))])
        found = doc._.evidence
        assert found
        assert all(hit.items() >= {"file": name, **place}.items() for hit in found)
        assert_exact_offsets(doc)


def test_parquet_results_keep_the_sheet_and_the_row():
    hits = [{"file": "a.xlsx", "sheet": "Boats", "row": 3}]
    table = pa.Table.from_pylist([{"evidence": hits}], result_schema(["supported"]))
    assert table["evidence"].to_pylist()[0][0].items() >= hits[0].items()


def test_a_callers_changes_do_not_reach_the_cache(tmp_path):
    path = save_csv(tmp_path / "a.csv", [["Town", "Founded"], ["Harlow", 1947]])
    read_page(path)["sheet_rows"].clear()
    assert read_page(path)["sheet_rows"]


def test_a_file_of_a_folder_is_left_out_only_by_a_caller_that_says_so(folder):
    (folder / "pages/photo.jpg").touch()
    (folder / "pages/broken.docx").touch()
    rows = [["claim", "file"], [CLAIM, "pages"], ["Other.", "pages/broken.docx"]]
    claims, left_out = ClaimFile(save_csv(folder / "a.csv", rows)), []
    assert all("broken.docx" in row.error for row in claims.rows(with_gold=False))
    first, second = claims.rows(with_gold=False, leave_out=left_out.append)
    assert (len(first.articles), first.error) == (2, None)
    assert [message.split()[2] for message in left_out] == [
        "pages/broken.docx",
        "pages/photo.jpg",
    ]
    assert "broken.docx cannot be read" in second.error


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


def test_a_claim_file_is_no_evidence_for_itself(folder):
    [claim] = read(save_csv(folder / "a.csv", [["statement", "file"], [CLAIM, "."]]))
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
        ("letter.doc", "not text, Markdown, HTML, PDF, Word"),
        ("letter.docx", "cannot be read"),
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
    for file in ("letter.doc", "letter.docx", "broken.pdf", "old.txt", "../private.txt"):
        (desk / file).write_bytes(b"caf\xe9")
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
    for name in (".DS_Store", "~$letter.docx", "Thumbs.db", "news_files/ad.html", "more/b.txt"):
        (folder / "pages" / name).parent.mkdir(exist_ok=True)
        (folder / "pages" / name).touch()
    (folder / "pages/more/up").symlink_to(folder / "pages")
    assert [p.name for p in pages.walk(folder / "pages")] == [
        "a report.pdf",
        "news.html",
        "b.txt",
    ]


@pytest.mark.default_model
def test_check(folder):
    (folder / "pages/broken.pdf").write_text("%PDF")
    table = save_workbook(folder / "t.xlsx", A=[["herald.example", 0.9], ["b.example", "n/a"]])
    options = ["--sources", table, "-o", folder / "r.html"]
    done = run("check", CLAIM, folder / "pages", *options)
    shown = "".join(done.stdout.split())
    assert shown.startswith("SUPPORTED")
    assert "https://www.herald.example/news/1," in shown
    assert "news.html,credibility0.9" in shown
    assert "report.pdf,page3," in shown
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
