"""Write the public data sets as claim files."""

from pathlib import Path

import typer

from ..errors import run
from .evidence import EVIDENCE_SETS
from .mixture import mix
from .popat import popat_fold
from .records import write

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def snopes(assets: Path, output: Path, fold: int = 0) -> None:
    """Write one fold's train, dev and test parts."""
    write(popat_fold(assets, fold), output)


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
