"""The passages that a classifier reads."""

import pytest

from spacy_ehian.baselines.passage_selection import select_passages
from spacy_ehian.schema.claims import Article, Claim
from spacy_ehian.text.selection import Selector

FILLER = [f"Stall {n} sold plums and rope all week." for n in range(400)]
DECIDING = "The Harlow bridge opened in 1936."


class WordWindow:
    max_pieces = 128

    def count_pieces(self, texts):
        return [len(text.split()) for text in texts]


def select(claim, *texts, question="", title=""):
    articles = tuple(Article(i, text, title, None, 0.5) for i, text in enumerate(texts))
    return list(
        select_passages(
            Claim(claim, articles, question), Selector(3, 40, 800), WordWindow(), False
        )
    )


@pytest.mark.parametrize("position", [0, 200, 400])
def test_the_deciding_sentence_is_selected_anywhere_with_its_context(position):
    text = " ".join([*FILLER[:position], "Rain fell.", DECIDING, *FILLER[position:]])
    [part] = select("The Harlow bridge opened in 1932.", text)
    [passage] = part.passages
    assert f"Rain fell. {DECIDING}" in passage.text
    assert len(passage.text.split()) <= 40
    for _, (start, end), offset in passage.sentences:
        assert passage.text[offset : offset + end - start] == text[start:end]


def test_the_best_articles_are_selected_whatever_their_order():
    texts = [*FILLER[:99], DECIDING]
    chosen = [
        {passage.text for passage in select("The bridge opened.", *order)[0].passages}
        for order in (texts, texts[::-1])
    ]
    assert chosen[0] == chosen[1]
    assert len(chosen[0]) == 3
    assert DECIDING in chosen[0]


def test_each_part_has_its_own_passages_read_with_question_and_title():
    text = " ".join([DECIDING, *FILLER, "The tunnel shut in 1990."])
    first, second = select(
        "A bridge opened. A tunnel shut", text, question="What?", title="Roads"
    )
    assert (first.text, second.text) == (
        "What? ¶ A bridge opened.",
        "What? A bridge opened. ¶ A tunnel shut.",
    )
    assert first.passages[0].text.startswith(f"Roads. {DECIDING}")
    assert second.passages[0].text.endswith("The tunnel shut in 1990.")


def test_a_claim_too_long_for_the_encoder_is_split_not_cut():
    claim = " ".join(f"w{n}" for n in range(190))
    parts = select(claim, DECIDING)
    assert " ".join(claim[slice(*part.span)] for part in parts) == claim
    assert all(part.n_pieces <= 64 for part in parts)


@pytest.mark.parametrize(
    ("claim", "last"),
    [
        ("Ann Lee built the dam. Bob Ray built a mill nearby.", "Bob Ray built a mill nearby."),
        (
            "Ann Lee built the dam. She was born in Oslo. She died there.",
            "Ann Lee built the dam. She was born in Oslo. ¶ She died there.",
        ),
        (
            "Its side effects include these:\n- nausea\n- fever",
            "Its side effects include these: - nausea. ¶ - fever.",
        ),
        ("Ann Lee built the dam ¶ in May.", "Ann Lee built the dam § in May."),
    ],
)
def test_a_sentence_is_read_after_those_that_it_leans_on(claim, last):
    assert select(claim, DECIDING)[-1].text == last


def test_skipped_sentences_are_marked():
    text = " ".join(["The Harlow bridge is green.", *FILLER, "Ash tower fell.", "It opened."])
    [part] = select("Harlow bridge opened.", text)
    assert part.passages[0].text.endswith("¶ Ash tower fell. It opened.")
