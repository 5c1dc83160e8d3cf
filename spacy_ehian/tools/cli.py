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
from .errors import run
from .report import print_verdict

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT = "default"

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
    nlp = _load(model, encoder, gpu_id)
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
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the scores to this file too.")
    ] = None,
    encoder: Encoder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline on the claims that have a label, and print the scores as JSON."""
    _check_files(file, output, with_gold=True)
    from ..pipeline.scorer import score_verdicts

    nlp = _load(pipeline, encoder, gpu_id)
    labels = _verifier(nlp).labels
    results = _verify(nlp, _labelled(file, labels))
    pairs = ((doc._.claim_gold.label, doc._.veracity) for doc, _ in results)
    scores = score_verdicts(pairs, labels)
    if not scores["scored"] + scores["abstained"]:
        raise ValueError(f'No line of {file} has a "label" to score against.')
    text = json.dumps(scores, indent=2) + "\n"
    sys.stdout.write(text)
    if output is not None:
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
    if not file.exists():
        raise ValueError(f"The claim file {file} does not exist.")
    if output is not None and output.is_dir():
        raise ValueError(f"The output {output} is a folder. Name a file.")
    if output is not None and output.exists() and output.samefile(file):
        raise ValueError(f"The output {output} is the input. Name another file.")
    # A pipe can be read only once.
    if file.is_file() or file.is_dir():
        for _ in read_rows(file, with_gold=with_gold):
            pass


def _load(pipeline: str, encoder: str | None, gpu_id: int) -> "Language":
    import spacy

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    if pipeline == DEFAULT:
        nlp = spacy.blank("en")
        config = {"model": {"encoder": {"name": encoder}}} if encoder else {}
        nlp.add_pipe("ehian", config=config)
        return nlp
    if encoder:
        raise ValueError("A saved pipeline holds its own encoder. Leave out --encoder.")
    return spacy.load(pipeline)


def _verifier(nlp: "Language") -> Any:
    for name, component in reversed(nlp.pipeline):
        if nlp.get_pipe_meta(name).factory == "ehian":
            return component
    raise ValueError(f"The pipeline has no ehian component, only {nlp.pipe_names}.")


def _verify(nlp: "Language", rows: Iterable[Row]) -> Iterator[tuple["Doc", Row]]:
    from ..pipeline.corpus import make_doc

    _verifier(nlp)
    return nlp.pipe(((make_doc(nlp, row), row) for row in rows), as_tuples=True)


def _labelled(file: Path, labels: Sequence[str]) -> Iterator[Row]:
    for row in read_rows(file, with_gold=True):
        if row.gold is None:
            continue
        if not match_label(row.gold["label"], [*labels, *DEFAULT_LABELS]):
            raise ValueError(
                f"{file} has the label {row.gold['label']!r}, which the pipeline can never "
                f"give. Use {', '.join(labels)}."
            )
        yield row


def _reported(results: Iterable[tuple["Doc", Row]]) -> Iterator[tuple["Doc", Row]]:
    console = Console(highlight=False)
    for doc, row in results:
        print_verdict(console, doc)
        yield doc, row


def _as_lines(results: Iterable[tuple["Doc", Row]]) -> Iterator[dict[str, Any]]:
    from ..pipeline.extensions import OUTPUTS

    for doc, row in results:
        yield add_results(row.fields, {name: doc._.get(name) for name in OUTPUTS})
