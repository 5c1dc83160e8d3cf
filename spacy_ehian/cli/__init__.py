"""The `spacy-ehian` program. spaCy is imported late, so that --help is quick."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ..report.errors import run
from .annotate import annotate
from .check import check
from .learn import config, convert, train
from .measure import audit, evaluate
from .options import with_groups
from .serve import serve

app = typer.Typer(
    help="Say what articles say about a claim, and which sentences say so.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (check, annotate, serve, evaluate, audit, train, config, convert):
    app.command()(with_groups(command))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"spacy-ehian {version('spacy-ehian')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    run(lambda: app(prog_name="spacy-ehian"))
