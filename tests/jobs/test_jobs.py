"""A long job loses nothing."""

import errno
import json
import os
import signal

import pytest
from filelock import FileLock
from files import load_csv, save_csv
from helpers import ROWS, SAMPLE, assert_close, python, run, write

from spacy_ehian.jobs import job, journal, verifying

MANY = [{**ROWS[number % 6], "id": number} for number in range(12)]


def lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.fixture
def annotate(tmp_path, tiny_path, monkeypatch):
    monkeypatch.setattr(job, "_BATCH_CLAIMS", 4)
    write(tmp_path / "in.jsonl", *MANY)
    (tmp_path / "out.jsonl").write_text("earlier results")
    paths = [tmp_path / "in.jsonl", "-m", tiny_path, "-o", tmp_path / "out.jsonl"]
    return lambda *more: run("annotate", *paths, *more)


@pytest.fixture
def stopped(annotate, monkeypatch):
    """Press Ctrl-C in the second batch."""
    verify, seen = verifying.verify_rows, []

    def stopping(nlp, rows):
        seen.extend(row.id for row in rows)
        if len(seen) == 8:
            raise KeyboardInterrupt
        return verify(nlp, rows)

    monkeypatch.setattr(verifying, "verify_rows", stopping)
    done = annotate()
    assert done.exit_code == 130
    assert "4 of 12 claims saved" in done.stderr
    return seen


def assert_finished(folder):
    found = lines(folder / "out.jsonl")
    assert [(x["id"], x["veracity"]["label"]) for x in found] == [
        (row["id"], row["label"]) for row in MANY
    ]
    assert sorted(path.name for path in folder.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_resuming_does_only_what_is_left(annotate, stopped, tmp_path):
    assert (tmp_path / "out.jsonl").read_text() == "earlier results"
    with pytest.raises(ValueError, match="Add --resume"):
        annotate()
    assert "8 of 12 claims, about 0:" in annotate("--resume").stderr
    assert stopped[8:] == list(range(4, 12))
    assert_finished(tmp_path)


def test_a_changed_job_is_not_resumed(annotate, stopped, tmp_path, nlp):
    with pytest.raises(ValueError, match="the way it is read changed"):
        annotate("--resume", "--each-row")
    with pytest.raises(ValueError, match="the model or its sources changed"):
        annotate("--resume", "--sources", save_csv(tmp_path / "t.csv", [["a.example", 1]]))
    nlp.get_pipe("ehian").model.network.temperature.fill_(2)
    nlp.to_disk(tmp_path / "other")
    with pytest.raises(ValueError, match="the model or its sources changed"):
        annotate("--resume", "-m", tmp_path / "other")
    write(tmp_path / "in.jsonl", *MANY[::-1])
    with pytest.raises(ValueError, match="the claim file changed"):
        annotate("--resume")
    assert len(lines(tmp_path / "out.jsonl.partial")) == 5


@pytest.mark.parametrize("module", [journal, job])
def test_a_full_disk(annotate, tmp_path, monkeypatch, module):
    add = journal.Journal.add

    def fail(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    def tear(self, results):
        add(self, results)
        os.truncate(self.path, self.path.stat().st_size - 20)
        fail()

    with monkeypatch.context() as patch:
        patch.setattr(
            *(journal.Journal, "add", tear) if module is journal else (os, "fsync", fail)
        )
        with pytest.raises(OSError, match="No space"):
            annotate()
    assert (tmp_path / "out.jsonl").read_text() == "earlier results"
    annotate("--resume")
    assert_finished(tmp_path)


KILLED = """
import os, signal
from spacy_ehian import cli
from spacy_ehian.jobs import job
from spacy_ehian.jobs import journal
job._BATCH_CLAIMS, add = 4, journal.Journal.add
journal.Journal.add = lambda *args: (add(*args), os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


def test_a_kill(annotate, tmp_path, tiny_path):
    paths = ["in.jsonl", "-m", tiny_path, "-o", "out.jsonl"]
    done = python("-c", KILLED, "annotate", *paths, cwd=tmp_path, check=False)
    assert done.returncode == -signal.SIGKILL
    assert "Resuming after 4 of 12" in annotate("--resume").stderr
    assert_finished(tmp_path)


def test_another_job_or_file_is_not_trampled(annotate, tmp_path):
    with (
        FileLock(tmp_path / "out.jsonl.partial.lock"),
        pytest.raises(ValueError, match="Another"),
    ):
        annotate()
    (tmp_path / "out.jsonl.partial").write_text("mine")
    with pytest.raises(ValueError, match="in the way"):
        annotate("--resume")
    assert (tmp_path / "out.jsonl.partial").read_text() == "mine"


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet", "spacy", "html"])
def test_a_bad_row_comes_out_in_its_place(tmp_path, tiny_path, suffix):
    good = SAMPLE.read_text().splitlines()[0]
    bad = ['{"claim": "cut', '{"claim": 5, "articles": [], "error": "mine"}', "[" * 9999]
    (tmp_path / "in").write_text("\n".join([good, *bad, good]))
    output = tmp_path / f"out.{suffix}"
    done = run("annotate", tmp_path / "in", "-m", tiny_path, "-o", output)
    assert (done.exit_code, output.exists()) == (3, True)
    assert "2 supported" in done.stderr
    assert "3 could not be verified" in done.stderr
    if suffix == "csv":
        assert [row[-1].count(", line ") for row in load_csv(output)[1:]] == [0, 1, 1, 1, 0]
    if suffix == "jsonl":
        first, cut, wrong, _, last = lines(output)
        assert_close(first, last)
        assert (cut["input_line"], cut["veracity"]) == (bad[0], None)
        assert "line 2: This is not JSON" in cut["error"]
        assert (wrong["input_error"], wrong["claim"]) == ("mine", 5)


def test_a_claim_that_the_model_fails_on_takes_no_other(annotate, tmp_path, monkeypatch):
    make_doc = verifying.make_doc
    monkeypatch.setattr(
        verifying, "make_doc", lambda nlp, row: int("x") if row.id == 5 else make_doc(nlp, row)
    )
    assert annotate().exit_code == 3
    assert [x["id"] for x in lines(tmp_path / "out.jsonl") if "error" in x] == [5]


NO_MODEL = """
import sys
sys.modules["torch"] = sys.modules["spacy"] = None
from spacy_ehian.cli import main
main()
"""


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("annotate none.csv", "The claim file none.csv does not exist."),
        ("annotate a.csv -m none", "The pipeline none is neither"),
        ("annotate a.csv --sources none.csv", "none.csv does not exist"),
        ("annotate a.csv --collection none", "none does not exist"),
        ("annotate a.csv --collection . -o r.html", "inside the input"),
        ("annotate a.csv -o a.csv", "is the input"),
        ("annotate a.csv -o a.html", "is the input"),
        ("annotate a.csv -o a.csv/b.csv", "inside the input"),
        ("annotate a.csv --files none", "No claim can be verified"),
        ("annotate a.csv --encoding none", "no encoding"),
        ("check Claim none.pdf", "none.pdf does not exist"),
        ("evaluate default a.csv", '"label"'),
    ],
)
def test_a_mistake_is_one_line_before_the_model_loads(tmp_path, args, message):
    save_csv(tmp_path / "a.csv", [["claim", "file"], ["a", "a.html"]])
    (tmp_path / "a.html").write_text("<p>Some words.</p>")
    done = python("-c", NO_MODEL, *args.split(), check=False, cwd=tmp_path)
    [error] = [line for line in done.stderr.splitlines() if not line.startswith("Reading ")]
    assert (done.returncode, error[:7]) == (1, "Error: ")
    assert message in error


def test_help_needs_no_model():
    assert "--resume" in python("-c", NO_MODEL, "annotate", "--help").stdout
