import json

import pytest
from helpers import ROWS, SAMPLE, invoke, write


def test_annotate_to_a_pipe_or_a_file(tiny_path, tmp_path):
    piped = invoke("annotate", SAMPLE, "--model", tiny_path)
    assert invoke("annotate", SAMPLE, "--model", tiny_path, "--output", tmp_path / "out") == ""
    assert (tmp_path / "out").read_text() == piped
    for line, row in zip(map(json.loads, piped.splitlines()), ROWS, strict=True):
        assert list(line) == [*row, "veracity", "evidence", "questioned"]
        assert {key: line[key] for key in row} == row
        assert line["veracity"]["label"] == row["label"]


def test_no_input_is_lost_to_a_clash_of_names(tiny_path, tmp_path):
    row = {
        **ROWS[0],
        "evidence": "mine",
        "input_evidence": "also",
        "note": "\ud83d",
        "label": [1],
    }
    line = json.loads(invoke("annotate", write(tmp_path / "in", row), "--model", tiny_path))
    assert (line["input_input_evidence"], line["input_evidence"]) == ("mine", "also")
    assert (line["note"], line["label"]) == ("\ud83d", [1])
    assert line["evidence"][0]["stance"] == "supports"


def test_predictions_are_not_read_back_as_gold(tiny_path, tmp_path):
    row = {key: ROWS[0][key] for key in ("claim", "articles")}
    invoke("annotate", write(tmp_path / "in", row), "-m", tiny_path, "-o", tmp_path / "out")
    with pytest.raises(ValueError, match='has a "label"'):
        invoke("evaluate", tiny_path, tmp_path / "out")


def test_the_report_shows_text_as_text(tiny_path, tmp_path):
    hostile = {"claim": "[red]Hi[/red] \x1b[2J \u202eyou", "articles": []}
    path = write(tmp_path / "in", ROWS[1], hostile)
    report = " ".join(invoke("annotate", path, "--model", tiny_path, "--report").split())
    assert report.startswith("REFUTED")
    assert 'contradicted: "' in report
    assert "(quillon.example, not rated)" in report
    assert report.endswith(r"UNVERIFIED (no_articles) [red]Hi[/red] \x1b[2J \u202eyou")


def test_evaluate(tiny_path, tmp_path):
    rows = [
        {**ROWS[0], "label": True},
        {**ROWS[1], "label": "SUPPORTS"},
        {**ROWS[1], "articles": []},
        {**ROWS[2], "label": None},
    ]
    printed = invoke("evaluate", tiny_path, write(tmp_path / "in", *rows), "-o", tmp_path / "m")
    scores = json.loads((tmp_path / "m").read_text())
    assert json.loads(printed) == scores
    assert (scores["micro_f1"], scores["scored"], scores["abstained"]) == (0.5, 2, 1)


def test_a_label_that_means_nothing_to_the_pipeline_is_an_error(tiny_path, tmp_path):
    with pytest.raises(
        ValueError, match="line 1 has the label '1', which the pipeline can never give"
    ):
        invoke("evaluate", tiny_path, write(tmp_path / "in", {**ROWS[0], "label": 1}))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"claim": "x",', "not JSON"),
        (b'{"text": "x", "articles": []}', "columns are 'text', 'articles'"),
        (b"[1]", "no object"),
        (b'{"claim": null, "articles": []}', "The claim is missing"),
        (b'{"claim": "caf\xe9", "articles": []}', "not UTF-8"),
        (b'{"claim": "x", "articles": [{"text": "y", "credibility": 9}]}', "Article 1"),
        (b"[" * 100_000, "nested too deeply"),
        (
            b'{"claim": "x", "articles": ["y"], "label": "true", '
            b'"gold_evidence": [{"article": 0, "start": 0, "end": 9}]}',
            "outside article 0",
        ),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_before_any_work(tmp_path, line, message):
    (tmp_path / "in").write_bytes(SAMPLE.read_bytes() + line)
    (tmp_path / "out").write_text("earlier results")
    with pytest.raises(ValueError, match=f"line 7: .*{message}"):
        invoke("evaluate", "default", tmp_path / "in", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_text() == "earlier results"
