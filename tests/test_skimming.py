"""The ranker and what it leaves to read, on a tiny encoder."""

import pickle
from random import Random

import pytest
import spacy
from helpers import TINY_LIMIT, claim, verify, write
from hypothesis import given
from hypothesis import strategies as st

from scripts.default_model import train_ranker
from spacy_ehian.network.rule import REFUTES
from spacy_ehian.pipeline.targets import passage_targets
from spacy_ehian.text import article_index

WORDS = "mill bridge ferry town river council library school market tower road harbour".split()
FILLER = [f"Stall {n} sold plums and rope." for n in range(60)]


@pytest.fixture(scope="module")
def skimming(tiny_encoder, tiny_path, tmp_path_factory):
    """A pipeline whose ranker has learned that evidence holds the claim's words."""
    corpus, rng = tmp_path_factory.mktemp("corpus"), Random(0)
    (corpus / "mixture").mkdir()

    def row():
        text = f"The {' and the '.join(rng.sample(WORDS, 2))} closed."
        articles = [" ".join(rng.sample(FILLER, rng.randint(1, 4))) for _ in range(3)]
        articles[0] = " ".join(rng.sample([articles[0], text], 2))
        start = articles[0].index(text)
        gold = {"article": 0, "start": start, "end": start + len(text), "stance": "supports"}
        return {
            "claim": text,
            "articles": articles,
            "label": "supported",
            "gold_evidence": [gold],
        }

    for name in train_ranker._FILES:
        write(corpus / "mixture" / f"{name}.jsonl", *(row() for _ in range(60)))
    train_ranker.main(corpus, corpus / "ranker", tiny_encoder)
    nlp = spacy.load(tiny_path)
    nlp.get_pipe("ehian").model.load_ranker((corpus / "ranker").read_bytes())
    return nlp


def passages(nlp, articles, text="The mill and the ferry closed."):
    [part] = nlp.get_pipe("ehian").read_parts(claim(nlp, text, articles))
    return part.passages


def test_every_relevant_article_is_read_and_few_others(skimming):
    relevant = [f"The mill and the ferry closed in {1990 + n}." for n in range(8)]
    assert {own.text for own in passages(skimming, [*FILLER[:30], *relevant])} == set(relevant)
    assert len(passages(skimming, [*FILLER[:30], relevant[0]])) == 5


def test_snippets_are_joined_only_with_their_own_page_and_credibility(skimming):
    pages = [("A", None, 0.5), ("B", None, 0.5), ("A", "a.example", 0.5), ("A", None, 0.9)]
    articles = [
        {"text": f"Rope {n}{m}.", "title": title, "source": source, "credibility": credibility}
        for n, (title, source, credibility) in enumerate(pages)
        for m in range(2)
    ]
    found = passages(skimming, articles)
    assert any(len(own.sentences) > 1 for own in found)
    for own in found:
        assert len({sentence.article.index // 2 for sentence in own.sentences}) == 1
        assert own.text.count(f"{own.article.title}.") == 1


def test_gold_evidence_counts_for_any_article_of_a_joined_passage(skimming):
    [joined] = passages(skimming, [{"text": f"Rope {n}.", "title": "A"} for n in range(6)])
    last = joined.sentences[-1]
    gold = [{"article": last.article.index, "start": 0, "end": 4, "stance": "refutes"}]
    assert passage_targets(joined, gold) == (REFUTES, [False] * 4 + [True])


_SENTENCES = st.sampled_from(
    [*FILLER[:5], "The mill closed.", "It is false.", "The ferry's s 😀", "x" * 900, "Myth:"]
)
_ARTICLES = st.fixed_dictionaries(
    {
        "text": st.lists(_SENTENCES, min_size=1, max_size=40).map(" ".join),
        "title": st.sampled_from(["", "The mill"]),
    }
)


@given(st.lists(_ARTICLES, min_size=1, max_size=9))
def test_passages_fit_keep_their_offsets_and_ignore_order(skimming, articles):
    found = passages(skimming, articles)
    assert {own.text for own in found} == {x.text for x in passages(skimming, articles[::-1])}
    encoder = skimming.get_pipe("ehian").model.encoder
    for own in found:
        assert encoder.count_pieces([own.text])[0] < TINY_LIMIT - 8
        for article, (start, end), offset in own.sentences:
            assert own.text[offset : offset + end - start] == article.text[start:end]


def test_the_ranker_is_saved_and_pickled(skimming):
    articles = [*FILLER[:9], "The mill and the ferry closed."]
    saved = spacy.util.load_model_from_config(skimming.config).from_bytes(skimming.to_bytes())
    for nlp in (saved, pickle.loads(pickle.dumps(skimming))):
        assert passages(nlp, articles) == passages(skimming, articles)


def test_an_article_that_claims_share_is_split_once(nlp, monkeypatch):
    split, seen = article_index.split_sentences, []
    monkeypatch.setattr(
        article_index, "split_sentences", lambda text, n: seen.append(text) or split(text, n)
    )
    article = " ".join(FILLER)
    for number in (7, 41):
        doc = claim(nlp, f"Stall {number} sold rope.", article)
        [part] = nlp.get_pipe("ehian").read_parts(doc)
        assert FILLER[number] in part.passages[0].text
    verify(nlp, "The mill closed.", article)
    assert seen == [article]
