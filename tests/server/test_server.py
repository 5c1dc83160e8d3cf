"""The server, on the loopback address."""

import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient
from helpers import ARTICLES, CLAIM, ROWS, SAMPLE, assert_close, invoke, run

from spacy_ehian.server import app as server
from spacy_ehian.server.access import Access

JSON = {"Content-Type": "application/json"}


def connect(nlp, token=None):
    return TestClient(server.make_app(nlp, Access(token)), "http://localhost:8000")


@pytest.fixture
def client(nlp):
    with connect(nlp) as connected:
        yield connected


def test_it_answers_as_annotate_does(client, tiny_path):
    expected = list(map(json.loads, invoke("annotate", SAMPLE, "-m", tiny_path).splitlines()))
    assert_close(client.post("/verify", json=ROWS).json(), expected)
    assert_close(client.post("/verify", json=ROWS[1]).json(), expected[1])
    assert client.post("/verify", json=[]).json() == []
    assert client.get("/health").json() == {"status": "ok"}


def test_the_schema_names_what_is_answered(client):
    operation = client.get("/openapi.json").json()["paths"]["/verify"]["post"]
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]["oneOf"][0]
    found, described = client.post("/verify", json=ROWS[1]).json(), schema["properties"]
    assert set(described["veracity"]["properties"]) == set(found["veracity"])
    part = described["veracity"]["properties"]["parts"]["items"]
    assert set(part["properties"]) == set(found["veracity"]["parts"][0])
    assert client.get("/docs").status_code == 404
    assert not re.search(r"https?://", client.get("/").text)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('"It shut."', "Give an object"),
        ('{"claim": "x"}', 'no "articles"'),
        (
            '[{"claim": "x", "articles": []}, {"claim": 7, "articles": []}]',
            "Record 2: The claim is 7",
        ),
        ('{"claim": "x", "file": "notes.txt"}', 'opens no "file"'),
        (
            '{"claim": "x", "articles": ["http://localhost/page"]}',
            "only a path or a web address",
        ),
        ('{"claim": "\\ud83d", "articles": ["x"]}', "half of a character"),
        (json.dumps([{}] * 257), "limit of 256"),
    ],
    ids=range(9),
)
def test_a_bad_record_gets_422_with_the_cause(client, body, message):
    response = client.post("/verify", content=body, headers=JSON)
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_another_sites_page_cannot_use_it(client):
    assert client.post("/verify", content=json.dumps(ROWS[0])).status_code == 415
    for host, status in (("a.example", 400), ("localhost.a.example", 400), ("[::1]:80", 200)):
        assert client.get("/health", headers={"Host": host}).status_code == status


def test_another_address_needs_a_token(nlp, tiny_path):
    with pytest.raises(ValueError, match="needs a token"):
        run("serve", "--host", "0.0.0.0", "-m", tiny_path, env={"SPACY_EHIAN_TOKEN": ""})
    with connect(nlp, "secret") as client:
        for path in ("/verify", "/report"):
            for header, status in (("", 401), ("Bearer wrong", 401), ("Bearer secret", 200)):
                headers = {"Authorization": header, "Host": "a.example"}
                assert client.post(path, json=ROWS[0], headers=headers).status_code == status


def test_a_body_with_no_stated_length_is_limited_too(client, monkeypatch):
    monkeypatch.setattr(server, "MAX_BODY_BYTES", 50)
    assert (
        client.post("/verify", content=iter([b" " * 40] * 2), headers=JSON).status_code == 413
    )


def test_requests_share_batches_and_a_full_queue_gets_503(nlp, monkeypatch):
    verify_rows, sizes, release = server.verify_rows, [], threading.Event()

    def held(nlp, rows):
        sizes.append(len(rows))
        assert release.wait(30)
        return verify_rows(nlp, rows)

    monkeypatch.setattr(server, "verify_rows", held)
    monkeypatch.setattr(server, "MAX_WAITING_CLAIMS", 4)
    with connect(nlp) as client, ThreadPoolExecutor(len(ROWS)) as pool:
        futures = [pool.submit(client.post, "/verify", json=ROWS[0])]
        while not sizes:
            time.sleep(0.01)
        futures += [pool.submit(client.post, "/verify", json=row) for row in ROWS[1:]]
        while not any(future.done() for future in futures):
            time.sleep(0.01)
        release.set()
        responses = [future.result() for future in futures]
    [refused] = [each for each in responses if each.status_code != 200]
    assert (refused.status_code, refused.headers["Retry-After"], sizes) == (503, "5", [1, 4])
    for row, response in zip(ROWS, responses, strict=True):
        assert response is refused or response.json()["veracity"]["label"] == row["label"]


@pytest.fixture
def served(tiny_path):
    command = [
        sys.executable,
        "-m",
        "spacy_ehian",
        "serve",
        "--port",
        "0",
        "-m",
        str(tiny_path),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r":(\d+)/", process.stderr.readline())[1])
        finally:
            process.kill()


def opened(port, length):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    lines = ["POST /verify HTTP/1.1", "Host: localhost", "Content-Type: application/json"]
    lines += ["Expect: 100-continue", f"Content-Length: {length}", "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def test_it_refuses_before_reading_finishes_when_stopped_and_logs_no_text(served):
    process, port = served
    with opened(port, 10**9) as connection:
        assert connection.recv(99).startswith(b"HTTP/1.1 413")
    httpx.get(f"http://127.0.0.1:{port}/Marrowby", trust_env=False)
    body = json.dumps(ROWS[0]).encode()
    with opened(port, len(body)) as connection:
        assert connection.recv(99).startswith(b"HTTP/1.1 100")
        process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        connection.sendall(body)
        assert b'"label": "supported"' in connection.makefile("rb").read().replace(
            b'":"', b'": "'
        )
    assert "Marrowby" not in process.communicate(timeout=30)[1]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_person_pastes_a_text_and_gets_the_report(served):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        errors = []
        page.on(
            "console", lambda message: message.type == "error" and errors.append(message.text)
        )
        page.goto(f"http://127.0.0.1:{served[1]}/")
        page.get_by_label("The text to check").fill(CLAIM)
        page.get_by_label("Source 1").fill(ARTICLES[0]["text"])
        page.get_by_role("button", name="Check").click()
        page.frame_locator("iframe").get_by_text("run entirely on batteries").first.wait_for(
            state="attached"
        )
        assert errors == []
