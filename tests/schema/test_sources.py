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


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("https://m.low.example/a", 0.1),
        ("amp.high.example", 0.9),
        ("www.m.high.example", 0.9),
        ("https://www.google.com/amp/s/low.example/a", 0.1),
        ("news.eu.low.example", 0.1),
        ("blog.high.example", None),
        ("trusted.low.example", 0.8),
        ("notlow.example", None),
        ("a.b.all.example", 0.7),
        ("all.example", 0.7),
        ("phone.example", 0.3),
        ("m.high.example/hoax/amp?ref=x", 0.2),
        ("amp.dev", None),
    ],
)
def test_editions_subdomains_and_wildcards(source, expected):
    rows = {"low.example": 0.1, "high.example": 0.9, "trusted.low.example": 0.8, "dev": 0.9}
    rows |= {"*.all.example": 0.7, "m.phone.example": 0.3, "high.example/hoax": 0.2}
    assert look_up(read_credibility_table(rows), source) == expected


@pytest.mark.parametrize(
    ("claim_url", "address", "is_same"),
    [
        ("a.example/post", "https://a.example/post?ref=feed", True),
        ("a.example/post?ref=mail", "a.example/post?ref=feed&smid=7", True),
        ("a.example/post", "http://m.a.example/post/amp/", True),
        ("a.example/post.html", "amp.a.example/amp/post.amp.html", True),
        ("a.example/café", "a.example/caf%C3%A9/index.html", True),
        ("a.example/p?id=1&b=2", "a.example/p?utm_source=x&b=2&id=1", True),
        ("a.example/p?id=1", "a.example/p?id=2", False),
        ("a.example", "a.example/?p=12", False),
        ("a.example/post", "a.example/post/amplifiers", False),
        ("a.example/post", "blog.a.example/post", False),
    ],
)
def test_the_claims_page_under_another_address(claim_url, address, is_same):
    found = usable_articles([{"text": "One", "source": address}], claim_url, {})
    assert (not found) == is_same


@pytest.mark.parametrize(
    ("source", "other", "expected"),
    [
        ("high.example", "low.example", ("low.example", 0.1)),
        ("high.example", "unrated.example", ("unrated.example", 0.5)),
        ("The Herald", "low.example", ("The Herald", 0.7)),
    ],
)
def test_the_least_credible_address_holds_unless_the_user_names_one(source, other, expected):
    table = {"high.example": 0.9, "low.example": 0.1, "the herald": 0.7}
    given = {"text": "One", "source": source, "addresses": ["high.example", other]}
    [article] = usable_articles([given], None, table)
    assert (article.source, article.credibility) == expected
    assert not usable_articles([given], other, table)
