"""Verify a job's rows on Ray Data, with an `Annotator` in each worker."""

# Ray reads a worker's annotations, and pyarrow is imported only when it is needed.
from __future__ import annotations

import logging
import os
import re
import secrets
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..claim_files.json_files import encode_json, parse_json
from ..schema.rows import Row
from .loading import PipelineSpec
from .outputs import Result

if TYPE_CHECKING:
    from pyarrow import Table

LOCAL = "local"
_WORKER_BYTES = 2 * 10**9
# A batch that kills every worker that takes it must not be tried for ever.
_MAX_RETRIES = 5
_SENT_FIELDS = ("claim", "articles", "info", "place", "error", "files")


def check_address(address: str) -> None:
    if not re.fullmatch(rf"{LOCAL}|auto|[^/\s]+:\d+", address):
        raise ValueError(
            f'The Ray address {address!r} is not HOST:PORT, "auto" or "{LOCAL}". Ray Data '
            "cannot use a ray:// client, so run this on a machine of the cluster."
        )
    if find_spec("ray") is None:
        raise ValueError('--ray needs Ray. In a checkout, run: pip install ".[ray]"')


def verify_on_ray(
    address: str, spec: PipelineSpec, batches: Iterable[Sequence[Row]]
) -> Generator[list[Result]]:
    """Yield each batch's results once, in order."""
    with _connected(address) as ray:
        # Ray's store spills to disk, so a large job is never all in memory.
        blocks = [
            ray.put(_to_block([_fields_to_send(row) for row in rows])) for rows in batches
        ]
        if not blocks:
            return
        verified = _map_workers(ray, blocks, spec)
        for block in verified.iter_batches(batch_size=None, batch_format="pyarrow"):
            for answer in _from_block(block):
                if isinstance(answer, str):
                    raise ValueError(f"A Ray worker cannot run the pipeline. {answer}")
                yield answer


def _map_workers(ray: Any, blocks: list[Any], spec: PipelineSpec) -> Any:
    needs = {"num_cpus": 1, "num_gpus": int(spec.gpu_id >= 0), "memory": _WORKER_BYTES}
    n_workers = min(len(blocks), _room_for_workers(ray.cluster_resources(), needs))
    pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=n_workers, max_size=n_workers)
    # Ray shows each worker only one GPU, so its id is always 0.
    portable = replace(spec.absolute(), gpu_id=min(spec.gpu_id, 0))
    # Ray has deprecated `max_task_retries`, but has no replacement for it yet.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return ray.data.from_arrow_refs(blocks).map_batches(
            _Worker,
            fn_constructor_args=(portable, portable.digest()),
            # A block is one row. With GPUs, Ray refuses to take whole blocks as batches.
            batch_size=1,
            batch_format="pyarrow",
            compute=pool,
            max_task_retries=_MAX_RETRIES,
            **needs,
        )


class _Worker:
    def __init__(self, spec: PipelineSpec, digest: str) -> None:
        import torch

        from .annotator import Annotator

        torch.set_num_threads(1)
        self._annotator, self._spec, self._digest = Annotator.of(spec), spec, digest

    def __call__(self, block: Table) -> Table:
        """Give the results or an error message, since Ray prints a raised error's trace."""
        try:
            self._check_files()
            [sent] = _from_block(block)
            return _to_block(
                self._annotator.verify([Row({}, gold=None, **fields) for fields in sent])
            )
        except (OSError, ValueError) as error:
            return _to_block(str(error))

    def _check_files(self) -> None:
        """Check, once, that this machine has the same pipeline as the one that sent the job."""
        if self._digest and self._digest != self._spec.digest():
            raise ValueError(
                "Its version of spacy-ehian, or its copy of the pipeline, is not this "
                "machine's. Each machine needs the same ones, at the same paths."
            )
        self._digest = ""


def _fields_to_send(row: Row) -> dict[str, Any]:
    return {name: getattr(row, name) for name in _SENT_FIELDS}


def _to_block(value: Any) -> Table:
    """Wrap a value as one JSON cell, since articles' extra keys need not fit one Arrow type."""
    import pyarrow as pa

    return pa.table({"json": pa.array([encode_json(value)], pa.large_binary())})


def _from_block(block: Table) -> list[Any]:
    return [parse_json(cell.decode()) for cell in block["json"].to_pylist()]


def _room_for_workers(resources: Mapping[str, float], needs: Mapping[str, int]) -> int:
    """Give the number of workers that the cluster's resources allow."""
    wanted = {"CPU": needs["num_cpus"], "GPU": needs["num_gpus"], "memory": needs["memory"]}
    room = {name: int(resources.get(name, 0) // n) for name, n in wanted.items() if n}
    if lacking := [name for name in room if not room[name]]:
        raise ValueError(
            f"The Ray cluster has too little {lacking[0]} for one worker, which needs a core, "
            f"{_WORKER_BYTES // 10**9} GB and, with --gpu-id, a GPU."
        )
    return min(room.values())


@contextmanager
def _environment(settings: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for a while. Ray reads some settings only from there."""
    earlier = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(earlier)


@contextmanager
def _without_api_server() -> Iterator[None]:
    """Keep Ray from starting a server that asks the clouds' metadata addresses where it runs.

    It does that even with the dashboard and usage reports off, and no public setting stops it.
    If this private method is ever gone, the job fails here, before Ray starts.
    """
    from ray._private.node import Node

    start = Node.start_api_server
    Node.start_api_server = lambda *args, **settings: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
    if address == LOCAL:
        # Despite its name, this setting keeps Ray to the loopback address on any system.
        settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        settings.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    with _environment(settings):
        import ray.data

        with _without_api_server():
            local: dict[str, Any] = {
                "include_dashboard": False,
                "_node_ip_address": "127.0.0.1",
            }
            ray.init(
                address,
                log_to_driver=False,
                logging_level=logging.ERROR,
                **(local if address == LOCAL else {}),
            )
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = True
        try:
            yield ray
        except ray.exceptions.RayError as error:
            raise OSError(f"Ray failed. {error}") from error
        finally:
            ray.shutdown()
