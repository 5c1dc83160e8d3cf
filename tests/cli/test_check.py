"""`check` on a draft, and the gate."""

import csv
import json
import re

import pytest
from helpers import ARTICLES, CLAIM, ROWS, SAMPLE, run, write
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.claim_files.reading import ClaimFile
from spacy_ehian.jobs.gate import Gate, gate_errors

LIBRARY = ROWS[1]["claim"]
DRAFT = f"---\ntitle: Notes\n---\n\n{CLAIM}\n\n<!-- Ask Ida. -->\n- {LIBRARY}\n"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources/draft.md").write_text(DRAFT)
    (tmp_path / "sources/copy.txt").write_text(f"{CLAIM}\n\n- {LIBRARY}")
    (tmp_path / "sources/ferry.txt").write_text(ARTICLES[0]["text"])
    return tmp_path


def check(model, *args):
    return run("check", "sources/draft.md", *args, "--model", model)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("sources", [["sources"], ["--collection", "sources"]])
def test_each_statement_gets_a_row_and_the_draft_is_never_its_own_source(
    tiny_path, desk, sources
):
    done = check(tiny_path, *sources, "-o", "out.jsonl")
    assert "sources/draft.md has 2 statements" in done.stdout
    assert "Passed over 0 sentences" in done.stdout
    rows = lines(desk / "out.jsonl")
    assert [(DRAFT[row["start"] : row["end"]], row["line"]) for row in rows] == [
        (CLAIM, 5),
        (LIBRARY, 8),
    ]
    for row in rows:
        assert row["veracity"]["probs"][row["veracity"]["label"]] == row["veracity"]["score"]
        assert all(row["claim"][s["start"] : s["end"]] == s["text"] for s in row["questioned"])
        is_listed = f"line {row['line']}: {row['veracity']['label'].upper()}" in done.stdout
        assert is_listed == (row["veracity"]["label"] != "supported")
    assert {hit["file"].split("/")[-1] for row in rows for hit in row["evidence"]} <= {
        "ferry.txt"
    }


def test_a_corrected_spreadsheet_of_statements_is_a_claim_file(tiny_path, desk):
    check(tiny_path, "sources", "-o", "out/statements.csv")
    with (desk / "out/statements.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.reader(file))
    with (desk / "out/statements.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [*row, cell] for row, cell in zip(table, ["corrected", "true", ""], strict=True)
        )
    first, second = ClaimFile("out/statements.csv").good_rows(with_gold=True)
    assert (first.claim, first.label, second.gold) == (CLAIM, "true", None)
    assert [article["text"] for article in first.articles] == [ARTICLES[0]["text"]]


@pytest.mark.parametrize(
    "name", ["out.html", "out.xlsx", "out.parquet", "out.spacy", "out.json"]
)
@pytest.mark.parametrize("claim", [CLAIM, "sources/draft.md"])
def test_every_format_can_be_written(tiny_path, desk, claim, name):
    assert run("check", claim, "sources/ferry.txt", "-m", tiny_path, "-o", name).exit_code == 0
    assert (desk / name).stat().st_size > 300


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["drfat.DOCX", "sources"], "The draft drfat.DOCX does not exist"),
        (["sources", "sources/ferry.txt"], "sources is a folder"),
        (["sources/draft.md", "sources/draft.md"], "no source that can be read, but the draft"),
        (
            [CLAIM, "sources", "--fail-on", "refutted"],
            "'refutted', which this model never gives",
        ),
    ],
)
def test_a_slip_is_an_error(tiny_path, desk, args, message):
    with pytest.raises(ValueError, match=message):
        run("check", *args, "--model", tiny_path)


def test_a_file_that_is_left_out_makes_the_status_3(tiny_path, desk):
    (desk / "sources/scan.png").write_bytes(b"\x89PNG")
    done = check(tiny_path, "sources")
    assert (done.exit_code, "scan.png" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], 0),
        (["--fail-on", "refuted"], 0),
        (["--fail-on", "mixed, TRUE"], 4),
        (["--min-support", "1"], 4),
    ],
)
def test_the_gate_of_check(tiny_path, desk, options, status):
    assert (
        run("check", CLAIM, "sources/ferry.txt", "-m", tiny_path, *options).exit_code == status
    )


def test_the_gate_of_annotate_and_its_errors_in_evaluate(tiny_path, tmp_path):
    done = run(
        "annotate",
        SAMPLE,
        "-m",
        tiny_path,
        "--fail-on",
        "refuted,mixed",
        "-o",
        tmp_path / "out.csv",
    )
    assert (done.exit_code, "4 failed the gate" in done.stderr) == (4, True)
    assert (tmp_path / "out.csv").exists()
    first, *_ = json.loads(run("evaluate", tiny_path, SAMPLE).stdout)["gate"]
    assert (first["min_support"], first["false_alarms"], first["misses"]) == (0, 0, 0)


def said(label, score=0.8, reason=None):
    return {"label": label, "score": score, "reason": reason}


@pytest.mark.parametrize(
    ("gate", "veracity", "fails"),
    [
        (Gate(["unverified"], 0.9), said("unverified", 1, "no_statement"), False),
        (Gate(["unverified"]), said("unverified", 1, "no_articles"), True),
        (Gate(["refuted"], 0.9), said("supported"), True),
        (Gate(["refuted"], 0.8), said("supported"), False),
        (Gate(["refuted"], 0.9), said("unverified"), False),
        (Gate([], 0.5), said("refuted", 0.99), True),
    ],
)
def test_what_fails(gate, veracity, fails):
    assert gate.fails(veracity) == fails


LABELS = st.sampled_from(["supported", "refuted"])


@given(st.lists(st.tuples(LABELS, st.builds(said, LABELS, st.floats(0.3, 1)))))
def test_a_higher_bar_trades_misses_for_false_alarms(pairs):
    alarms, misses = (
        [row[key] for row in gate_errors(pairs)] for key in ("false_alarms", "misses")
    )
    assert (alarms, misses) == (sorted(alarms), sorted(misses, reverse=True))
    assert misses[0] == sum(gold == "refuted" != found["label"] for gold, found in pairs)


def test_version():
    assert run("--version").stdout.startswith("spacy-ehian 0.")


def test_a_rating_of_one_half_is_not_called_unrated(tiny_path, desk):
    rated = {**ROWS[0], "articles": [{**ARTICLES[0], "credibility": 0.5}]}
    shown = run(
        "annotate", write(desk / "in.jsonl", rated, ROWS[0]), "-m", tiny_path, "--report"
    ).stdout
    ratings = re.findall("credibility 0.5|not rated", " ".join(shown.split()))
    assert ratings == sorted(ratings)
    assert set(ratings) == {"credibility 0.5", "not rated"}


def test_a_file_left_out_of_an_attached_folder_makes_the_status_3(tiny_path, desk):
    (desk / "sources/cut.pdf").write_bytes(b"%PDF-1.4")
    claims = write(
        desk / "in.jsonl", *[{"claim": CLAIM, "articles": [], "file": "sources"}] * 2
    )
    done = run("annotate", claims, "-m", tiny_path)
    assert (done.exit_code, done.stderr.count("cut.pdf"), done.stdout.count('"veracity"')) == (
        3,
        1,
        2,
    )


def test_a_claim_file_is_never_its_own_collection(tiny_path, desk):
    with pytest.raises(ValueError, match="would support itself"):
        run(
            "annotate",
            write(desk / "sources/in.jsonl", {"claim": CLAIM}),
            "--collection",
            "sources",
        )
