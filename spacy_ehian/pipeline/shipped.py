"""The weights that ship in the package: one file for English, and one for any language."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from safetensors import safe_open

from ..encoders.pair import PairEncoder
from ..files import replacing
from .factory import ENGLISH
from .model import VerifierModel
from .reader.model import ReaderModel

WEIGHTS = Path(__file__).with_name("default.safetensors")
MULTILINGUAL_WEIGHTS = WEIGHTS.with_stem("multilingual")
LANGUAGES = {WEIGHTS: ENGLISH, MULTILINGUAL_WEIGHTS: None}
"""For each file, the only language that it reads, if it is held to one."""
_PREFIXES = ("network.", "adapters.", "ranker.")


def fits_network(model: VerifierModel) -> bool:
    """Say, with no download, whether the config describes the shipped network."""
    return isinstance(model.encoder, PairEncoder) and _stated("network") == _shape(model)


def find_weights(model: VerifierModel) -> Path | None:
    """Give the file that was trained on a loaded encoder, whatever that is now called."""
    for path in filter(Path.is_file, LANGUAGES):
        if _stated("encoder", path) == model.encoder.fingerprint:
            return path
    return None


def load(model: VerifierModel, path: Path = WEIGHTS) -> None:
    """Fill a built reader. A classifier takes the adapters alone."""
    assert isinstance(model.encoder, PairEncoder)
    weights = safetensors.torch.load(path.read_bytes())
    network, adapters, ranker = (
        {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
        for prefix in _PREFIXES
    )
    model.encoder.adapt(adapters, json.loads(_stated("n_full_layers", path)))
    if isinstance(model, ReaderModel):
        model.network.load_state_dict(network)
        model.load_ranker(ranker)


def export(model: ReaderModel, path: Path) -> None:
    assert isinstance(model.encoder, PairEncoder)
    assert model.ranker is not None
    states = model.network.state_dict(), model.encoder.adapters, model.ranker.state_dict()
    weights = {
        prefix + name: tensor.cpu()
        for prefix, state in zip(_PREFIXES, states, strict=True)
        for name, tensor in state.items()
    }
    metadata = {
        "network": _shape(model),
        "encoder": str(model.encoder.fingerprint),
        "n_full_layers": json.dumps(model.encoder.n_full_layers),
    }
    with replacing(path) as file:
        file.write(safetensors.torch.save(weights, metadata))


def _shape(model: VerifierModel) -> str:
    settings = asdict(model.settings).items()
    return json.dumps({k: v for k, v in settings if not k.endswith(("dropout", "task"))})


def _stated(key: str, path: Path = WEIGHTS) -> str:
    with safe_open(path, "pt") as weights:
        return weights.metadata()[key]
