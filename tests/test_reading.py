import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian.claim_files.source_tables import read_credibility_table
from spacy_ehian.schema.claims import Article, Claim
from spacy_ehian.schema.labels import match_label
from spacy_ehian.schema.sources import SourceFacts, look_up
from spacy_ehian.text.articles import usable_articles
from spacy_ehian.text.passage_selection import Selector
from spacy_ehian.text.sentences import split_sentences

FILLER = [f"Stall {n} sold plums and rope all week." for n in range(400)]
DECIDING = "The Harlow bridge opened in 1936."


class WordWindow:
    max_pieces = 128

    def count_pieces(self, texts):
        return [len(text.split()) for text in texts]


def sentences(text, max_chars=800):
    return [text[start:end] for start, end in split_sentences(text, max_chars)]


def select(claim, *texts, question="", title=""):
    articles = tuple(Article(i, text, title, None, 0.5) for i, text in enumerate(texts))
    return list(Selector(3, 40, 800)(Claim(claim, articles, question), WordWindow()))


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Ames met Mr. J. R. Pike at 3.30 p.m. on Jan. 5.", "It rained."],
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


def test_copies_count_once_at_their_highest_credibility():
    given = [
        {"text": "It is  open.", "credibility": 0.2},
        {"text": "it is open.", "credibility": 0.7},
        {"text": "It is open.", "title": "Another bridge"},
        {"text": " \u200b\n"},
    ]
    found = usable_articles(given, None, {})
    assert [(article.index, article.credibility) for article in found] == [(1, 0.7), (2, 0.5)]


def test_the_claims_own_page_is_never_evidence():
    given = [
        {
            "text": "One",
            "source": "https://web.archive.org/web/2020/http://www.a.example/post/",
        },
        {"text": "Two", "source": "A", "url": "a.example/post?utm_source=x#top"},
        {"text": "Three", "source": "https://a.example/other"},
    ]
    assert [a.text for a in usable_articles(given, "https://a.example/post", {})] == ["Three"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a.example", 0.9),
        ("HTTPS://www.A.example:443/news?id=1", 0.9),
        ("https://web.archive.org/web/20200101id_/https://a.example/x", 0.9),
        ("the herald", 0.7),
        ("blog.a.example", None),
        ("https://a.example@b.example/", None),
        (None, None),
    ],
)
def test_credibility_by_domain(source, expected):
    table = read_credibility_table({"www.a.example": 0.9, "The Herald": 0.7})
    assert look_up(table, source) == expected


@pytest.mark.parametrize(
    "content",
    [
        "a.example,0.9\nb.example,0.25",
        '\ufeffdomain,score\r\n\r\n"a.example", 0.9\r\nb.example,.25,\r\n',
        "Our sources\nScore,Remarks,Domain\n0.9,Good paper,a.example\n0.25,,b.example\n",
        "Domain;Score\na.example;0,9\nb.example;0,25\n",
        "a.example\t0.9\nb.example\t0.25\nwww.b.example\t0.3\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode())
    assert read_credibility_table(tmp_path / "t.csv") == {"a.example": 0.9, "b.example": 0.25}


@pytest.mark.parametrize(
    "row", ["b.example,high", "b.example,90", "b.example", "b.example,0,9"]
)
def test_a_bad_row_of_a_table_is_named(tmp_path, row):
    (tmp_path / "t.csv").write_text(f"a.example,0.9\n{row}\n")
    with pytest.raises(ValueError, match="Line 2 of .*t.csv"):
        read_credibility_table(tmp_path / "t.csv")


def test_an_empty_table_is_an_error(tmp_path):
    (tmp_path / "t.csv").write_text("domain,credibility\n")
    with pytest.raises(ValueError, match="t.csv has no rows"):
        read_credibility_table(tmp_path / "t.csv")


def test_source_vectors_tell_sources_apart():
    facts = SourceFacts({"rated.com": 0.9}, {"popular.com": 10}, ["checker.com"])
    hosts = ["rated.com", "popular.com", "checker.com", "plain.com", "plain.org", None]
    hosts += ["me.blogspot.com", "news.plain.com"]
    vectors = {tuple(facts.vector(Article(0, "x", "", host, 0.5))) for host in hosts}
    assert len(vectors) == len(hosts)


def test_labels_match_by_meaning():
    assert match_label("SUPPORTS", ["false", "true"]) == "true"
    assert match_label("NOT_ENOUGH_INFO", ["supported", "unverified"]) == "unverified"
    assert match_label("Half-True", ["true", "half true"]) == "half true"
    assert match_label("NEI", ["false", "true"]) is None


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


def test_articles_are_read_together_at_the_lowest_credibility():
    def together(*texts):
        articles = tuple(Article(i, t, "", None, 0.9 - i / 10) for i, t in enumerate(texts))
        selector, window = Selector(9, 40, 800), WordWindow()
        [part] = selector(Claim("The green Harlow bridge opened in 1936.", articles), window)
        return selector.together(part, window)

    [passage] = together("The bridge is green.", DECIDING, FILLER[0]).passages
    assert passage.text == f"{DECIDING} ¶ The bridge is green."
    assert passage.article.credibility == 0.8
    for article, span, offset in passage.sentences:
        assert passage.text[offset:].startswith(article.text[slice(*span)])
    assert together(DECIDING, FILLER[0]) is None
    assert together(DECIDING, "It is green.") is None
