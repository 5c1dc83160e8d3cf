"""The default model's weights, which ship in the package."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors import safe_open

from ..encoders.pair import PairEncoder
from ..files import replacing
from .model import VerifierModel, save_weights

WEIGHTS = Path(__file__).with_name("default.safetensors")
LANGUAGE = "en"


def fits_network(model: VerifierModel) -> bool:
    """Say, with no download, whether the config describes the shipped network."""
    return isinstance(model.encoder, PairEncoder) and _stated("network") == _shape(model)


def fits_encoder(model: VerifierModel) -> bool:
    """Say whether a loaded encoder is the one that the weights were trained on."""
    return _stated("encoder") == model.encoder.fingerprint


def export(model: VerifierModel, path: Path) -> None:
    metadata = {"network": _shape(model), "encoder": str(model.encoder.fingerprint)}
    with replacing(path) as file:
        file.write(save_weights(model.network, metadata))


def _shape(model: VerifierModel) -> str:
    settings = asdict(model.settings)
    return json.dumps({k: v for k, v in settings.items() if not k.endswith("dropout")})


def _stated(key: str) -> str:
    with safe_open(WEIGHTS, "pt") as weights:
        return weights.metadata()[key]
