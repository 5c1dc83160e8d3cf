"""Structure is resolved before the encoder, and offsets are kept."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.text.excerpts import ADDED
from spacy_ehian.text.segments import split_segments


def read(text):
    return [segment.read(text).text for segment in split_segments(text, 800)]


def quoted(text):
    return [text[segment.start : segment.end] for segment in split_segments(text, 800)]


@pytest.mark.parametrize(
    "text",
    [
        "4. The pier costs $5.\n5. It is open",
        "## The pier costs **$5**\n> * It is _open_ [2].",
        "• The [pier](https://a.example/7) costs `$5` (Passage 1).\r\n• It is open.[^1]",
        "The pier costs ~~$9~~$5【4†source】. It is open [1, 2][3].",
    ],
)
def test_marks_are_not_words(text):
    assert read(text) == ["The pier costs $5.", "It is open."]


@pytest.mark.parametrize(
    "text",
    ["42.", "1932. That was the year.", "It is 2*3*4 cm.", "Roe [2016] agrees.", "-5 is cold."],
)
def test_figures_that_look_like_marks_are_kept(text):
    assert " ".join(read(text)) == text


def test_code_is_read_as_it_stands():
    text = "Use `x[1]`:\n\n```python\n# **a**\ny = x[1]\n```"
    assert read(text) == ["Use x[1]:", "# **a**.", "y = x[1]."]


def test_a_power_and_a_fraction_stay_apart_from_their_number():
    assert read("It holds 10³ or 1½ litres.") == ["It holds 10^³ or 1 ½ litres."]


def test_a_cell_is_read_with_its_column_and_quoted_as_written():
    text = "Fares:\n| Zone | Day | Night |\n|---|---|---|\n| A | | **4** |\nPay on board."
    assert read(text) == ["Fares:", "Zone: A; Night: 4.", "Pay on board."]
    assert quoted(text)[1] == "A | | **4**"
    assert split_segments(text, 800)[1].context == "Fares:"


@pytest.mark.parametrize(
    "write", [json.dumps, repr, lambda x: json.dumps(x, indent="\t"), yaml.safe_dump]
)
def test_a_value_is_read_with_its_path(write):
    record = {"backup": {"days": 14, "tags": ["a", "b"]}, "items": [{"name": "Pen", "qty": 2}]}
    assert read(write(record)) == [
        "backup / days: 14.",
        "backup / tags: a, b.",
        "items / name: Pen; qty: 2.",
    ]


def test_long_values_comments_escapes_and_json_lines():
    assert read("# Live\na:\n  b: One. Two. # Soon") == [
        "Live.",
        "a / b: One.",
        "Two.",
        "Soon.",
    ]
    lines = "\n".join(json.dumps({"n": name}) for name in ("Café😀", 'A "b"'))
    assert [text.split() for text in read(lines)] == [["n:", "Café", "."], ["n:", "A", '"b".']]
    assert quoted('{"a": 1, "b": null}') == ['"a": 1', '"b": null']


@pytest.mark.parametrize("text", ['{"a": 1, "b": "cut of', "{" * 5000 + "a", "a:\n  - b: [c"])
def test_a_broken_record_is_read_as_prose(text):
    assert [c for c in "".join(read(text)) if c.isalnum()] == [c for c in text if c.isalnum()]


def test_a_speaker_is_context_and_not_a_part():
    text = "[00:14] MS. ORR: We cut taxes. We built homes.\nSpeaker 2: No."
    assert quoted(text) == ["We cut taxes.", "We built homes.", "No."]
    assert read(text)[0] == "[00:14] MS. ORR: We cut taxes."
    assert split_segments(text, 800)[1].context == "[00:14] MS. ORR:"


PIECES = [
    "Word",
    "x7",
    " ",
    " ",
    ". ",
    "\n",
    "\n\n",
    "- ",
    "# ",
    "*",
    "`",
    "|",
    "\n|-|-|\n",
    "```",
]
PIECES += ["{", "}", "[", "]", ": ", '"', ", ", "\n  ", "> ", "\r", "😀", "\\", "&", "!", "? "]


@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(), st.integers(8, 99)
)
def test_any_text_keeps_its_offsets(text, max_chars):
    for segment in split_segments(text, max_chars):
        assert 0 <= segment.start < segment.end <= len(text)
        excerpt = segment.read(text)
        assert len(excerpt.text) == len(excerpt.offsets)
        for char, offset in zip(*excerpt, strict=True):
            if offset != ADDED and char.isalnum() and text[offset] != "\\":
                assert text[offset] == char
                assert segment.start <= offset < segment.end


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_word_is_lost(text):
    # What follows the opening of a code fence names its language.
    if "```" not in text:
        assert "".join(read(text)).count("Word") >= text.count("Word")


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\f"])
def test_any_line_end_gives_the_same_segments(line_end):
    text = "# Head\n- One\n- Two\n" * 1500
    assert read(text.replace("\n", line_end)) == read(text)
