"""Excel, CSV and JSON files as articles."""

import datetime
import json

import pytest
from files import csv_text, origin_of, save_csv, save_workbook, statements
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from spacy_ehian import read_page
from spacy_ehian.pages import spreadsheets
from spacy_ehian.pages.number_formats import format_value

TOWNS = [["Town", "Size", "Founded"], ["Harlow", "8,2", 1947], ["Port\nAsh", None, 1820]]
READ = ["Town: Harlow; Size: 8,2; Founded: 1947.", "Town: Port Ash; Founded: 1820."]


def edited(path, edit, **sheets):
    book = load_workbook(save_workbook(path, **sheets))
    edit(book)
    book.save(path)
    return read_page(path)


@pytest.mark.parametrize(
    ("name", "content", "row"),
    [
        ("a.csv", csv_text(TOWNS), 3),
        ("a.csv", "\ufeffsep=;\r\n" + csv_text(TOWNS, delimiter=";"), 3),
        (
            "a.csv",
            csv_text([["Towns, by age"], [], *TOWNS[:2], [], TOWNS[2]], delimiter=";"),
            6,
        ),
        ("a.TSV", csv_text([[None, *row, None] for row in TOWNS], delimiter="\t"), 3),
    ],
    ids=range(4),
)
def test_csv_as_people_save_it(tmp_path, name, content, row):
    (tmp_path / name).write_bytes(content.encode())
    page = read_page(tmp_path / name, name)
    assert statements(page)[-2:] == READ
    assert origin_of(page, "1820") == {"file": name, "row": row}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (
            ",2019,,2020\nTown,Men,Women,All",
            "Town: Ash; 2019 Men: 1; 2019 Women: 2; 2020 All: 3.",
        ),
        ("Town,Area,Depth,Boats\n,km2,m,", "Town: Ash; Area km2: 1; Depth m: 2; Boats: 3."),
        ("Town,A,B,C\nElm,n/a,n/a,n/a", "Town: Ash; A: 1; B: 2; C: 3."),
        ("Exported,Monday\nBy,Ann\nTown,A,B,C", "Town: Ash; A: 1; B: 2; C: 3."),
    ],
)
def test_headers_of_two_rows(tmp_path, header, expected):
    (tmp_path / "a.csv").write_text(f"{header}\nAsh,1,2,3\n")
    assert statements(read_page(tmp_path / "a.csv"))[-1] == expected


def test_sheets_titles_and_several_tables(tmp_path):
    second = [
        ["Exported", "Monday"],
        [],
        *TOWNS,
        [],
        ["Boats"],
        ["Name", "Crew", "Port"],
        ["Tern", 4],
    ]
    page = read_page(
        save_workbook(tmp_path / "a.xlsx", Old=[["Towns"], *TOWNS], New=second), "a"
    )
    assert statements(page) == [
        *["Old.", "Old, Towns:", *READ],
        *["New.", "Exported; Monday.", *READ, "New, Boats:", "Name: Tern; Crew: 4."],
    ]
    assert origin_of(page, "1947") == {"file": "a", "sheet": "Old", "row": 3}
    assert origin_of(page, "Tern") == {"file": "a", "sheet": "New", "row": 9}


def test_a_workbook_is_read_as_it_is_displayed(tmp_path):
    def edit(book):
        sheet = book["Shown"]
        book["Secret"].sheet_state = "hidden"
        sheet.row_dimensions[4].hidden = sheet.column_dimensions["D"].hidden = True
        sheet.merge_cells("A2:A3")
        sheet["B2"].number_format, sheet["B3"].font = "0%", Font(strike=True)
        sheet["C2"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3"))

    rows = [
        ["Town", "Share", "Litres", "Cost"],
        ["Ash", 0.25, 0, 9],
        [None, 7, 8, 9],
        list("wxyz"),
    ]
    page = edited(tmp_path / "a.xlsx", edit, Shown=rows, Secret=TOWNS)
    assert statements(page)[1:] == [
        "Town: Ash; Share: 25%; Litres: 10^3.",
        "Town: Ash; Litres: 8.",
    ]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (8200.0, "General", "8200"),
        (0.125, "0%", "13%"),
        (7, "000", "007"),
        (1234.5, '"£"#,##0.00', "£1,234.50"),
        (1234.5, "#,##0.0#\\ [$€-407]", "1,234.5 €"),
        (-1200, "#,##0_);[Red](#,##0)", "-1,200"),
        (-3, '0.0 "kg"', "-3.0 kg"),
        (2_500_000, '0.0,," million"', "2.5 million"),
        (1500, "0.00E+00", "1500"),
        (5, ";;;", ""),
        (True, "General", "TRUE"),
        (datetime.datetime(1936, 5, 4), "mm-dd-yy", "4 May 1936"),
        (datetime.datetime(1936, 5, 1), "mmm-yy", "May 1936"),
        (datetime.datetime(1936, 5, 4, 9, 30), "yyyy-mm-dd h:mm:ss", "4 May 1936 09:30"),
    ],
)
def test_number_formats(value, code, text):
    assert format_value(value, code) == text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            '{"town":{"name":"Caf\\u00e9","size":1.50}}',
            ["town / name: Café.", "town / size: 1.50."],
        ),
        ('{"a": 1}\r\n{"a": 2}\r\n', ["a: 1.", "a: 2."]),
        ('["It opened.", "It closed."]', ["It opened.", "It closed."]),
        (json.dumps(TOWNS), READ),
    ],
)
def test_json(tmp_path, content, expected):
    (tmp_path / "a.json").write_text(content)
    assert statements(read_page(tmp_path / "a.json")) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Town,Size\nAsh,8,200\nElm,5\n", "Row 2 has more cells"),
        ("a.csv", 'Town,Size\nAsh,"8\nElm,5\n', "line 2: A quote opens"),
        ("a.csv", "Claim,File\nIt opened in 1932.,a.pdf\n", "a file of claims"),
        ("a.csv", "answer,veracity_label\nIn 1932.,refuted\n", "earlier verdicts"),
        ("a.json", '{"rows": [{"claim": "It opened in 1932."}]}', "a file of claims"),
        ("a.json", '{"a": 1,\n"b"}', "Line 2: This is not JSON"),
        ("a.json", "[" * 60 + "]" * 60, "nested too deeply"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name} cannot be read.*{message}"):
        read_page(tmp_path / name)


def test_a_formula_with_no_result_is_named(tmp_path):
    with pytest.raises(ValueError, match="formula in Sums!B2 has no stored result"):
        read_page(save_workbook(tmp_path / "a.xlsx", Sums=[["A", "B"], [1, "=A2+1"]]))


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_ELEMENTS", "MAX_CELLS"])
def test_limits_of_a_workbook(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(spreadsheets, limit, 5)
    with pytest.raises(ValueError, match="past the limit of 5 "):
        read_page(save_workbook(tmp_path / "a.xlsx", Towns=TOWNS))


@given(
    st.lists(st.sampled_from(["", "a|b", "x\r\ny", '"', "# 1", None]), min_size=1, max_size=9)
)
def test_every_row_is_named_as_a_spreadsheet_numbers_it(tmp_path_factory, notes):
    rows = [
        [] if note is None else [f"Row{n}x", n, note] for n, note in enumerate([*notes, ""], 2)
    ]
    path = tmp_path_factory.mktemp("rows") / "a.csv"
    page = read_page(save_csv(path, [["Name", "Number", "Note"], *rows]))
    assert all(origin_of(page, row[0])["row"] == row[1] for row in rows if row)
