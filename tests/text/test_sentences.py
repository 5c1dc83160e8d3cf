import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.text.sentences import split_sentences


def sentences(text, max_chars=800):
    return [text[start:end] for start, end in split_sentences(text, max_chars)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Ames met Mr. J. R. Pike at 3.30 p.m. on Jan. 5.", "It rained."],
        ["Sie wurde am 3. Oktober eröffnet.", "Es regnete."],
        ["I am 12.", "He scored 3.", "October was wet."],
        ["पुल 1936 में खुला।", "वह हरा है।"],
        ["متى افتتح الجسر؟", "افتتح عام 1936."],
        ["He moved to the U.S.", "Then he left."],
        ["She lives in the U.S. Virgin Islands.", "It is warm."],
        ["“Is it safe?” she asked.", "“It is.”", "Really?!"],
        ["work began in 1929.", "it ended in 1936."],
        ["E. coli grew (see Fig. 2), as Roe et al. found.[3]", "So it goes"],
        ["They take vitamin D.", "It helps."],
        ["桥很长。", "它是新的。"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_headings_and_list_items_stand_alone():
    text = "News\nThe pier is shut for the whole of the winter\n\n1. Bring boots\n- Go home"
    assert sentences(text) == [line for line in text.splitlines() if line]


@pytest.mark.parametrize("width", [30, 45, 72])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wrapped_lines_are_joined(width, newline):
    expected = [
        "The bridge that joins Harlow to Great Marrowby was opened by Queen Ilse in May 1936.",
        "Work on it had begun in 1929 under Tomas Reyl and Ida Crewe.",
    ]
    text = newline.join(textwrap.wrap(" ".join(expected), width))
    assert [" ".join(found.split()) for found in sentences(text)] == expected


@given(st.text() | st.text("aB1 .!\n\r\t”\u200b\x1c"), st.integers(1, 30))
def test_sentences_are_ordered_bounded_and_lose_no_letter(text, max_chars):
    spans = split_sentences(text, max_chars)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 < end - start <= max_chars for start, end in spans)
    kept = "".join(sentences(text, max_chars))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))
