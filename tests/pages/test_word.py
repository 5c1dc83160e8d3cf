"""A Word document is read as it shows with its changes accepted."""

import pytest
from files import save_docx, statements
from files import word_run as run

from spacy_ehian import read_page
from spacy_ehian.pages import word

STYLES = (
    '<w:style w:styleId="U1"><w:name w:val="heading 2"/></w:style>'
    '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
)
NOTES = "".join(
    f'<w:footnote w:id="{n}"><w:p>{run(f"Note {n}.")}</w:p></w:footnote>' for n in "12"
)


def p(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def note(number):
    return f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{p(run(text))}</w:tc>"


@pytest.fixture
def document(tmp_path):
    return lambda body: read_page(
        save_docx(tmp_path / "a.docx", body, styles=STYLES, footnotes=NOTES)
    )


BOX = f"<w:txbxContent>{p(run('Boxed.'))}</w:txbxContent>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (p(run("Tolls"), properties='<w:pStyle w:val="U1"/>'), "## Tolls"),
        (p(run("One"), properties='<w:numPr><w:numId w:val="3"/></w:numPr>'), "- One"),
        (p(run("10"), run("3", '<w:vertAlign w:val="superscript"/>')), "10^3"),
        (p(run("14"), note(2), f"<w:del>{note(1)}</w:del>", run(".")), "14.\n\nNote 2."),
        (p(run("19"), f"<w:del>{run('32')}</w:del><w:ins>{run('36')}</w:ins>"), "1936"),
        (p(run("It is "), properties="<w:rPr><w:del/></w:rPr>") + p(run("open")), "It is open"),
        (p(run("No", '<w:rStyle w:val="Older"/>'), run("Yes", '<w:strike w:val="0"/>')), "Yes"),
        (
            p(run("No", '<w:color w:val="FFFFFF"/>'), run("Yes", '<w:rStyle w:val="Loop"/>')),
            "Yes",
        ),
        (p(run("Yes", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>")), "Yes"),
        (p(field("begin"), run("REF a"), field("separate"), run("4"), field("end")), "4"),
        (p(run("1"), "<w:r><w:tab/><w:noBreakHyphen/></w:r>", run("2")), "1 -2"),
        (p('<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>', run("5")), "≤5"),
        (f"<w:sdt><w:sdtContent>{p(run('Yes'))}</w:sdtContent></w:sdt>", "Yes"),
        (
            p(
                run("A."),
                f"<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>",
            ),
            "A.\n\nBoxed.",
        ),
    ],
    ids=range(14),
)
def test_what_a_paragraph_shows(document, body, text):
    assert document(body)["text"] == text


def test_merged_cells_and_deleted_rows(document):
    down, below = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    rows = [
        cell("Town", down) + cell("Size", '<w:gridSpan w:val="2"/>'),
        cell("", below) + cell("Men") + cell("Women"),
        cell("Ash", down) + cell("1") + cell("2"),
        cell("", below) + cell("") + cell("4"),
        "<w:trPr><w:del/></w:trPr>" + cell("Elm") + cell("5") + cell("6"),
    ]
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert statements(document(f"<w:tbl>{table}</w:tbl>")) == [
        "Town: Ash; Size Men: 1; Size Women: 2.",
        "Town: Ash; Size Women: 4.",
    ]


def test_what_cannot_be_read_is_refused(document, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="embeds another document"):
        document(p(run("One.")) + "<w:altChunk/>")
    with pytest.raises(ValueError, match="unpacks past the limit of 60,000,000 bytes"):
        document(" " * word.MAX_UNPACKED_BYTES)
    monkeypatch.setattr(word, "MAX_ELEMENTS", 100)
    with pytest.raises(ValueError, match="past the limit of 100 elements"):
        document("<w:p/>" * 100)
    (tmp_path / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(100))
    with pytest.raises(ValueError, match="has a password"):
        read_page(tmp_path / "locked.docx")
