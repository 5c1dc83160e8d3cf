"""Which rows make one claim, what a corrected output means, and Arrow's JSON type."""

import csv
import json
import shutil

import datasets
import pytest
from files import LONG, annotated, load_csv, read, save_csv, save_workbook
from helpers import ROWS, SAMPLE, invoke, python, run
from openpyxl import load_workbook

from spacy_ehian.claim_files.reading import ClaimFile


def gathered(tmp_path, content, **options):
    (tmp_path / "a.csv").write_text(content)
    claims = read(tmp_path / "a.csv", **options)
    return ["".join(article["text"] for article in claim["articles"]) for claim in claims]


@pytest.mark.parametrize("name", ["prompt", "Input", "user_input"])
def test_other_names_for_the_question(tmp_path, name):
    content = f"{name},response,context\nLeeds?,At 5.,x\nYork?,At 5.,y\n"
    assert gathered(tmp_path, content) == ["x", "y"]
    assert [claim["question"] for claim in read(tmp_path / "a.csv")] == ["Leeds?", "York?"]


def test_an_unknown_column_keeps_equal_answers_apart(tmp_path):
    content = "store,response,context\nLeeds,At 5.,x\nYork,At 5.,y\nLeeds,At 5.,z\n"
    assert gathered(tmp_path, content) == ["xz", "y"]
    assert "differ in 'store' are separate" in ClaimFile(tmp_path / "a.csv").describe_columns()
    assert gathered(tmp_path, content, columns=(("id", ""),)) == ["xyz"]


def test_a_column_in_which_a_claims_rows_differ_is_named(tmp_path):
    assert gathered(tmp_path, "claim,article,desk,note\nc,x,A,old\nc,y,A,new\n") == ["xy"]
    done = run("convert", tmp_path / "a.csv", tmp_path / "a.spacy")
    assert "though they differ in 'note'." in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    "content",
    [
        "claim,article\nc,x\n,y\n,z\nd,w\n",
        "id,claim,article,label\n1,c,x,true\n1,,y,\n,,z,\n2,d,w,false\n",
        "store,answer,context\nLeeds,c,x\n,,y\nLeeds,,z\nYork,c,w\n",
    ],
)
def test_a_claim_written_on_its_first_row_only(tmp_path, content):
    assert gathered(tmp_path, content) == ["xyz", "w"]


@pytest.mark.parametrize(
    "content",
    [
        "claim,article\n,x\n",
        "prompt,answer,context\nA?,c,x\nB?,,y\n",
        "n,answer,context\n1,c,x\n2,,y",
    ],
)
def test_an_empty_answer_to_another_question_is_an_error(tmp_path, content):
    with pytest.raises(ValueError, match="The claim is missing"):
        gathered(tmp_path, content)


@pytest.mark.parametrize(
    ("given", "suffix", "name"),
    [
        ("csv", "csv", "Corrected"),
        ("csv", "xlsx", "correction"),
        ("jsonl", "csv", "corrected label"),
    ],
)
def test_a_corrected_output_is_a_labelled_claim_file(tmp_path, tiny_path, given, suffix, name):
    odd = ["-5 degrees was the low.", "+ It fell to -5 degrees."]
    if given == "csv":
        rows = [*LONG, ["odd", *odd, *[None] * 4], ["bad", "c", "a.pdf", *[None] * 4]]
        path = save_csv(tmp_path / "in.csv", rows)
    else:
        line = {"claim": odd[0], "articles": odd[1:], "gold_evidence": "outdated"}
        (path := tmp_path / "in.jsonl").write_text(f"{SAMPLE.read_text()}{json.dumps(line)}\n[")
    run("annotate", path, "-m", tiny_path, "-o", output := tmp_path / f"out.{suffix}")
    header, *rows = load_csv(output) if suffix == "csv" else load_workbook(output).active.values
    corrections = ["refuted", *[None] * (len(rows) - 3), "supported", None]
    table = [[*header, name], *([*a, b] for a, b in zip(rows, corrections, strict=True))]
    save_csv(output, table) if suffix == "csv" else save_workbook(output, Claims=table)
    claims = read(output)
    assert [claim.get("label") for claim in claims] == ["refuted", *[None] * 5, "supported"]
    assert [claim["articles"] for claim in claims[:6]] == [row["articles"] for row in ROWS]
    assert [claims[6]["claim"], claims[6]["articles"][0]["text"]] == odd


def test_a_corrected_text_is_no_label(tmp_path):
    path = save_csv(tmp_path / "a.csv", [["claim", "article", "label", "correction"], "cxyz"])
    assert read(path)[0]["label"] == "y"


def test_articles_that_differ_in_their_keys(tmp_path, tiny_path):
    (tmp_path / "set").mkdir()
    shutil.copy(SAMPLE, tmp_path / "set")
    data = datasets.load_dataset(str(tmp_path / "set"), cache_dir=tmp_path / "cache")["train"]
    assert isinstance(data.features["articles"].feature, datasets.Json)
    data.save_to_disk(tmp_path / "saved")
    data.to_parquet(tmp_path / "a.parquet")
    invoke("annotate", tmp_path / "saved", "-m", tiny_path, "-o", tmp_path / "out.parquet")
    for name in ("saved", "a.parquet", "out.parquet"):
        assert read(tmp_path / name) == ROWS
    assert annotated(tmp_path / "a.parquet", tiny_path) == annotated(SAMPLE, tiny_path)


def test_a_long_cell_is_read_with_the_hosts_field_limit_unchanged(tmp_path):
    before = csv.field_size_limit(100)
    try:
        assert gathered(tmp_path, f"claim,article\nc,{'a ' * 100_000}") == ["a " * 100_000]
        assert csv.field_size_limit() == 100
    finally:
        csv.field_size_limit(before)


HOST = """
import csv, io, logging, pathlib, sys
logging.basicConfig(stream=(log := io.StringIO()))
settings = lambda: (csv.field_size_limit(), logging.root.level, list(logging.root.handlers))
before = settings()
from spacy_ehian.search.index import open_index
index = open_index(pathlib.Path(sys.argv[1]), "utf-8", pathlib.Path(sys.argv[2]))
print(len(index), settings() == before, repr(log.getvalue()))
"""


def test_reading_and_indexing_leave_the_host_alone(tmp_path):
    shutil.copytree(SAMPLE.parent.parent / "examples/pages", tmp_path / "pages")
    save_csv(tmp_path / "pages/towns.csv", [["Town", "Founded"], ["Harlow", 1947]])
    n_files = len(list((tmp_path / "pages").iterdir()))
    done = python("-c", HOST, tmp_path / "pages", tmp_path / "index")
    assert done.stdout == f"{n_files} True ''\n"
