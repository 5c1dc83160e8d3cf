"""Training configs for the default model and for each system of the paper, by name."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thinc.api import Config

DEFAULT = "default"
_BASE = Path(__file__).with_name("base.cfg")
_BASELINES = sorted((_BASE.parent.parent / "baselines" / "configs").glob("*.cfg"))
_FILES = {path.stem: path for path in [_BASE.with_stem(DEFAULT), *_BASELINES]}
NAMES = tuple(_FILES)
_ARCHITECTURE_KEY = "@architectures"


def compose(*systems: str) -> Config:
    """Merge systems, or the paths of partial configs, over the shared settings."""
    from spacy.util import load_config

    from ..pipeline.factory import DEFAULT_MODEL

    config = load_config(_BASE)
    for system in systems:
        path = _FILES.get(system, Path(system))
        if not path.is_file():
            raise ValueError(
                f"There is no system or config {system!r}. Give a .cfg file, or one of "
                f"{', '.join(NAMES)}."
            )
        changes, component = load_config(path), config["components"]["ehian"]
        model = changes.get("components", {}).get("ehian", {}).get("model", {})
        if system == DEFAULT:
            component["model"] = DEFAULT_MODEL
        elif model.get(_ARCHITECTURE_KEY) not in (
            None,
            component["model"].get(_ARCHITECTURE_KEY),
        ):
            # When the architecture changes, a merge drops the whole model block. Changing it
            # here first keeps the encoder and the selector.
            kept = {key: component["model"][key] for key in ("encoder", "selector")}
            component["model"] = {_ARCHITECTURE_KEY: model[_ARCHITECTURE_KEY], **kept}
        config = config.merge(changes)
    if _ARCHITECTURE_KEY not in config["components"]["ehian"]["model"]:
        raise ValueError(
            f"{', '.join(systems)} names no architecture. Give a system before it, such as "
            f"{DEFAULT} or ehian."
        )
    return config
