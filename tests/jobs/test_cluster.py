"""`annotate --ray`, on a real Ray instance that keeps to this machine."""

import inspect
import json

import pytest
from helpers import ROWS, SAMPLE, assert_close, python, run, write

from spacy_ehian.jobs import cluster
from spacy_ehian.jobs.loading import PipelineSpec

pytest.importorskip("ray")

# The worker that first gets the claim numbered 9 is killed once it has the results.
SCRIPT = """
import os, signal, sys
from pathlib import Path

import psutil

from spacy_ehian import cli
from spacy_ehian.jobs import cluster
from spacy_ehian.jobs import job
from spacy_ehian.jobs import loading

HERE = Path.cwd()


def note(name, line):
    with open(HERE / name, "a") as file:
        print(line, file=file)


class Watched(cluster._Worker):
    def __init__(self, *arguments):
        load = loading.PipelineSpec.load
        loading.PipelineSpec.load = lambda spec: note("loads", os.getpid()) or load(spec)
        super().__init__(*arguments)

    def __call__(self, block):
        answer = super().__call__(block)
        if "Number 9." in str(block.to_pylist()) and not (HERE / "killed").exists():
            note("killed", os.getpid())
            os.kill(os.getpid(), signal.SIGKILL)
        return answer


def look(*arguments, verify=cluster._map_workers):
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        note("programs", " ".join(process.cmdline()[:3]))
        for connection in process.net_connections():
            for address in filter(None, (connection.laddr, connection.raddr)):
                note("addresses", address.ip)
    return verify(*arguments)


job._BATCH_CLAIMS, cluster._Worker, cluster._map_workers = 2, Watched, look
cli.main()
"""


def test_each_claim_comes_out_once_though_a_worker_is_killed(tmp_path, tiny_path, monkeypatch):
    rows = [{**ROWS[n % 6], "id": n, "question": f"Number {n}."} for n in range(16)]
    (tmp_path / "page.txt").write_text("The mill will close in May.")
    rows[3] = {"id": 3, "claim": "The mill will close.", "file": "page.txt"}
    rows[5] = {"id": 5, "claim": "A bad row.", "articles": 7}
    rows[6]["articles"] = [{"text": "It is open.", "source": "a.example", "n": [1, "two"]}]
    write(tmp_path / "in.jsonl", *rows)
    (tmp_path / "sources.csv").write_text("a.example,0.9\n")
    monkeypatch.chdir(tmp_path)
    command = ["annotate", "in.jsonl", "-m", tiny_path, "--sources", "sources.csv"]

    done = python("-c", SCRIPT, *command, "--ray", "local", check=False)
    assert done.returncode == 3, done.stderr
    found = list(map(json.loads, done.stdout.splitlines()))
    assert [line["id"] for line in found] == list(range(16))
    assert_close(found, list(map(json.loads, run(*command).stdout.splitlines())))
    assert "Warning" not in done.stderr

    loads, [killed] = ((tmp_path / name).read_text().split() for name in ("loads", "killed"))
    assert killed in loads
    assert 1 < len(loads) == len(set(loads))
    addresses = set((tmp_path / "addresses").read_text().split())
    assert {"127.0.0.1", "::1", "::ffff:127.0.0.1"} >= addresses > set()
    programs = (tmp_path / "programs").read_text()
    assert "raylet" in programs
    assert "dashboard.py" not in programs


@pytest.mark.parametrize("address", ["", "ray://head:10001", "head"])
def test_an_address_that_cannot_work_is_refused_at_once(address):
    with pytest.raises(ValueError, match="is not HOST:PORT"):
        run("annotate", SAMPLE, "--ray", address)


def test_ray_still_starts_its_api_server_through_the_method_that_is_replaced():
    from ray._private.node import Node

    assert "self.start_api_server(" in inspect.getsource(Node.start_head_processes)


def test_a_worker_with_another_pipeline_gives_no_verdict(tiny_path, monkeypatch):
    monkeypatch.setattr("torch.set_num_threads", lambda n: None)
    worker = cluster._Worker(PipelineSpec(str(tiny_path)), PipelineSpec().digest())
    [answer] = cluster._from_block(worker(cluster._to_block([])))
    assert "is not this machine's" in answer


def test_workers_are_as_many_as_the_scarcest_resource_allows():
    needs = {"num_cpus": 1, "num_gpus": 0, "memory": 2}
    assert cluster._room_for_workers({"CPU": 64, "memory": 9}, needs) == 4
    with pytest.raises(ValueError, match="too little GPU"):
        cluster._room_for_workers({"CPU": 64, "memory": 9}, {**needs, "num_gpus": 1})
