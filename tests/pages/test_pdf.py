"""A PDF file is read by its layout. The samples come from three producers."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from files import draw_pdf, origin_of, save_pdf, shown, statements
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject

from spacy_ehian import read_page
from spacy_ehian.pages.pdf import extraction
from spacy_ehian.pages.pdf.reading import read_pdf

SAMPLES = Path(__file__).parent / "samples"
NOTE = "The count was made at low tide."
REPORT = [
    "Yearly report.",
    "The board met six times during the year, and it heard from more than forty witnesses who "
    "live beside the harbour.",
    "Each litre of harbour water holds 10^6 algal cells.",
    "The number of islands in the bay is 14, and all of them are wooded.",
    "The inquiry found no evidence that Mayor Ann Lee took a bribe.",
    "A ticket costs $25.",
    "Repairs to the north pier.",
    "New lamps along the quay.",
    "Town: Harlow; Population: 8,200; Founded: 1947; Trade: Boats and fishing nets.",
    "Town: Ennerby; Founded: 1820; Trade: Wool.",
    "Town: Port Ash; Population: 5,600; Founded: 1711; Trade: Salt.",
    "The crossing.",
    "The Harlow bridge opened in 1936 after long delays, and the work was paid for by tolls "
    "that were collected until the loan was repaid.",
    "Its first filter beds were fitted by officials from Sheffield, who had designed the "
    "treatment works beside the river.",
    "The Marrowby tunnel opened in 1932 and was shut for repairs during the following winter, "
    "when the river rose above the embankment and flooded the lower streets of the town for "
    "nine days.",
    "Outlook.",
    "The board expects a quiet year.",
    "Its engineers inspected the old lighthouse on the southern headland in the autumn, and "
    "after three weeks of measuring the walls and the stairs and the lamp room they found "
    "nothing to suggest that the tower is unsafe for visitors.",
    "Fares are unchanged.",
]


@pytest.fixture
def pdf(tmp_path):
    return lambda *pages: read_page(draw_pdf(tmp_path / "a.pdf", *pages))


def grid(rows, y=700):
    return "".join(
        shown(cell, 40 + 120 * column, y - 14 * row)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    )


@pytest.mark.parametrize(
    "name", ["chromium.pdf", "latex.pdf", "libreoffice.pdf", "libreoffice.docx", "report.html"]
)
def test_one_report_reads_the_same_from_each_producer(name):
    page = read_page(SAMPLES / name)
    found = statements(page)
    found.remove(NOTE)
    assert found == REPORT
    if name.endswith(".pdf"):
        words = ("Port Ash", NOTE, "Marrowby tunnel", "unsafe for visitors")
        assert [origin_of(page, text)["page"] for text in words] == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("It is un-\nsafe and de-\nsigned", "It is unsafe and designed"),
        ("A well-known and well-\nknown man", "A well-known and well-known man"),
        ("COVID-\n19 in 1932-\n36, anti-\nDutch", "COVID-19 in 1932-36, anti-Dutch"),
        ("short-\nand long-term", "short- and long-term"),
        ("It has \xaeve \xafoors.", "It has five floors."),
    ],
)
def test_line_ends_and_ligatures(pdf, lines, text):
    assert pdf(shown(lines, 40, 700))["text"] == text


def test_columns_that_are_drawn_line_by_line(pdf):
    left = ["The bridge opened in", "1936 after delays. The", "work was paid by tolls."]
    right = ["The tunnel opened in", "1932 and was shut for", "the following winter."]
    title = shown("Two crossings of the river at Harlow", 40, 730, 16)
    found = statements(pdf(title + grid(zip(left, right, strict=True))))
    assert " ".join(found[1:]) == " ".join(left + right)


@pytest.mark.parametrize(
    "unseen",
    [
        shown("It sank.", 40, 600, settings="1 g"),
        shown("It sank.", 40, 600, settings="3 Tr"),
        shown("It sank.", 700, 600),
        shown("It sank.", 40, 600, size=0.5),
        shown("It sank.", 40, 600) + "38 596 44 14 re f",
        shown("It sank.", 40, 600) + "40 603 m 74 603 l S",
        shown("DRAFT", 0, 0, 60, ".7 .7 -.7 .7 200 200 Tm"),
    ],
    ids=["white", "invisible", "off", "tiny", "covered", "struck", "watermark"],
)
def test_what_is_not_seen_is_not_read(pdf, unseen):
    assert pdf(shown("It opened in May.", 40, 700) + unseen)["text"] == "It opened in May."


@pytest.mark.parametrize(
    "seen",
    [
        "30 690 200 30 re f " + shown("It opened.", 40, 700, settings="1 g"),
        shown("It opened.", 40, 700) + "40 698.5 m 85 698.5 l S",
        shown("It opened.", 40, 700) + "20 703 m 500 703 l S",
        shown("It opened.", 0, 0, settings="0 1 -1 0 300 200 Tm"),
    ],
    ids=["on black", "underlined", "grid line", "turned"],
)
def test_what_is_seen_is_read(pdf, seen):
    assert pdf(seen)["text"] == "It opened."


def test_a_reviewers_strike_out(tmp_path):
    writer = PdfWriter(clone_from=draw_pdf(tmp_path / "a.pdf", shown("1932 1936", 40, 700)))
    boxes = {"/Rect": (40, 697, 63, 709), "/QuadPoints": (40, 709, 63, 709, 40, 697, 63, 697)}
    mark = {NameObject(key): ArrayObject(map(FloatObject, box)) for key, box in boxes.items()}
    mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
    writer.add_annotation(0, DictionaryObject(mark))
    writer.write(tmp_path / "b.pdf")
    assert read_page(tmp_path / "b.pdf")["text"] == "1936"


def test_only_running_heads_are_dropped(pdf):
    def page(number):
        body = f"Station {number} had 400 visitors.\n" + "It rained.\n" * 3
        head = shown(f"Chapter {'AAB'[number - 1]}", 40, 770) + shown(str(number + 7), 540, 770)
        return head + shown(body, 40, 740) + shown(f"Report, page {number} of 3", 40, 30)

    expected = [[f"Station {n} had 400 visitors.", *["It rained."] * 3] for n in (1, 2, 3)]
    assert statements(pdf(*map(page, (1, 2, 3)))) == sum(expected, [])


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_that_runs_on_keeps_its_names(pdf, repeats_header):
    header, first, second = ["Town", "Size", "Year"], ["Ash", "82", "1947"], ["Elm", "", "1820"]
    later = [*[header] * repeats_header, second, ["Oak", "5", "1711"]]
    page = pdf(grid([header, first], 760), grid(later, 760))
    assert statements(page)[1:] == ["Town: Elm; Year: 1820.", "Town: Oak; Size: 5; Year: 1711."]
    assert origin_of(page, "Elm")["page"] == 2


def test_a_name_above_two_columns_belongs_to_both(pdf):
    names = shown("2019", 220, 714) + shown("2020", 460, 714)
    rows = [["Town", *["Men", "Women"] * 2], ["Ash", *"1234"], ["Elm", *"5678"]]
    assert statements(pdf(names + grid(rows)))[0] == (
        "Town: Ash; 2019 Men: 1; 2019 Women: 2; 2020 Men: 3; 2020 Women: 4."
    )


def picture(pixels):
    return f"q 600 0 0 800 0 0 cm BI /W 2 /H 4 /BPC 8 /CS /G /F /AHx ID {pixels}> EI Q "


def test_a_scanned_page_is_named_unless_it_has_been_recognised(pdf):
    text, scan = shown("It opened.", 40, 700), picture("ff" * 7 + "00")
    with pytest.raises(ValueError, match="Page 2 is a scan"):
        pdf(text, scan)
    assert statements(pdf(text, picture("4080" * 4))) == ["It opened."]
    assert pdf(scan + shown("It opened.", 40, 700, settings="3 Tr"))["text"] == "It opened."


def test_a_letter_that_cannot_be_mapped_is_an_error(pdf):
    with pytest.raises(ValueError, match="Page 1 has a font that does not say which letters"):
        pdf(shown("It has \\001ve floors.", 40, 700))


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_PAGE_CHARS", "MAX_STREAM_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(extraction, limit, 1)
    with pytest.raises(ValueError, match="past the limit of 1 "):
        read_page(save_pdf(tmp_path / "a.pdf", "One.", "Two."))


def test_many_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        pages = pool.map(read_pdf, [SAMPLES / "latex.pdf"] * 12, ["utf-8"] * 12)
        assert len({page["text"] for page in pages}) == 1
