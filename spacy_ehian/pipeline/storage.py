"""A saved component is a set of named files, in a folder or in one byte string."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch

from ..files import replacing
from ..network.settings import EHIANSettings
from ..schema.sources import SourceFacts
from .model import VerifierModel, save_weights
from .reader.model import ReaderModel

FORMAT_VERSION = 2

Files = Mapping[str, bytes]
Json = dict[str, Any]

ENCODER_FOLDER = "encoder/"


def pack(cfg: Json, sources: Json, model: VerifierModel) -> Files:
    files = {"sources.json": json.dumps({**sources, "facts": vars(model.facts)}).encode()}
    files.update(model.extra_files())
    if model.is_built:
        files["network.safetensors"] = save_weights(model.network)
        for name, content in model.encoder.to_files().items():
            files[ENCODER_FOLDER + name] = content
    header = {
        "format_version": FORMAT_VERSION,
        "built": model.is_built,
        "reads_windows": isinstance(model, ReaderModel),
        "checksums": {name: zlib.crc32(content) for name, content in files.items()},
    }
    return {**files, "cfg": json.dumps({**header, **cfg}).encode()}


def unpack(files: Files, model: VerifierModel, origin: str) -> tuple[VerifierModel, Json, Json]:
    """Give the filled model, and the `cfg` and `sources` that were packed."""
    try:
        cfg = json.loads(files["cfg"])
        if (version := cfg.pop("format_version")) == 1:
            from . import released

            files = released.upgrade(cfg, files, ENCODER_FOLDER)
        elif version == FORMAT_VERSION:
            files = _checked(files, cfg.pop("checksums"))
        else:
            raise ValueError(
                f"It has format version {version}, and this spacy-ehian reads versions up to "
                f"{FORMAT_VERSION}. Upgrade spacy-ehian."
            )
        model = _with_network(model, cfg.pop("reads_windows"))
        sources = json.loads(files["sources.json"])
        model.facts = SourceFacts(**sources.pop("facts"))
        model.load_extra_files(files)
        if cfg.pop("built"):
            model.encoder.from_files(
                {
                    name.removeprefix(ENCODER_FOLDER): content
                    for name, content in files.items()
                    if name.startswith(ENCODER_FOLDER)
                }
            )
            model.build(len(cfg["labels"]), _read_weights(files["network.safetensors"]))
    # The tokenizers library raises nothing more specific.
    except Exception as error:
        cause = f"{error} is missing." if isinstance(error, KeyError) else error
        raise ValueError(
            f"The ehian component in {origin} cannot be loaded. {cause}"
        ) from error
    return model, cfg, sources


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


def _checked(files: Files, checksums: Mapping[str, int]) -> Files:
    """Give the files that were saved, without any that an earlier save left in the folder."""
    for name, checksum in checksums.items():
        if zlib.crc32(files[name]) != checksum:
            raise ValueError(f"{name} is damaged: it is not what was saved. Copy it again.")
    return {name: files[name] for name in checksums}


def _read_weights(content: bytes) -> dict[str, Any]:
    weights = safetensors.torch.load(content)
    if not all(w.isfinite().all() for w in weights.values()) or weights["temperature"] <= 0:
        raise ValueError("network.safetensors is damaged: it holds impossible weights.")
    return weights


def _with_network(model: VerifierModel, reads_windows: bool) -> VerifierModel:
    """The same config describes today's reader, and the stance network of version 0.1."""
    if not model.reads_stances or isinstance(model, ReaderModel) == reads_windows:
        return model
    from .released import ReleasedModel

    assert isinstance(model.settings, EHIANSettings)
    model_class = ReaderModel if reads_windows else ReleasedModel
    return model_class(model.encoder, model.selector, model.settings)
