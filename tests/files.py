"""Make the files that people have."""

import csv
import io
import json
import zipfile

from helpers import ROWS, invoke
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.claim_files.records import ReadOptions
from spacy_ehian.text.articles import usable_articles
from spacy_ehian.text.segments import split_segments

# The sample, with a row for each claim and article.
LONG = [
    ["ID", "Statement", "Evidence", "Title", "Source", "Credibility", "Label"],
    *(
        [row["id"], row["claim"]]
        + [article.get(key) for key in ("text", "title", "source", "credibility")]
        + [row["label"]]
        for row in ROWS
        for article in row["articles"]
    ),
]


def csv_text(table, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(table)
    return text.getvalue()


def save_csv(path, table, **options):
    path.write_bytes(csv_text(table, **options).encode())
    return path


def load_csv(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def save_workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(path)
    return path


def as_dicts(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def save_pdf(path, *pages, password=None):
    """Save each text on a page, with a line for each of its lines."""
    return draw_pdf(path, *(shown(page, 40, 760) for page in pages), password=password)


def shown(text, x, y, size=10, settings=""):
    """Give the operators that show a text, with its first baseline at a point."""
    lines = " T* ".join(f"({line}) Tj" for line in text.splitlines())
    return f"q BT /F1 {size} Tf {1.2 * size} TL {settings} {x} {y} Td {lines} ET Q "


def draw_pdf(path, *pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in entries.items()})

    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for operators in pages:
        page, content = writer.add_blank_page(600, 800), StreamObject()
        content.set_data(operators.encode("latin-1"))
        page.replace_contents(content.flate_encode())
        page[NameObject("/Resources")] = names(Font=names(F1=font))
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


def save_docx(path, body, **parts):
    """parts: The content of others, such as styles and footnotes."""
    office = "http://schemas.openxmlformats.org"
    spaces = f'xmlns:w="{office}/wordprocessingml/2006/main" xmlns:mc="{office}/compatibility"'
    links = "".join(
        f'<Relationship Id="{name}" Type="{office}/relationships/{name}" Target="{name}.xml"/>'
        for name in parts
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("word/_rels/document.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            file.writestr(f"word/{name}.xml", f"<w:{name} {spaces}>{content}</w:{name}>")
    return path


def word_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def statements(article):
    """Give an article's segments as the model reads them."""
    text = article["text"]
    return [segment.read(text).text for segment in split_segments(text, 1000)]


def origin_of(article, words):
    """Give the place that evidence would name for these words."""
    [usable] = usable_articles([article], None, {})
    return usable.origin(usable.text.index(words))


def save_html(path, text, url="https://www.herald.example/news/1", title=""):
    path.write_text(
        f'<!doctype html><html><head><title>{title}</title><link rel="canonical" href="{url}">'
        "<script>var tracker;</script></head><body><nav><a href='/'>Home</a></nav>"
        f"<article><p>{text}</p></article>"
        '<div id="comments"><p>A reader says that all of this was made up.</p></div>'
        "</body></html>"
    )
    return path


def read(path, *, with_gold=True, **options):
    """Give what a claim file means, in the sample's form."""
    rows = ClaimFile(path, ReadOptions(**options)).good_rows(with_gold=with_gold)
    return [
        {"claim": row.claim, "articles": row.articles, **row.info}
        | ({"id": row.id} if row.id else {})
        | ({"label": row.label} if row.gold else {})
        for row in rows
    ]


def annotated(path, model, *options):
    return list(map(json.loads, invoke("annotate", path, "-m", model, *options).splitlines()))
