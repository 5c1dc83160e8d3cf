"""A saved component is a set of named files, in a folder or in one byte string."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch

from ..baselines.ngrams import NgramModel
from ..baselines.vocabulary import Vocabulary
from ..files import replacing
from ..schema.sources import SourceFacts
from .model import VerifierModel, save_weights

FORMAT_VERSION = 1

Files = Mapping[str, bytes]
Json = dict[str, Any]

_ENCODER_FOLDER = "encoder/"
_RANKER = "ranker.safetensors"


def pack(cfg: Json, sources: Json, model: VerifierModel) -> Files:
    held = {"built": model.is_built, "ranks": model.ranker is not None}
    documents = {
        "cfg": {"format_version": FORMAT_VERSION, **held, **cfg},
        "sources.json": {**sources, "facts": vars(model.facts)},
        "vocabulary.json": asdict(model.vocabulary),
        "ngrams.json": model.ngrams.to_json(),
    }
    files = {name: json.dumps(value).encode() for name, value in documents.items()}
    if model.is_built:
        files["network.safetensors"] = save_weights(model.network)
        for name, content in model.encoder.to_files().items():
            files[_ENCODER_FOLDER + name] = content
    if model.ranker is not None:
        files[_RANKER] = safetensors.numpy.save(dict(model.ranker.weights))
    return files


def unpack(files: Files, model: VerifierModel, origin: str) -> tuple[Json, Json]:
    """Fill the model, and give back the `cfg` and `sources` that were packed."""
    try:
        cfg = json.loads(files["cfg"])
        if (version := cfg.pop("format_version")) != FORMAT_VERSION:
            raise ValueError(
                f"It has format version {version}, and this spacy-ehian reads version "
                f"{FORMAT_VERSION}. Upgrade spacy-ehian."
            )
        sources = json.loads(files["sources.json"])
        model.facts = SourceFacts(**sources.pop("facts"))
        model.vocabulary = Vocabulary(**json.loads(files["vocabulary.json"]))
        model.ngrams = NgramModel(**json.loads(files["ngrams.json"]))
        if cfg.pop("built"):
            model.encoder.from_files(
                {
                    name.removeprefix(_ENCODER_FOLDER): content
                    for name, content in files.items()
                    if name.startswith(_ENCODER_FOLDER)
                }
            )
            model.build(
                len(cfg["labels"]), safetensors.torch.load(files["network.safetensors"])
            )
        model.ranker = None
        if cfg.pop("ranks"):
            model.load_ranker(files[_RANKER])
    # The tokenizers library raises nothing more specific.
    except Exception as error:
        cause = f"{error} is missing." if isinstance(error, KeyError) else error
        raise ValueError(
            f"The ehian component in {origin} cannot be loaded. {cause}"
        ) from error
    return cfg, sources


def write_folder(files: Files, folder: Path) -> None:
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content)


def read_folder(folder: Path) -> Files:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
