"""Keep a frozen encoder's states on disk, so that training encodes each pair once."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from ..files import replacing
from .base import Encoder, Encoding, Pair

Stored = dict[str, Tensor]


class StateCache:
    """Stores each pair's states in a file, in half precision. Processes can share the files."""

    def __init__(self, encoder: Encoder, folder: Path) -> None:
        self._encoder = encoder
        digest = hashlib.sha256(str(encoder.fingerprint).encode())
        for _, content in sorted(encoder.to_files().items()):
            digest.update(content)
        self._folder = folder / digest.hexdigest()[:16]

    def encode(self, pairs: Sequence[Pair]) -> Encoding:
        paths = [self._path(pair) for pair in pairs]
        new = {path: pair for path, pair in zip(paths, pairs, strict=True) if not path.exists()}
        if new:
            with torch.no_grad():
                encoding = self._encoder.encode(list(new.values()), is_train=False)
            for path, stored in zip(new, _split(encoding), strict=True):
                with replacing(path) as file:
                    file.write(safetensors.torch.save(stored))
        return _join([safetensors.torch.load_file(path) for path in paths])

    def _path(self, pair: Pair) -> Path:
        return self._folder / hashlib.sha256(json.dumps(pair).encode()).hexdigest()[:32]


def _split(encoding: Encoding) -> Iterator[Stored]:
    offsets = list(zip(encoding.claim_offsets, encoding.passage_offsets, strict=True))
    states = encoding.states.split([len(claim) + len(passage) for claim, passage in offsets])
    for row, (claim, passage) in enumerate(offsets):
        stored = {
            "states": states[row].half(),
            "claim_offsets": torch.tensor(claim),
            "passage_offsets": torch.tensor(passage),
        }
        if encoding.summaries is not None and encoding.stances is not None:
            stored.update(summary=encoding.summaries[row], stances=encoding.stances[row])
        yield {name: tensor.cpu() for name, tensor in stored.items()}


def _join(pairs: list[Stored]) -> Encoding:
    def stack(name: str) -> Tensor | None:
        return torch.stack([pair[name] for pair in pairs]) if name in pairs[0] else None

    return Encoding(
        states=torch.cat([pair["states"] for pair in pairs]).float(),
        claim_offsets=[pair["claim_offsets"].numpy() for pair in pairs],
        passage_offsets=[pair["passage_offsets"].numpy() for pair in pairs],
        summaries=stack("summary"),
        stances=stack("stances"),
    )
