"""Fetch pretrained models. Only safetensors are read, and no remote code is run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

DEFAULT_ENCODER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_ENCODER = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# Pinned by name, so that a config which names another model does not inherit the pin.
_PINNED = {
    DEFAULT_ENCODER: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    MULTILINGUAL_ENCODER: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
_WEIGHTS = "model*.safetensors"
_FILES = [_WEIGHTS, "*.json", "*.model", "vocab.txt", "merges.txt"]

BUILDING = threading.RLock()
"""Held while transformers builds a model.

It changes torch's default type and its initialisers meanwhile, and then puts back what it
found. Two threads that did that at once would leave the changes in place.
"""


def locate(name: str, revision: str | None) -> Path:
    """Give the folder of a model. If it is cached, no request is made."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from huggingface_hub.utils import tqdm

    class Silent(tqdm):
        def __init__(self, *args: Any, **settings: Any) -> None:
            super().__init__(*args, **{**settings, "disable": True})

    options: dict[str, Any] = {
        "revision": revision or _PINNED.get(name),
        "allow_patterns": _FILES,
        "ignore_patterns": ["*/*"],
    }
    with explaining(name):
        folder = Path(name)
        if not folder.is_dir():
            with suppress(LocalEntryNotFoundError):
                folder = Path(snapshot_download(name, local_files_only=True, **options))
            if not any(folder.glob(_WEIGHTS)):
                folder = Path(snapshot_download(name, tqdm_class=Silent, **options))
        if not any(folder.glob(_WEIGHTS)):
            raise OSError("It has no model.safetensors, and pickled weights are never loaded.")
    return folder


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn a failure to download or read a model into a message that says what to do."""
    try:
        yield
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        raise OSError(
            f"The encoder {name!r} could not be downloaded or read. To use a copy in "
            "a local folder (config.json, tokenizer.json and model.safetensors), "
            'write nlp.add_pipe("ehian", config={"model": {"encoder": {"name": '
            '"path/to/folder"}}}); on the command line, give --encoder FOLDER. '
            f"The cause: {error}"
        ) from error


def read_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def read_weights(folder: Path) -> dict[str, Tensor]:
    """Read the stored weights without building a model. They are mapped, not copied."""
    files = map(safetensors.torch.load_file, sorted(folder.glob(_WEIGHTS)))
    return {k: v for file in files for k, v in file.items() if v.is_floating_point()}


def read_model(model_class: Any, folder: Path) -> Any:
    """Load a model with transformers, silently, in the precision that it was stored in."""
    from transformers.utils import logging

    with BUILDING:
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        hook = logging.set_tqdm_hook(
            lambda bar, args, given: bar(*args, **given | {"disable": True})
        )
        try:
            return model_class.from_pretrained(
                folder, dtype="auto", use_safetensors=True, trust_remote_code=False
            )
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)


def fetch_pretrained(model_class: Any, name: str, revision: str | None) -> tuple[Any, Any]:
    folder = locate(name, revision)
    with explaining(name):
        return read_model(model_class, folder), read_tokenizer(folder)


def length_limit(tokenizer: Any, config: Any) -> int:
    """A tokenizer with no stated limit reports a huge one; the model's then holds."""
    return min(tokenizer.model_max_length, config.max_position_embeddings)
