"""The commands that train, and that prepare for spaCy's own."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..files import replacing
from ..jobs.loading import blank_pipeline
from ..report.errors import printable, say
from ..report.terminal import print_training
from ..training.configs import DEFAULT, compose
from ..training.splitting import read_parts
from .measure import write_scores
from .options import SYSTEM_HELP, Claims, GpuId, Lang, Reading

if TYPE_CHECKING:
    from thinc.api import Config


def train(
    file: Claims,
    *,
    output: Annotated[
        Path, Option("--output", "-o", help="The folder to save the pipeline as.")
    ],
    dev: Annotated[
        str | None, Option(help="Claims to measure on. Else a fifth of FILE is held out.")
    ] = None,
    dev_split: Annotated[
        str | None, Option(help="The split or sheet to measure on, of --dev or else of FILE.")
    ] = None,
    system: Annotated[list[str] | None, Option(help=SYSTEM_HELP, show_default=DEFAULT)] = None,
    max_steps: Annotated[int | None, Option(min=1, help="How many batches to learn.")] = None,
    seed: Annotated[int, Option(min=0, help="For the split and the training.")] = 0,
    encoder: Annotated[
        str | None, Option(help="A local folder or a hub name, for the system's encoder.")
    ] = None,
    lang: Lang = None,
    gpu_id: GpuId = -1,
    reading: Reading,
) -> None:
    """Fine-tune the default model, or train another system, on claims with a "label"."""
    if output.exists() and (not output.is_dir() or _holds_files(output)):
        raise ValueError(f"The output {output} exists already. Name a new or empty folder.")
    claims, held_out = reading.open(file, None), None
    if dev or dev_split:
        held_out = replace(reading, split=dev_split or reading.split).open(dev or file, None)
    parts = read_parts(claims, held_out, seed, say)
    settings = _compose(system or [DEFAULT], lang)
    settings["system"]["seed"] = seed
    if encoder:
        settings["components"]["ehian"]["model"]["encoder"]["name"] = encoder
    import spacy

    from ..training.fitting import train_on_rows

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    scores = train_on_rows(
        settings, *parts, output.resolve(), max_steps=max_steps, gpu_id=gpu_id, say=say
    )
    write_scores(scores, output / "scores.json")
    print_training(scores)
    print(printable(f"Saved the pipeline as {output}"))


def _compose(systems: list[str], language: str | None) -> Config:
    from ..pipeline.factory import DEFAULT_MODEL

    settings = compose(*systems)
    if language is not None:
        nlp = blank_pipeline(language)
        settings["nlp"].update(lang=nlp.lang, tokenizer=nlp.config["nlp"]["tokenizer"])
        encoder = settings["components"]["ehian"]["model"]["encoder"]
        if DEFAULT in systems and encoder["name"] == DEFAULT_MODEL["encoder"]["name"]:
            defaults = nlp.get_factory_meta("ehian").default_config or {}
            encoder["name"] = defaults["model"]["encoder"]["name"]
    return settings


def _holds_files(folder: Path) -> bool:
    # A newly formatted volume has this one.
    return any(path.name != "lost+found" for path in folder.iterdir())


def config(
    systems: Annotated[list[str], Argument(help=SYSTEM_HELP)],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write it to this file.")
    ] = None,
    lang: Lang = None,
) -> None:
    """Print a system's whole config, to edit and to give to `spacy train`."""
    text = _compose(systems, lang).to_str(interpolate=False) + "\n"
    if output is None:
        sys.stdout.write(text)
    else:
        with replacing(output) as out:
            out.write(text.encode())


def convert(
    file: Claims,
    output: Annotated[Path, Argument(help="The .spacy file to write.", show_default=False)],
    *,
    language: Annotated[
        str, Option("--lang", "--language", help="The language to tokenise as.", metavar="CODE")
    ] = "en",
    reading: Reading,
) -> None:
    """Turn a claim file into a .spacy file, which `spacy evaluate` needs."""
    rows = reading.open(file, output).good_rows(with_gold=True)
    from ..claim_files.docs import stored_doc, write_docs

    nlp = blank_pipeline(language)
    with replacing(output) as out:
        write_docs((stored_doc(nlp, row) for row in rows), out)
