"""Keep a frozen encoder's states on disk, so that training encodes each pair once."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ..files import replacing
from .base import Encoder, Encoding, Offsets, Pair
from .device import Placement

_INDEX, _STATES = ".index", ".states"


class _Entry(NamedTuple):
    """Where a pair's states are stored, with the rest of its encoding."""

    path: Path
    first_row: int
    claim_offsets: Offsets
    passage_offsets: Offsets
    summary: Tensor | None
    stances: Tensor | None

    @property
    def n_rows(self) -> int:
        return len(self.claim_offsets) + len(self.passage_offsets)


class StateCache:
    """Stores the pairs that were encoded together in one file, in half precision.

    Processes can share the files. They are read and not mapped, since mapped pages would count
    as the process's memory, and the states of one benchmark take 5 GB.
    """

    def __init__(self, encoder: Encoder, folder: Path) -> None:
        self._encoder, self._width, self._placement = encoder, encoder.width, Placement()
        digest = hashlib.sha256(str(encoder.fingerprint).encode())
        # A thinc layer's bytes depend on its device, so its fingerprint has to be enough.
        for _, content in () if encoder.layers else sorted(encoder.to_files().items()):
            digest.update(content)
        self._folder = folder / digest.hexdigest()[:16]
        self._entries: dict[bytes, _Entry] = {}
        self._indexes: set[Path] = set()

    def encode(self, pairs: Sequence[Pair]) -> Encoding:
        self.add(pairs)
        entries = [self._entries[_key(pair)] for pair in pairs]
        return Encoding(
            states=self._read_states(entries),
            claim_offsets=[entry.claim_offsets for entry in entries],
            passage_offsets=[entry.passage_offsets for entry in entries],
            summaries=_stack([entry.summary for entry in entries]),
            stances=_stack([entry.stances for entry in entries]),
        )

    def add(self, pairs: Sequence[Pair]) -> None:
        """Encode and store the pairs that no process has stored yet."""
        if self._missing(pairs):
            self._read_new_indexes()
        if missing := self._missing(pairs):
            self._write(missing)
            self._read_new_indexes()

    def _missing(self, pairs: Sequence[Pair]) -> dict[bytes, Pair]:
        return {key: pair for pair in pairs if (key := _key(pair)) not in self._entries}

    @torch.no_grad()
    def _write(self, pairs: Mapping[bytes, Pair]) -> None:
        encoding = self._encoder.encode(list(pairs.values()), is_train=False)
        sides = zip(encoding.claim_offsets, encoding.passage_offsets, strict=True)
        offsets = [side for both in sides for side in both]
        index = {
            "keys": torch.tensor(list(map(list, pairs)), dtype=torch.uint8),
            "lengths": torch.tensor(list(map(len, offsets))),
            "offsets": torch.from_numpy(np.concatenate(offsets)),
        }
        if encoding.summaries is not None and encoding.stances is not None:
            index.update(summaries=encoding.summaries.cpu(), stances=encoding.stances.cpu())
        path = self._folder / uuid4().hex
        with replacing(path.with_suffix(_STATES)) as file:
            file.write(encoding.states.half().cpu().numpy().data)
        # The index comes second, so that no process finds it before its states.
        with replacing(path.with_suffix(_INDEX)) as file:
            file.write(safetensors.torch.save(index))

    def _read_new_indexes(self) -> None:
        for path in set(self._folder.glob(f"*{_INDEX}")) - self._indexes:
            index, states = safetensors.torch.load(path.read_bytes()), path.with_suffix(_STATES)
            bounds = [0, *index["lengths"].cumsum(0).tolist()]
            offsets = np.split(index["offsets"].numpy(), bounds[1:-1])
            for row, key in enumerate(index["keys"].numpy()):
                self._entries[key.tobytes()] = _Entry(
                    states,
                    bounds[2 * row],
                    offsets[2 * row],
                    offsets[2 * row + 1],
                    index["summaries"][row] if "summaries" in index else None,
                    index["stances"][row] if "stances" in index else None,
                )
            self._indexes.add(path)

    def _read_states(self, entries: Sequence[_Entry]) -> Tensor:
        device, shape = self._placement.device, (sum(e.n_rows for e in entries), self._width)
        states = torch.empty(shape, dtype=torch.half, pin_memory=device.type == "cuda")
        unread = states.numpy()
        for path, neighbours in groupby(entries, lambda entry: entry.path):
            with path.open("rb") as file:
                for entry in neighbours:
                    rows, unread = unread[: entry.n_rows], unread[entry.n_rows :]
                    file.seek(entry.first_row * self._width * states.itemsize)
                    if file.readinto(rows.data) < rows.nbytes:
                        raise OSError(f"{path} is cut short. Delete its folder, and run again.")
        return states.to(device, non_blocking=True).float()


def _key(pair: Pair) -> bytes:
    return hashlib.sha256(json.dumps(pair).encode()).digest()[:16]


def _stack(rows: Sequence[Tensor | None]) -> Tensor | None:
    found = [row for row in rows if row is not None]
    return torch.stack(found) if found else None
