"""Fetch pretrained models. Only safetensors are read, and no remote code is run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

DEFAULT_ENCODER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
# Pinned by name, so that a config which names another model does not inherit the pin.
_PINNED = {
    DEFAULT_ENCODER: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    """Keep transformers from printing, and explain a failed download."""
    from transformers.utils import logging

    verbosity, showed_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise OSError(
            f"The encoder {name!r} could not be downloaded or read. To use a copy in "
            "a local folder (config.json, tokenizer.json and model.safetensors), "
            'write nlp.add_pipe("ehian", config={"model": {"encoder": {"name": '
            '"path/to/folder"}}}); on the command line, give --encoder FOLDER. '
            f"The cause: {error}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()


def fetch_pretrained(model_class: Any, name: str, revision: str | None) -> tuple[Any, Any]:
    """Load a model, in the precision that it was stored in, and its tokenizer."""
    from transformers import AutoTokenizer

    revision = revision or _PINNED.get(name)
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    with _fetching(name):
        model = model_class.from_pretrained(name, dtype="auto", use_safetensors=True, **options)
        return model, AutoTokenizer.from_pretrained(name, **options)


def length_limit(tokenizer: Any, config: Any) -> int:
    """A tokenizer with no stated limit reports a huge one; the model's then holds."""
    return min(tokenizer.model_max_length, config.max_position_embeddings)
