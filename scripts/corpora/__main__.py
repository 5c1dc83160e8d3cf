"""Write the public data sets as claim files."""

from collections.abc import Callable
from pathlib import Path

import typer

from spacy_ehian.report.errors import run

from . import ragtruth, statements, summaries, tables
from .evidence import EVIDENCE_SETS
from .popat import N_FOLDS, popat_folds
from .posts import defend_parts, rumoureval_folds
from .records import Parts, write

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

# Each set has the folder of its assets, and its converter.
ANSWER_SETS: dict[str, tuple[str, Callable[[Path], Parts]]] = {
    "ragtruth-qa": ("ragtruth", ragtruth.ragtruth_qa),
    "ragtruth-summaries": ("ragtruth", ragtruth.ragtruth_summaries),
    "ragtruth-records": ("ragtruth", ragtruth.ragtruth_records),
    **{
        read.__name__: (read.__name__, read)
        for read in (
            summaries.defacto,
            summaries.bump,
            summaries.factcg,
            summaries.begin,
            summaries.qags,
            summaries.attributionbench,
            summaries.tofueval,
            summaries.memerag,
            statements.vitaminc,
            statements.contractnli,
            statements.claimbuster,
            tables.infotabs,
        )
    },
}


def read_folds(assets: Path, task: str) -> list[Parts]:
    if task == "rumoureval":
        return rumoureval_folds(assets / "rumoureval2017")
    return popat_folds(assets, task)


@app.command()
def fold(task: str, assets: Path, output: Path, number: int = 0) -> None:
    """Write one fold of snopes, politifact3, politifact2 or rumoureval."""
    if number not in range(N_FOLDS):
        raise ValueError(f"The fold is {number}. Give a number from 0 to {N_FOLDS - 1}.")
    write(read_folds(assets, task)[number], output)


@app.command()
def defend(content: Path, comments: Path, output: Path) -> None:
    """Write train, dev and test parts from the two TSV files of dEFEND's authors."""
    write(defend_parts(content, comments), output)


@app.command()
def evidence(assets: Path, output: Path) -> None:
    """Write the train, dev and test parts of each set of single claims."""
    for name, read in EVIDENCE_SETS.items():
        write(read(assets / name), output / name)


@app.command()
def answers(assets: Path, output: Path) -> None:
    """Write the parts of each set of generated text, tables and statements."""
    for name, (folder, read) in ANSWER_SETS.items():
        write(read(assets / folder), output / name)


@app.command()
def languages(assets: Path, output: Path) -> None:
    """Write MEMERAG: English is its dev part, and German and Spanish are test parts."""
    for language in ("en", "de", "es"):
        write(summaries.memerag(assets / "memerag", language), output / language)


if __name__ == "__main__":
    run(app)
