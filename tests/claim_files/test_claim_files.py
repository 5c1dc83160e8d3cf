"""Each format, as people save it, is read into the same claims."""

import json
import re

import datasets
import pyarrow as pa
import pytest
from files import LONG, as_dicts, csv_text, read, save_csv, save_workbook
from helpers import ROWS, SAMPLE, invoke, run, write
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from pyarrow import parquet

from spacy_ehian.claim_files import docs, json_files, workbooks
from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.pages import json_files as json_parsing
from spacy_ehian.pages import text_files as text

EUROPEAN = [[str(c).replace(".", ",") if isinstance(c, float) else c for c in r] for r in LONG]
TITLED = [
    ["Claims"],
    ["Week 12, desk A; second pass"],
    [],
    *LONG[:3],
    [None] * 7,
    *LONG[3:],
    [],
]
TEXTS = {
    "a.csv": csv_text(LONG),
    "bom.csv": "\ufeff" + csv_text(LONG, lineterminator="\n"),
    "mac.csv": csv_text(LONG, lineterminator="\r"),
    "european.csv": "sep=;\n" + csv_text(EUROPEAN, delimiter=";"),
    "titled.CSV": csv_text(TITLED),
    "joined.csv": csv_text(LONG[:4] + LONG[:1] + LONG[4:]),
    "scattered.csv": csv_text([*LONG[:4], *LONG[5:], LONG[4]]),
    "padded.csv": csv_text([[*row, None, None] for row in LONG]),
    "a.tsv": csv_text(LONG, delimiter="\t"),
    "tabs.txt": csv_text(LONG, delimiter="\t"),
    "list.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "item_lines.json": "[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]",
    "wrapped.json": json.dumps({"version": 1, "claims": ROWS}, indent=1),
    "columns.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "list.jsonl": json.dumps(ROWS, indent=2),
    "quoted.jsonl": SAMPLE.read_text().replace(": 0.9", ': "0.9"'),
    "lines.json": SAMPLE.read_text(),
    "long.jsonl": "\n".join(map(json.dumps, as_dicts(LONG))).replace("null", "NaN"),
    "windows.jsonl": "\ufeff" + SAMPLE.read_text().replace("\n", "\r\n\r\n"),
}


def table(tmp_path, content, **options):
    (tmp_path / "in.csv").write_bytes(content.encode())
    return read(tmp_path / "in.csv", **options)


def texts(claims):
    return [[article["text"] for article in claim["articles"]] for claim in claims]


@pytest.mark.parametrize("name", TEXTS)
def test_text_formats(tmp_path, name):
    (tmp_path / name).write_bytes(TEXTS[name].encode())
    assert read(tmp_path / name) == ROWS


def test_excel_parquet_and_docs(tmp_path):
    assert read(save_workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Claims=TITLED)) == ROWS
    parquet.write_table(pa.Table.from_pylist(as_dicts(LONG)), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == ROWS
    invoke("convert", tmp_path / "a.parquet", tmp_path / "a.spacy")
    assert read(tmp_path / "a.spacy") == [{k: r[k] for k in r if k != "id"} for r in ROWS]


@pytest.mark.parametrize("name", ["a.csv", "indented.json", "windows.jsonl"])
def test_standard_input(tmp_path, name):
    run("convert", "-", tmp_path / "a.spacy", input=TEXTS[name])
    assert texts(read(tmp_path / "a.spacy")) == texts(ROWS)


def test_a_data_set_by_folder_or_name(tmp_path, monkeypatch):
    columns = {"question": ["Q?"], "answer": ["A."], "contexts": [["x", "y"]], "label": [1]}
    data = datasets.Dataset.from_dict(columns)
    data = data.cast_column("label", datasets.ClassLabel(names=["true", "false"]))
    articles = [{"text": "x"}, {"text": "y"}]
    expected = [{"claim": "A.", "articles": articles, "question": "Q?", "label": "false"}]
    both = datasets.DatasetDict(train=data, test=data)
    both.save_to_disk(tmp_path / "set")
    assert read(tmp_path / "set", split="test") == expected
    with pytest.raises(ValueError, match="'train', 'test'. Choose with --split"):
        read(tmp_path / "set")
    asked = []
    monkeypatch.setattr(datasets, "load_dataset", lambda *names: asked.append(names) or both)
    assert read("someone/answers", split="test", subset="en") == expected
    with pytest.raises(ValueError, match="does not exist"):
        read("someone/answers.csv")
    assert asked == [("someone/answers", "en")]


def test_cells_are_not_converted(tmp_path):
    found = table(tmp_path, 'id,CLAIM,Context,label\n007,NA,"a\r\nb",TRUE\n7,NA,null, False\n')
    assert found == [
        {"id": "007", "claim": "NA", "articles": [{"text": "a\r\nb"}], "label": "TRUE"},
        {"id": "7", "claim": "NA", "articles": [{"text": "null"}], "label": "False"},
    ]


def test_cells_that_excel_has_converted(tmp_path):
    rows = [["id", "answer", "context", "label"], [7, 1932, "a_x000D_\nb", True]]
    book = load_workbook(save_workbook(tmp_path / "a.xlsx", Claims=rows))
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [
        {"id": "007", "claim": "1932", "articles": [{"text": "a\r\nb"}], "label": "True"}
    ]


def test_a_claim_in_a_merged_cell_has_each_of_its_rows(tmp_path):
    book = load_workbook(save_workbook(tmp_path / "a.xlsx", Claims=LONG))
    for cells in ("A4:A5", "B4:B5", "G4:G5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == ROWS


def test_several_article_columns(tmp_path):
    header = "claim,Article 1,Source 1,article_2,URL 2,Credibility 2 (0-1),article3\n"
    [claim] = table(tmp_path, header + "c,x,a.example,y,b.example,80%,\n")
    assert claim["articles"] == [
        {"text": "x", "source": "a.example"},
        {"text": "y", "source": "b.example", "credibility": 0.8},
    ]
    assert texts(table(tmp_path, "claim,article,article\nc,x,y\n")) == [["x", "y"]]


@pytest.mark.parametrize(
    "cell",
    ['["it\'s", "y"]', "[\"it's\", 'y']", "[\"it's\"\n 'y']", '[{"text": "it\'s"}, "y"]'],
)
def test_a_list_in_a_cell(tmp_path, cell):
    assert texts(table(tmp_path, csv_text([["answer", "contexts"], ["c", cell]]))) == [
        ["it's", "y"]
    ]


def test_brackets_and_typed_quotes_are_text(tmp_path):
    [claim] = table(tmp_path, 'claim,article\n"Never" he said,"[1] Yes, he did [2]"\n')
    assert (claim["claim"], *texts([claim])) == ('"Never" he said', ["[1] Yes, he did [2]"])


def test_a_row_is_not_taken_for_the_header(tmp_path):
    assert texts(table(tmp_path, "claim,text\nClaim 1,Article 1\n")) == [["Article 1"]]


def test_naming_columns(tmp_path):
    content = "Headline,Body,Notes,context\nc,x,y,z\n"
    chosen = (("claim", "headline"), ("article", "Body"), ("article", "Notes"))
    assert texts(table(tmp_path, content, columns=chosen)) == [["x", "y"]]
    done = run("convert", tmp_path / "in.csv", tmp_path / "o", "--column", "claim=Headline")
    assert "claim = 'Headline', article = 'context'" in done.stderr


def test_rows_are_gathered_only_for_the_same_claim(tmp_path):
    content = "question,answer,context\nA?,Yes,x\nB?,Yes,y\nA?,Yes,z\n"
    assert texts(table(tmp_path, content)) == [["x", "z"], ["y"]]
    assert texts(table(tmp_path, content, each_row=True)) == [["x"], ["y"], ["z"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("claim,answer,context\na,b,c", "could be the claim.*are 'claim', 'answer', 'context'"),
        ("claim,claim,context\na,b,c", "could be the claim"),
        ("claim,context,evidence\na,b,c", "'context', 'evidence' could be the article"),
        ("A;B\na;b", "No column holds the claim.*'A', 'B'"),
        ("claim,notes\na,b", "No column holds articles.*--collection"),
        ("", "is empty"),
        ("claim,article\na,b\nc,d, e", "line 3: .*beyond the last heading: 'e'"),
        ('claim,article\na,"b\nc,d\ne,f', "line 2: A quote opens"),
        ("id,claim,article\n1,a,b\n2,,c", "line 3: The claim is missing"),
        ("claim,article,credibility\na,b,1\na,c,high", "line 3: .*credibility 'high'"),
        ("claim,article,label\na,b,true\na,c,false", "line 3: .*--each-row"),
        ("claim,article,url\na,b,x.example\na,c,y.example", "line 3: .*--column source="),
        ("claim,article\na,https://x.example/1", 'line 2: .*"file" column'),
        (r"claim,article" + "\na,pages\\My report.PDF", "only a path"),
    ],
    ids=range(14),
)
def test_what_is_unclear_is_an_error(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        table(tmp_path, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes("claim,article\ncafé,x\n".encode(encoding))
    with pytest.raises(ValueError, match="not UTF-8 text.*--encoding"):
        read(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", encoding=encoding)[0]["claim"] == "café"


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.spacy", "a.xls", "a.json"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text("Not what it says.")
    with pytest.raises(ValueError, match=re.escape(name)):
        read(tmp_path / name)


def test_two_sheets_of_claims_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", May=LONG[:2], June=LONG)
    with pytest.raises(ValueError, match="'May', 'June'. Choose one with --sheet"):
        read(path)
    assert read(path, split="June") == ROWS


def test_a_claim_files_other_keys_are_only_kept(tmp_path):
    row = {**ROWS[0], "evidence": "x", "answer": "y", "query": 1, "credibility": 0}
    assert read(write(tmp_path / "a.jsonl", row)) == ROWS[:1]


@pytest.mark.parametrize("depth", [60, 500, 100_000])
def test_deep_json_is_refused(tmp_path, depth):
    deep = '{"claim": "c", "articles": [{"text": "x", "more": %s}]}' % (
        "[" * depth + "]" * depth
    )
    for name in ("a.json", "a.jsonl"):
        (tmp_path / name).write_text(deep)
        with pytest.raises(ValueError, match="nested too deeply"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (text, "MAX_LINE_CHARS", "list.json"),
        (json_files, "MAX_JSON_BYTES", "list.json"),
        (json_parsing, "MAX_CONTAINERS", "list.json"),
        (workbooks, "MAX_UNPACKED_BYTES", "a.xlsx"),
        (docs, "MAX_UNPACKED_BYTES", "a.spacy"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, name):
    (tmp_path / "list.json").write_text(TEXTS["list.json"])
    save_workbook(tmp_path / "a.xlsx", Claims=LONG)
    invoke("convert", tmp_path / "list.json", tmp_path / "a.spacy")
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(ValueError, match="past the limit of 10 "):
        read(tmp_path / name)


CELLS = st.text(',;\t"\r\n |=é😀\u2028\\ab0', max_size=8).map("x{}".format)


@given(
    rows=st.lists(st.tuples(st.sampled_from("pqr"), CELLS), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([0, 1]),
)
def test_any_table_keeps_its_text_and_gathers_its_rows(
    tmp_path_factory, rows, delimiter, quoting
):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    save_csv(path, [("claim", "article"), *rows], delimiter=delimiter, quoting=quoting)
    claims = dict.fromkeys(claim for claim, _ in rows)
    assert texts(read(path)) == [[text for key, text in rows if key == c] for c in claims]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text('a["{', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "file", "source"]), inner)
    ),
    max_leaves=6,
)
KEYS = ["claim", "articles", "answer", "contexts", "file", "source", "label", "gold_evidence"]


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), JSON), min_size=1, max_size=4))
def test_any_line_is_a_claim_or_an_error_with_its_place(tmp_path_factory, lines):
    path = write(tmp_path_factory.getbasetemp() / "any.jsonl", *lines)
    rows = list(ClaimFile(path).rows(with_gold=True))
    assert sum(1 + len(row.other_rows) for row in rows) == len(lines)
    assert all(row.error is None or ", line " in row.error for row in rows)
