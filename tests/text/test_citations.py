import pytest

from spacy_ehian.text.citations import find_citations
from spacy_ehian.text.segments import split_segments
from spacy_ehian.text.sentences import Span


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("It shut [2]. It opened. [1] [3]\nIt fell.", [[2], [1, 3], []]),
        ("Passage 2 says so. It opened (passages 1 and 3).", [[2], [1, 3]]),
        ("It shut.\n\n[2] It opened [1-3].", [[], [2, 1, 2, 3]]),
        ("Use `x[1]`, as Roe [2016] did.\n```\ny[2]\n```", [[], []]),
    ],
)
def test_a_mark_belongs_to_its_sentence(text, numbers):
    spans = [Span(each.start, each.end) for each in split_segments(text, 800)]
    assert [[mark.number for mark in marks] for marks in find_citations(text, spans)] == numbers
