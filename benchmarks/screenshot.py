"""Renew docs/report.png: the default model's report on a draft, with one statement chosen."""

import shutil
from pathlib import Path
from typing import Annotated

import spacy
import typer
from playwright.sync_api import sync_playwright

from spacy_ehian import read_page, render

_ROOT = Path(__file__).parent.parent
_EXAMPLES = _ROOT / "examples"
_DRAFT = """\
# What changed in the valley this year

The Marrowby ferry has run on batteries since April. They are charged overnight at the north \
pier. Fares have doubled.

## The bridge

Work on the Harlow bridge began in 1929, and floods stopped it twice. The bridge opened in \
May 1932. It was designed by Ida Crewe. Its ironwork is repainted every twelve years.

## The water

Should you worry about what comes out of the tap? Samples were taken at forty homes in \
Ennerby. The tests show that the water is safe to drink.
"""


def make_report() -> str:
    sources = _EXAMPLES / "sources.csv"
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian", config={"sources": str(sources)})
    doc = nlp.make_doc(_DRAFT)
    doc._.articles = [read_page(path) for path in sorted(_EXAMPLES.glob("pages/*"))]
    return render(nlp(doc), sources=sources, title="valley-review.md")


def main(
    output: Annotated[Path, typer.Argument()] = _ROOT / "docs" / "report.png",
    statement: Annotated[str, typer.Option(help="Words of the one to choose.")] = "May 1932",
) -> None:
    report = make_report()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 1100, "height": 600}, device_scale_factor=1.5
        )
        page.set_content(report)
        page.locator(".statement", has_text=statement).click()
        page.screenshot(path=output, full_page=True)
        print(f"Wrote {output}:", page.inner_text("#labels").split("\n"))


if __name__ == "__main__":
    typer.run(main)
