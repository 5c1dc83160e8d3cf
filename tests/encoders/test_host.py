"""Loading and running a pipeline leaves the host program, and the network, alone."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import spacy
import torch
from helpers import ROOT, assert_close, make_tiny_encoder, python, results, tiny_config, verify

from spacy_ehian.encoders import frozen
from spacy_ehian.encoders.device import Placement, fastest_dtype
from spacy_ehian.encoders.threads import on_a_thread_each

COMMIT = "1" * 40
SETTINGS = """
import csv, logging, threading, spacy, torch, transformers
from concurrent.futures import ThreadPoolExecutor
from huggingface_hub.utils import are_progress_bars_disabled
from threadpoolctl import threadpool_info
from helpers import sample_docs

def settings():
    return (
        torch.get_default_dtype(), torch.get_num_threads(), torch.nn.init.kaiming_uniform_,
        torch.is_grad_enabled(), csv.field_size_limit(), are_progress_bars_disabled(),
        transformers.logging.get_verbosity(), logging.root.level, list(logging.root.handlers),
        [each["num_threads"] for each in threadpool_info() if each["filepath"] in libraries],
    )

def use(_):
    nlp = {load}
    return [doc._.veracity.label for doc in nlp.pipe(sample_docs(nlp) * 3)]

torch.set_num_threads(2)
libraries = [each["filepath"] for each in threadpool_info()]
before = settings()
with ThreadPoolExecutor(2) as pool:
    first, second = pool.map(use, range(2))
with ThreadPoolExecutor(1) as pool:
    assert settings() == before and pool.submit(torch.get_num_threads).result() == 2
assert first == second
"""


def test_two_threads_leave_the_hosts_settings(tiny_path):
    python("-c", SETTINGS.format(load=f"spacy.load({str(tiny_path)!r})"), cwd=ROOT / "tests")


@pytest.mark.default_model
def test_two_default_models_leave_the_hosts_settings():
    load = 'spacy.blank("en"); nlp.add_pipe("ehian")'
    python("-c", SETTINGS.format(load=load), cwd=ROOT / "tests")


def test_a_host_thread_that_starts_during_a_pass_keeps_its_threads():
    def counts(_):
        seen = []
        host = threading.Thread(target=lambda: seen.append(torch.get_num_threads()))
        host.start()
        host.join()
        return torch.get_num_threads(), *seen

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert on_a_thread_each(counts, [0, 1], [1, 1]) == [(1, 2)] * 2
    finally:
        torch.set_num_threads(before)


def test_a_gpu_that_was_asked_for_is_remembered_in_another_thread(monkeypatch):
    devices = iter(["cuda:1", "cpu", "cuda:0"])
    monkeypatch.setattr(
        "thinc.api.get_torch_default_device", lambda: torch.device(next(devices))
    )
    assert str(Placement().device) == "cuda:1"
    # Asked for only after the pipeline was made.
    assert str(Placement().device) == "cuda:0"


@pytest.fixture
def hub(tmp_path):
    """A hub on the loopback address that serves one folder, and lists its requests."""
    folder, requests = tmp_path / "served", []
    make_tiny_encoder(folder)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.command, self.path))
            files = sorted(folder.iterdir())
            if "/resolve/" in self.path:
                body = (folder / self.path.rpartition("/")[2]).read_bytes()
            elif "/tree/" in self.path:
                body = json.dumps(
                    [
                        {
                            "type": "file",
                            "path": f.name,
                            "size": f.stat().st_size,
                            "oid": COMMIT,
                        }
                        for f in files
                    ]
                ).encode()
            else:
                names = [{"rfilename": file.name} for file in files]
                body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": names}).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{abs(hash(body))}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body * (self.command != "HEAD"))

        do_HEAD = do_POST = do_GET

        def log_message(self, *unused):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        env = {**os.environ, "HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "cache")}
        env.pop("HF_HUB_CACHE", None)
        script = (
            "from spacy_ehian.encoders.pair import PairEncoder\n"
            "PairEncoder('a/b', None, [-1], 'float32', 512).fetch()"
        )
        yield folder, requests, lambda: python("-c", script, env=env, check=False)
        server.shutdown()


def test_a_cached_encoder_makes_no_request(hub):
    _, requests, fetch = hub
    assert (fetch().stderr, bool(requests)) == ("", True)
    requests.clear()
    assert (fetch().returncode, requests) == (0, [])


def test_pickled_weights_are_neither_fetched_nor_sent_for_conversion(hub):
    folder, requests, fetch = hub
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "pickled weights are never loaded" in fetch().stderr
    assert not [path for method, path in requests if method == "POST" or ".bin" in path]


def test_a_model_with_a_decoder_is_refused_by_name(tiny_encoder, tmp_path):
    from transformers import AutoTokenizer, BartConfig, BartForSequenceClassification

    sizes = {
        f"{side}_{key}": 1
        for side in ("encoder", "decoder")
        for key in ("layers", "attention_heads", "ffn_dim")
    }
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    config = BartConfig(vocab_size=9, d_model=4, id2label=labels, **sizes)
    BartForSequenceClassification(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="has a decoder too"):
        spacy.blank("en").add_pipe("ehian", config=tiny_config(str(tmp_path))).initialize(list)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_this_torch_still_has_the_private_operators():
    assert frozen.can_pack(fastest_dtype(torch.device("cpu")))
    assert isinstance(torch.ops.mkldnn._is_mkldnn_bf16_supported(), bool)


def missing(*unused):
    raise AttributeError("no such operator")


@pytest.mark.parametrize("fault", [missing, lambda inputs, *rest: inputs[:, :1].expand(-1, 48)])
def test_without_the_private_operators_the_verdicts_are_the_same(
    nlp, tiny_path, monkeypatch, fault
):
    expected = results(verify(nlp))
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", fault)
    monkeypatch.setattr(frozen, "can_pack", frozen.can_pack.__wrapped__)
    assert_close(results(verify(spacy.load(tiny_path))), expected)
