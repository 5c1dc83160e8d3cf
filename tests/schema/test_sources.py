"""Which articles count, how credible each is, and what labels mean."""

import pytest

from spacy_ehian.claim_files.source_tables import read_credibility_table
from spacy_ehian.schema.claims import Article
from spacy_ehian.schema.labels import match_label
from spacy_ehian.schema.sources import SourceFacts, look_up
from spacy_ehian.text.articles import usable_articles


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
