"""Write the public data sets as claim files."""

from pathlib import Path

import typer

from spacy_ehian.report.errors import run

from .evidence import EVIDENCE_SETS
from .mixture import mix
from .popat import N_FOLDS, popat_folds
from .posts import defend_parts, rumoureval_folds
from .records import Parts, write

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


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
    """Write each evidence set's parts, and the default model's training mixture."""
    sets = {name: read(assets / name) for name, read in EVIDENCE_SETS.items()}
    for name, parts in sets.items():
        write(parts, output / name)
    train = {name: parts["train"] for name, parts in sets.items() if "train" in parts}
    write(mix(train), output / "mixture")


if __name__ == "__main__":
    run(app)
