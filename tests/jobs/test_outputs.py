"""Results in each format, and through `datasets.map`."""

import datetime
import json
import pickle

import datasets
import pytest
import spacy
from files import LONG, annotated, as_dicts, load_csv, read, save_csv, save_workbook
from helpers import ROWS, SAMPLE, assert_close, assert_exact_offsets, invoke, run, write
from huggingface_hub import ModelCard
from openpyxl import load_workbook
from pyarrow import parquet
from spacy.tokens import DocBin

from spacy_ehian import Annotator
from spacy_ehian.report.summaries import TABLE_COLUMNS, evidence_lines

SCATTERED = [*LONG[:4], *LONG[5:], LONG[4]]
LABELS = [row["label"] for row in ROWS]


@pytest.fixture
def convert(tmp_path, tiny_path):
    def convert(path, name):
        run("annotate", path, "-m", tiny_path, "-o", tmp_path / name)
        return tmp_path / name

    return convert


def load_table(path):
    if path.suffix == ".xlsx":
        return [
            ["" if c is None else str(c) for c in r] for r in load_workbook(path).active.values
        ]
    return load_csv(path, delimiter="\t" if path.suffix == ".tsv" else ",")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_table_comes_back_with_its_own_columns_and_order(tmp_path, convert, name):
    given = save_csv(
        tmp_path / "in.csv",
        [[*row, "Note", "Note"] for row in SCATTERED[:1]]
        + [[*row, "007", "b"] for row in SCATTERED[1:]],
    )
    found = load_table(convert(given, name))
    assert [row[:9] for row in found] == load_csv(given)
    assert found[0][9:] == list(TABLE_COLUMNS)
    assert [row[9] for row in found[1:]] == [row[6] for row in SCATTERED[1:]]
    assert "(quillon.example, not rated)" in found[2][13]
    assert read(tmp_path / name) == ROWS


def test_semicolons_and_decimal_commas_are_kept(tmp_path, convert):
    given = save_csv(tmp_path / "in.csv", LONG, delimiter=";")
    rows = as_dicts(load_csv(convert(given, "out.csv"), delimiter=";"))
    assert all("," in row["veracity_score"] for row in rows)


@pytest.mark.parametrize("name", ["out.jsonl", "out.json"])
def test_a_line_holds_its_articles_and_all_its_rows(tmp_path, convert, name):
    text = convert(save_csv(tmp_path / "in.csv", LONG), name).read_text()
    lines = json.loads(text) if name == "out.json" else list(map(json.loads, text.splitlines()))
    assert [line["articles"] for line in lines] == [row["articles"] for row in ROWS]
    assert lines[2]["other_rows"][0]["Evidence"] == ROWS[2]["articles"][1]["text"]
    assert read(tmp_path / name) == ROWS


@pytest.mark.parametrize("column", ["evidence", "context"])
def test_results_are_never_read_back_as_articles(tmp_path, convert, column):
    path = write(tmp_path / "in.jsonl", {"claim": ROWS[0]["claim"], column: ["Mine."]})
    for turn in range(3):
        path = convert(path, f"{turn}.parquet")
        assert read(path)[0]["articles"] == [{"text": "Mine."}]


def test_parquet_keeps_types_and_what_has_none(tmp_path, convert):
    rows = [
        {**ROWS[0], "n": 1, "mixed": 1, "none": {}},
        {**ROWS[1], "n": 2.5, "mixed": "a", "articles": ["x"]},
    ]
    table = parquet.read_table(convert(write(tmp_path / "in.jsonl", *rows), "out.parquet"))
    assert table.select(["n", "mixed", "none"]).to_pydict() == {
        "n": [1, 2.5],
        "mixed": ["1", "a"],
        "none": ["{}", None],
    }
    assert table["veracity"].to_pylist()[0]["label"] == LABELS[0]
    assert [row["articles"] for row in read(tmp_path / "out.parquet")] == [
        ROWS[0]["articles"],
        [{"text": "x"}],
    ]


def test_dates_survive(tmp_path, convert):
    day = datetime.datetime(2026, 5, 4)
    given = save_workbook(
        tmp_path / "in.xlsx", A=[["claim", "article", "day"], ["a", "b", day]]
    )
    assert load_workbook(convert(given, "out.xlsx")).active["C2"].value == day
    assert parquet.read_table(convert(given, "out.parquet"))["day"].to_pylist() == [day]
    assert json.loads(convert(given, "out.jsonl").read_text())["day"] == day.isoformat()


def test_docs(convert, nlp):
    path = convert(SAMPLE, "out.spacy")
    docs = list(DocBin().from_disk(convert(path, "again.spacy")).get_docs(nlp.vocab))
    assert [(d._.veracity.label, d._.claim_gold.label) for d in docs] == [
        (x, x) for x in LABELS
    ]
    for doc in docs:
        assert_exact_offsets(doc)
    assert read(path) == ROWS


def test_a_formula_stays_text(tmp_path, convert):
    cells = ["=1+1", "+a", "@b", "-c", " =d", "-5", "#N/A", "\x1b_x0041_"]
    row = {**ROWS[0], "=key": 1, **{str(i): cell for i, cell in enumerate(cells)}}
    given = write(tmp_path / "in.jsonl", row)
    header, found = load_csv(convert(given, "out.csv"))
    assert [header[4], *found[5:13]] == [f"'{c}" for c in ["=key", *cells[:5]]] + cells[5:]
    sheet = load_workbook(convert(given, "out.xlsx")).active
    assert {cell.data_type for cell in [sheet["E1"], *sheet[2][5:13]]} == {"s"}
    again = json.loads(convert(tmp_path / "out.xlsx", "out.jsonl").read_text())
    assert [again[str(i)] for i in range(7)] == cells[:7]


def test_what_excel_would_cut_is_refused(tmp_path, convert):
    with pytest.raises(ValueError, match="line 1 does not fit in Excel"):
        convert(
            write(tmp_path / "in.jsonl", {"claim": "a", "articles": "b " * 20_000}), "o.xlsx"
        )


def test_a_summary_shows_both_sides():
    hit = {"score": 0.5, "text": "x", "source": None, "article": 0, "credibility": 0.5}
    lines = evidence_lines(
        {
            "evidence": [{**hit, "stance": s} for s in ["supports"] * 6 + ["refutes"]],
            "unrated": [],
        }
    )
    assert [line.split()[0] for line in lines] == ["supports"] * 3 + ["refutes"]


def test_datasets_map(tiny_path):
    columns = {
        "reply": [None, "Nothing.", *(row["claim"] for row in ROWS[:2])],
        "evidence": [["x"], [], *([row["articles"][0]["text"]] for row in ROWS[:2])],
    }
    data = datasets.Dataset.from_dict(columns)
    annotate = pickle.loads(pickle.dumps(Annotator(tiny_path, columns={"claim": "reply"})))
    features = annotate.features(data.features)
    found = data.map(annotate, batched=True, batch_size=1, features=features)
    assert found.features == features
    assert list(found["input_evidence"]) == columns["evidence"]
    assert (found[0]["veracity"], found[1]["veracity"]["reason"]) == (None, "no_articles")
    assert "The claim is missing" in found[0]["error"]
    assert found[2]["evidence"][0]["stance"] == "supports"
    assert len(pickle.dumps(annotate)) < 5000
    assert_close(found[2]["veracity"], annotated(SAMPLE, tiny_path)[0]["veracity"])


def test_datasets_map_in_two_processes_after_a_call_in_this_one(tiny_path):
    data, annotate = datasets.Dataset.from_list(ROWS), Annotator(tiny_path)
    assert annotate(data.with_format("numpy")[:2])["error"] == [None, None]
    features = annotate.features(data.features)
    found = data.map(annotate, batched=True, features=features, num_proc=2)
    assert [veracity["label"] for veracity in found["veracity"]] == LABELS


def test_datasets_does_not_reuse_the_results_of_other_sources(tmp_path, tiny_path):
    digests = set()
    for credibility in (0.1, 0.9):
        table = save_csv(tmp_path / "t.csv", [["a.example", credibility]])
        digests.add(datasets.fingerprint.Hasher.hash(Annotator(tiny_path, sources=table)))
    assert len(digests) == 2


def test_a_saved_pipeline_has_a_card_that_its_owner_may_edit(nlp, tmp_path):
    for description in ("First.", "Second."):
        nlp.meta["description"] = description
        nlp.to_disk(tmp_path)
        card = ModelCard.load(tmp_path / "README.md")
        assert description in card.text
    assert (card.data.library_name, card.data.language) == ("spacy", "en")
    assert card.data.base_model is None
    edited = card.content.replace("Second.", "Mine.")
    (tmp_path / "README.md").write_text(edited)
    spacy.load(tmp_path).to_disk(tmp_path)
    assert (tmp_path / "README.md").read_text() == edited


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"End it in one of \.jsonl"):
        invoke("annotate", SAMPLE, "-o", tmp_path / "out.docx")
