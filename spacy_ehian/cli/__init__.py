"""The `spacy-ehian` program. spaCy is imported late, so that --help is quick."""

import io
import logging
import sys

import typer

from ..report.errors import run
from .learn import config, convert, train
from .measure import audit, evaluate
from .options import with_groups
from .verify import annotate, check

app = typer.Typer(
    help="Say what articles say about a claim, and which sentences say so.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (check, annotate, evaluate, audit, train, config, convert):
    app.command()(with_groups(command))


def main() -> None:
    # They log what they repair, quoting the file's own bytes and not its name.
    for library in ("pypdf", "trafilatura"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    run(lambda: app(prog_name="spacy-ehian"))
