"""Make the files that people have."""

import csv
import io
import json

from helpers import ROWS, invoke
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.claim_files.records import ReadOptions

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
    def names(**entries):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in entries.items()})

    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), StreamObject()
        lines = " T* ".join(f"({line}) Tj" for line in text.splitlines())
        content.set_data(f"BT /F1 10 Tf 12 TL 40 760 Td {lines} ET".encode())
        page.replace_contents(content)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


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
