"""The `spacy-ehian` program. spaCy is imported late, so that --help is quick."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer import Argument, Option

from ..files import replacing
from ..reading.claim_files import Row, add_results, read_rows, write_lines
from ..reading.labels import DEFAULT_LABELS, match_label
from ..systems import DEFAULT, NAMES, compose
from .errors import printable, run
from .report import print_audit, print_training, print_verdict
from .splitting import read_parts

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

app = typer.Typer(
    help="Say what articles say about a claim, and which sentences say so.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

ClaimFile = Annotated[
    Path, Argument(help='JSON Lines: {"claim": "...", "articles": [...]} on each line.')
]
PIPELINE_HELP = f'A saved pipeline, an installed one, or "{DEFAULT}".'
Encoder = Annotated[
    str | None, Option(help="A local folder that holds the default model's encoder.")
]
Scores = Annotated[
    Path | None, Option("--output", "-o", help="Write the scores to this file too, as JSON.")
]
SYSTEM_HELP = f"One of {', '.join(NAMES)}; or a .cfg file. Several are merged in order."
GpuId = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]


@app.command()
def annotate(
    file: ClaimFile,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write JSON Lines to this file.")
    ] = None,
    model: Annotated[str, Option("--model", "-m", help=PIPELINE_HELP)] = DEFAULT,
    report: Annotated[
        bool, Option("--report", help="Print the readable report even to a pipe.")
    ] = False,
    encoder: Encoder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Verify claims: a report on a terminal, else JSON Lines."""
    _check_files(file, output, with_gold=False)
    nlp, _ = _load(model, encoder, gpu_id)
    results = _verify(nlp, read_rows(file, with_gold=False))
    if report or (output is None and sys.stdout.isatty()):
        results = _reported(results)
    elif output is None:
        write_lines(_as_lines(results), sys.stdout.buffer)
    if output is not None:
        with replacing(output) as out:
            write_lines(_as_lines(results), out)
    for _ in results:
        pass


@app.command()
def evaluate(
    pipeline: Annotated[str, Argument(help=PIPELINE_HELP)],
    file: ClaimFile,
    output: Scores = None,
    encoder: Encoder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline on the claims that have a label, and print the scores as JSON."""
    _check_files(file, output, with_gold=True)
    from ..pipeline.scorer import score_verdicts

    nlp, labels = _load(pipeline, encoder, gpu_id)
    results = _verify(nlp, _labelled(file, labels))
    scores = score_verdicts(((row.label, doc._.veracity) for doc, row in results), labels)
    print(json.dumps(scores, indent=2))
    _write_scores(scores, output)


@app.command()
def audit(
    pipeline: Annotated[str, Argument(help=PIPELINE_HELP)],
    file: ClaimFile,
    output: Scores = None,
    encoder: Encoder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Say whether a pipeline uses the claim, the articles and the sources, or a shortcut."""
    _check_files(file, output, with_gold=True)
    from .audit import audit as run_audit

    nlp, labels = _load(pipeline, encoder, gpu_id)
    scores = run_audit(nlp, list(_labelled(file, labels)))
    print_audit(scores)
    _write_scores(scores, output)


@app.command()
def train(
    file: ClaimFile,
    output: Annotated[
        Path, Option("--output", "-o", help="The folder to save the pipeline as.")
    ],
    dev: Annotated[
        Path | None, Option(help="Claims to measure on. Else a fifth of FILE is held out.")
    ] = None,
    system: Annotated[list[str] | None, Option(help=SYSTEM_HELP, show_default=DEFAULT)] = None,
    max_steps: Annotated[int | None, Option(min=1, help="How many batches to learn.")] = None,
    seed: Annotated[int, Option(min=0, help="For the split and the training.")] = 0,
    encoder: Annotated[
        str | None, Option(help="A local folder or a hub name, for the system's encoder.")
    ] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Fine-tune the default model, or train another system, on claims with a "label"."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise ValueError(f"The output {output} exists already. Name a new or empty folder.")
    for path in filter(None, (file, dev)):
        _check_exists(path)
    parts = read_parts(file, dev, seed, _say)
    settings = compose(*system or [DEFAULT])
    settings["system"]["seed"] = seed
    if encoder:
        settings["components"]["ehian"]["model"]["encoder"]["name"] = encoder
    from .training import train_on_rows

    _use_device(gpu_id)
    scores = train_on_rows(
        settings, *parts, output.resolve(), max_steps=max_steps, gpu_id=gpu_id, say=_say
    )
    _write_scores(scores, output / "scores.json")
    print_training(scores)
    print(printable(f"Saved the pipeline as {output}"))


@app.command()
def config(
    systems: Annotated[list[str], Argument(help=SYSTEM_HELP)],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write it to this file.")
    ] = None,
) -> None:
    """Print a system's whole config, to edit and to give to `spacy train`."""
    text = compose(*systems).to_str(interpolate=False) + "\n"
    if output is None:
        sys.stdout.write(text)
    else:
        with replacing(output) as out:
            out.write(text.encode())


@app.command()
def convert(
    file: ClaimFile,
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    language: Annotated[str, Option(help="The language to tokenise as.")] = "en",
) -> None:
    """Turn a claim file into a .spacy file, which `spacy evaluate` needs."""
    _check_files(file, output, with_gold=True)
    import spacy
    from spacy.tokens import DocBin

    from ..pipeline.corpus import read_docs

    docs = DocBin(docs=read_docs(file, spacy.blank(language)), store_user_data=True)
    with replacing(output) as out:
        out.write(docs.to_bytes())


def main() -> None:
    run(lambda: app(prog_name="spacy-ehian"))


def _check_files(file: Path, output: Path | None, *, with_gold: bool) -> None:
    """Find mistakes before the model loads, rather than hours into a job."""
    _check_exists(file)
    if output is not None and output.is_dir():
        raise ValueError(f"The output {output} is a folder. Name a file.")
    if output is not None and output.exists() and output.samefile(file):
        raise ValueError(f"The output {output} is the input. Name another file.")
    # A pipe can be read only once.
    if file.is_file() or file.is_dir():
        for _ in read_rows(file, with_gold=with_gold):
            pass


def _check_exists(file: Path) -> None:
    if not file.exists():
        raise ValueError(f"The claim file {file} does not exist.")


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _write_scores(scores: dict[str, Any], output: Path | None) -> None:
    if output is not None:
        with replacing(output) as out:
            out.write(f"{json.dumps(scores, indent=2)}\n".encode())


def _use_device(gpu_id: int) -> None:
    import spacy

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)


def _load(pipeline: str, encoder: str | None, gpu_id: int) -> tuple["Language", Sequence[str]]:
    """Give the pipeline, and its labels."""
    import spacy

    from ..pipeline.component import find_verifier

    _use_device(gpu_id)
    if pipeline == DEFAULT:
        nlp = spacy.blank("en")
        nlp.add_pipe(
            "ehian", config={"model": {"encoder": {"name": encoder}}} if encoder else {}
        )
    elif encoder:
        raise ValueError("A saved pipeline holds its own encoder. Leave out --encoder.")
    else:
        nlp = spacy.load(pipeline)
    return nlp, find_verifier(nlp).labels


def _verify(nlp: "Language", rows: Iterable[Row]) -> Iterator[tuple["Doc", Row]]:
    from ..pipeline.corpus import make_doc

    return nlp.pipe(((make_doc(nlp, row), row) for row in rows), as_tuples=True)


def _labelled(file: Path, labels: Sequence[str]) -> Iterator[Row]:
    row = None
    for row in (row for row in read_rows(file, with_gold=True) if row.gold):
        if not match_label(row.label, [*labels, *DEFAULT_LABELS]):
            raise ValueError(
                f"{row.place} has the label {row.label!r}, which the pipeline can never "
                f"give. Use {', '.join(labels)}."
            )
        yield row
    if row is None:
        raise ValueError(f'No line of {file} has a "label" to score against.')


def _reported(results: Iterable[tuple["Doc", Row]]) -> Iterator[tuple["Doc", Row]]:
    console = Console(highlight=False)
    for doc, row in results:
        print_verdict(console, doc)
        yield doc, row


def _as_lines(results: Iterable[tuple["Doc", Row]]) -> Iterator[dict[str, Any]]:
    from ..pipeline.extensions import OUTPUTS

    for doc, row in results:
        yield add_results(row.fields, {name: doc._.get(name) for name in OUTPUTS})
