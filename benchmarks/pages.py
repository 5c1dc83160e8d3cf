"""Time the reading of each format at its usual size and at ten times that, and of bombs."""

import csv
import json
import multiprocessing
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from textwrap import wrap

import typer
from openpyxl import Workbook

from .output import write_results

_WORDS = (
    "harbour council bridge inquiry treatment engineers found no evidence that the of and in "
    "was by with during following winter lighthouse measured visitors 1936 42 Harlow"
).split()
_LINES_ON_PAGE = 56


def paragraphs(count: int) -> Iterator[str]:
    """Each has about 500 characters."""
    rng = Random(0)
    for _ in range(count):
        yield " ".join(f"The {' '.join(rng.choices(_WORDS, k=18))} closed." for _ in range(4))


def table(n_rows: int) -> list[list[object]]:
    rng = Random(0)
    rows = (
        [f"Town {n}", rng.choice(_WORDS), *rng.sample(range(9999), 6)] for n in range(n_rows)
    )
    return [["Town", "Trade", *"ABCDEF"], *rows]


def save_text(path: Path, count: int) -> None:
    path.write_text("\n\n".join(paragraphs(count)))


def save_markdown(path: Path, count: int) -> None:
    marked = (text.replace("bridge", "**[bridge](/b)**") for text in paragraphs(count))
    path.write_text("\n\n".join(marked))


def save_html(path: Path, count: int) -> None:
    rules = "".join(f".c{n} > p {{ color: #333; display: block }}" for n in range(10 * count))
    menu = "<li><a href='/'><span>Home</span></a></li>" * 10 * count
    texts = (text.replace("bridge", "<a href='/b'>bridge</a>") for text in paragraphs(count))
    body = "".join(f"<div class=c{n}><p>{text}</p></div>" for n, text in enumerate(texts))
    path.write_text(
        f"<style>{rules}</style><nav><ul>{menu}</ul></nav><article>{body}</article>"
    )


def save_word(path: Path, count: int) -> None:
    run = "<w:r><w:rPr><w:sz w:val='22'/></w:rPr><w:t>{} </w:t></w:r>"
    texts = ("".join(map(run.format, wrap(text, 40))) for text in paragraphs(count))
    _save_word_body(path, "".join(f"<w:p>{text}</w:p>" for text in texts))


def _save_word_body(path: Path, body: str) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("word/document.xml", f"<w:document xmlns:w='urn:w'>{body}</w:document>")


def save_pdf(path: Path, n_pages: int) -> None:
    """Each page has two columns and a running head, with about 4,500 characters."""
    lines = (line for text in paragraphs(12 * n_pages) for line in [*wrap(text, 50), ""])

    def column(x: int) -> str:
        shown = " T* ".join(f"({next(lines)}) Tj" for _ in range(_LINES_ON_PAGE))
        return f"BT /F1 10 Tf 12 TL {x} 730 Td {shown} ET "

    head = "BT /F1 8 Tf 50 770 Td (Harbour report, page {}) Tj ET "
    _save_pdf_pages(path, [head.format(n) + column(50) + column(320) for n in range(n_pages)])


def _save_pdf_pages(path: Path, pages: list[str]) -> None:
    font = "/Resources << /Font << /F1 << /Subtype /Type1 /BaseFont /Times-Roman >> >> >>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
    ]
    for content in (zlib.compress(page.encode()) for page in pages):
        about = f"/Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R {font}"
        objects.append(f"<< /Type /Page {about} >>".encode())
        stream = b"<< /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream"
        objects.append(stream % (len(content), content))
    # PDFium rebuilds the table of the objects' places, which is left out here.
    numbered = (b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + b"".join(numbered) + b"trailer << /Root 1 0 R >>\n%%EOF")


def save_workbook(path: Path, n_rows: int) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Towns")
    for row in table(n_rows):
        sheet.append(row)
    book.save(path)


def save_csv(path: Path, n_rows: int) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(table(n_rows))


def save_json(path: Path, n_rows: int) -> None:
    names, *rows = table(n_rows)
    path.write_text(json.dumps([dict(zip(names, row, strict=True)) for row in rows]))


# For each format: how it is made, its usual size, and what that size counts.
_FORMATS: dict[str, tuple[Callable[[Path, int], None], int, str]] = {
    "txt": (save_text, 100, "paragraphs"),
    "md": (save_markdown, 100, "paragraphs"),
    "html": (save_html, 100, "paragraphs"),
    "docx": (save_word, 100, "paragraphs"),
    "pdf": (save_pdf, 30, "pages"),
    "xlsx": (save_workbook, 1000, "rows"),
    "csv": (save_csv, 1000, "rows"),
    "json": (save_json, 1000, "rows"),
}
_BOMBS: dict[str, Callable[[Path], object]] = {
    "brackets.md": lambda path: path.write_text("[" * 1_900_000),
    "nested.html": lambda path: path.write_text("<div>" * 5_000_000),
    "zipped.docx": lambda path: _save_word_body(path, " " * 200_000_000),
    "zipped.xlsx": lambda path: _save_word_body(path, " " * 200_000_000),
    "elements.docx": lambda path: _save_word_body(path, "<w:p/>" * 5_000_000),
    "zipped.pdf": lambda path: _save_pdf_pages(path, ["q Q " * 50_000_000]),
    "long.csv": lambda path: path.write_text("a,b\n" * 1_900_000),
}


def _read(path: Path) -> dict:
    from spacy_ehian import read_page

    started, cpu_started = time.perf_counter(), time.process_time()
    try:
        found = {"characters": len(read_page(path, path.name)["text"])}
    except ValueError as error:
        found = {"error": str(error)}
    # Unlike `ru_maxrss`, this peak does not start from that of the parent process.
    status = Path("/proc/self/status").read_text()
    return {
        **found,
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - cpu_started,
        "peak_gb": int(status.partition("VmHWM:")[2].split()[0]) / 1e6,
    }


def measure(path: Path) -> dict:
    """Read a file in a new process, so that the figures include the loading of its reader."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_read, path).result()


def main(output: Path) -> None:
    results = {}
    with TemporaryDirectory() as folder:
        for suffix, (save, usual, unit) in _FORMATS.items():
            for size in (usual, 10 * usual):
                save(path := Path(folder, f"page.{suffix}"), size)
                results[f"{suffix}, {size} {unit}"] = measure(path)
        for name, save_bomb in _BOMBS.items():
            save_bomb(path := Path(folder, name))
            results[name] = measure(path)
    write_results(results, output)


if __name__ == "__main__":
    typer.run(main)
