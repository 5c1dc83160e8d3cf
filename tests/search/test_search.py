"""Finding articles in a collection."""

import json
import pickle

import pytest
import spacy
from files import (
    annotated,
    origin_of,
    save_csv,
    save_docx,
    save_html,
    save_pdf,
    save_workbook,
    word_run,
)
from helpers import ROWS, SHARED_DATA, claim, invoke, needs_data, write

from spacy_ehian.search import index

FERRY, LIBRARY = (row["claim"] for row in ROWS[:2])
TEXTS = [row["articles"][0]["text"] for row in ROWS]


@pytest.fixture
def pages(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    save_html(folder / "ferry.html", TEXTS[0])
    save_pdf(folder / "library.pdf", *["Minutes of the council. " * 200] * 3, TEXTS[1])
    (folder / "mill.txt").write_text(TEXTS[2])
    return folder


def searcher(collection, nlp=None, **config):
    nlp = nlp or spacy.blank("en")
    nlp.add_pipe(
        "ehian_retriever", first=True, config={"collection": str(collection), **config}
    )
    return nlp


def files(doc):
    return [article.file for article in doc._.articles]


def test_a_plain_claim_is_verified(nlp, pages, tmp_path):
    searcher(pages, nlp).to_disk(tmp_path / "saved")
    doc = spacy.load(tmp_path / "saved")(FERRY)
    assert (doc._.veracity.label, doc._.evidence[0].file) == ("supported", "ferry.html")
    assert nlp("Zebras sing.")._.veracity.reason == nlp("")._.veracity.reason == "no_articles"
    assert nlp(claim(nlp, FERRY, ["Mine."]))._.articles == ({"text": "Mine."},)
    path = save_csv(tmp_path / "a.csv", [["claim"], [FERRY]])
    assert annotated(path, tmp_path / "saved")[0]["articles"][0]["file"] == "ferry.html"


def test_the_claims_own_page_takes_no_place(pages):
    save_html(pages / "claim.html", FERRY, "https://blog.example/post?utm_source=x")
    nlp = searcher(pages, n_articles=1)
    assert files(nlp(FERRY)) == ["claim.html"]
    assert files(nlp(claim(nlp, FERRY, None, url="blog.example/post/"))) == ["ferry.html"]


def test_copies_take_no_place_and_each_sentence_is_searched(pages):
    for name in "ab":
        (pages / f"{name}.txt").write_text(FERRY)
    assert files(searcher(pages, n_articles=2)(FERRY)) == ["a.txt", "b.txt", "ferry.html"]
    assert "library.pdf" in files(searcher(pages, n_articles=1)(f"{FERRY} {LIBRARY}"))


def test_a_document_is_searched_to_its_end_and_never_finds_itself(pages):
    (pages / "draft.txt").write_text(draft := f"{FERRY} " * 30 + LIBRARY)
    retriever = searcher(pages, n_articles=1).get_pipe("ehian_retriever")
    found = retriever.search(draft, {}, leaving_out=lambda article: article["text"] == draft)
    assert {article["file"] for article in found} == {"ferry.html", "library.pdf"}


def test_the_index_is_reused_until_a_file_changes(pages, monkeypatch):
    read_file, read = index.read_file, []
    monkeypatch.setattr(index, "read_file", lambda *a: read.append(a[1]) or read_file(*a))
    nlp = searcher(pages)
    assert files(nlp(FERRY)) == files(searcher(pages)(FERRY)) == ["ferry.html"]
    assert files(pickle.loads(pickle.dumps(nlp))(FERRY)) == ["ferry.html"]
    assert len(read) == 3
    (pages / "mill.txt").write_text(FERRY)
    (pages / "ferry.html").unlink()
    assert files(nlp(FERRY)) == ["mill.txt"]
    assert files(nlp(LIBRARY)) == ["library.pdf"]
    assert read[3:] == ["mill.txt"]


def test_a_damaged_index_is_built_again(pages, tmp_path):
    nlp = searcher(pages, index=str(tmp_path / "saved"))
    nlp(FERRY)
    for path in list((tmp_path / "saved").glob("*/*/*")):
        content = path.read_bytes()
        for damaged in (content[:20], content[:-9] + bytes(9)):
            path.write_bytes(damaged)
            assert files(pickle.loads(pickle.dumps(nlp))(FERRY)) == ["ferry.html"]
            assert path.read_bytes() != damaged or damaged == content


def test_what_cannot_be_read_is_named_every_time(pages):
    (pages / "broken.pdf").write_text("x")
    write(pages / "more.jsonl", {"text": LIBRARY, "url": "a.example"}, {"words": "x"})
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"(?s)broken.pdf.*more.jsonl, line 2"):
            doc = searcher(pages)(LIBRARY)
        assert (files(doc)[0], doc._.articles[0].source) == ("more.jsonl, line 1", "a.example")


def test_an_empty_collection_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="no article to search"):
        searcher(tmp_path)(FERRY)


def test_on_the_command_line(pages, tiny_path, tmp_path):
    path = save_csv(tmp_path / "a.csv", [["Claim", "Label"], [FERRY, "TRUE"]])
    [line] = annotated(path, tiny_path, "--collection", pages)
    hit = line["evidence"][0]
    assert line["articles"][hit["article"]]["text"][hit["start"] : hit["end"]] == hit["text"]
    assert (
        json.loads(invoke("evaluate", tiny_path, path, "--collection", pages))["accuracy"] == 1
    )
    assert "SUPPORTED" in invoke("check", FERRY, "-m", tiny_path, "--collection", pages)


@needs_data
def test_scifact():
    from benchmarks.search import recall

    folder = SHARED_DATA / "scifact"
    assert recall(searcher(folder / "corpus.jsonl"), folder / "claims_dev.jsonl") >= 0.9


@pytest.mark.parametrize(
    "names",
    [
        [f"North{end}" for end in "ampton field wood brook gate olt am wich fleet".split()],
        [f"KDX55{end}" for end in ("", "E", "ES", "ED", "S")],
        [f"{letter}-100" for letter in "BCDEIA"],
        ["103", "10³"],
    ],
)
def test_names_and_codes_that_start_alike(tmp_path, names):
    lines = [{"id": name, "text": f"{name} has a rating of 12."} for name in reversed(names)]
    nlp = searcher(write(tmp_path / "a.jsonl", *lines), n_articles=1)
    found = [nlp(f"{name} has a rating of 500.")._.articles[0].id for name in names]
    assert found == names


def test_the_sources_of_a_desk_are_searched(pages):
    save_workbook(pages / "towns.xlsx", Towns=[["Town", "Mayor"], ["Northfleet", "Ann Lee"]])
    save_docx(pages / "letter.docx", f"<w:p>{word_run('Pellam has an observatory.')}</w:p>")
    (pages / "shop.json").write_text('{"name": "Caf\\u00e9 Orrin", "note": "Open\\nSundays"}')
    nlp = searcher(pages, n_articles=1)
    found = [files(nlp(text)) for text in ("Northfleet", "Pellam", "café", "Sundays")]
    assert found == [["towns.xlsx"], ["letter.docx"], ["shop.json"], ["shop.json"]]
    assert origin_of(nlp("Northfleet")._.articles[0], "Northfleet")["row"] == 2


def test_an_index_of_an_earlier_version_is_replaced(pages, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(index, "_VERSION", 1)
        earlier.setattr(index, "read_file", lambda *_: [{"text": "Misread.", "file": "old"}])
        searcher(pages, index=str(tmp_path / "saved"))(FERRY)
    assert files(searcher(pages, index=str(tmp_path / "saved"))(FERRY)) == ["ferry.html"]
    assert len(list((tmp_path / "saved").rglob("articles.jsonl"))) == 1
