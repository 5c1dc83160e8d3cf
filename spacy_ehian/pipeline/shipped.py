"""The default model's weights, which ship in the package."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from safetensors import safe_open

from ..encoders.pair import PairEncoder
from ..files import replacing
from .model import VerifierModel

WEIGHTS = Path(__file__).with_name("default.safetensors")
RANKER = Path(__file__).with_name("default.ranker.safetensors")
LANGUAGE = "en"
_OWNERS = ("network.", "adapters.")


def fits_network(model: VerifierModel) -> bool:
    """Say, with no download, whether the config describes the shipped network."""
    return isinstance(model.encoder, PairEncoder) and _stated("network") == _shape(model)


def fits_encoder(model: VerifierModel) -> bool:
    """Say whether a loaded encoder is the one that the weights were trained on."""
    return _stated("encoder") == model.encoder.fingerprint


def load(model: VerifierModel, path: Path = WEIGHTS, keeping: tuple[str, ...] = ()) -> None:
    """Fill a built model, but for the network's weights whose names start with `keeping`."""
    assert isinstance(model.encoder, PairEncoder)
    weights = safetensors.torch.load(path.read_bytes())
    network, adapters = (
        {k.removeprefix(owner): v for k, v in weights.items() if k.startswith(owner)}
        for owner in _OWNERS
    )
    model.encoder.adapt(adapters)
    own = model.network.state_dict().items()
    model.network.load_state_dict(
        {k: v if k.startswith(keeping) else network[k] for k, v in own}
    )
    # It finds evidence. Another task, such as the tone of a debunking, may need the rest.
    if model.reads_stances and model.selector.skim:
        model.load_ranker(RANKER.read_bytes())


def export(model: VerifierModel, path: Path) -> None:
    assert isinstance(model.encoder, PairEncoder)
    owned = zip(_OWNERS, (model.network.state_dict(), model.encoder.adapters), strict=True)
    weights = {owner + k: v.cpu() for owner, own in owned for k, v in own.items()}
    metadata = {"network": _shape(model), "encoder": str(model.encoder.fingerprint)}
    with replacing(path) as file:
        file.write(safetensors.torch.save(weights, metadata))


def _shape(model: VerifierModel) -> str:
    settings = asdict(model.settings).items()
    return json.dumps({k: v for k, v in settings if not k.endswith(("dropout", "task"))})


def _stated(key: str) -> str:
    with safe_open(WEIGHTS, "pt") as weights:
        return weights.metadata()[key]
