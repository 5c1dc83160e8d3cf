"""Keep a frozen encoder's states on disk, so that training reads each pair once."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import tokenizers

from ..files import replacing
from .pair import PairEncoder, Reading


class CachedReader:
    """Stands in for `PairEncoder.read`. Takes 3 kB a word piece at the default size."""

    def __init__(self, encoder: PairEncoder, folder: Path) -> None:
        self._read = encoder.read
        self._folder = folder / str(encoder.fingerprint)
        self._folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, tokenized: Sequence[tokenizers.Encoding]) -> list[Reading]:
        paths = [self._path(pieces) for pieces in tokenized]
        missing = {
            path: pieces
            for path, pieces in zip(paths, tokenized, strict=True)
            if not path.exists()
        }
        readings = self._read(list(missing.values()))
        for path, (states, logits) in zip(missing, readings, strict=True):
            with replacing(path) as file:
                file.write(
                    safetensors.torch.save({"states": states.half(), "logits": logits.float()})
                )
        return [Reading(**safetensors.torch.load_file(path)) for path in paths]

    def _path(self, pieces: tokenizers.Encoding) -> Path:
        key = hashlib.sha256(str(pieces.ids).encode()).hexdigest()[:32]
        return self._folder / f"{key}.safetensors"


def use_cache(encoder: PairEncoder, folder: Path) -> None:
    """Route a loaded encoder through the cache, in this process only."""
    encoder.read = CachedReader(encoder, folder)  # type: ignore[method-assign]
