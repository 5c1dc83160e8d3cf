"""What goes into a window, on a tiny encoder."""

import pickle
from random import Random

import pytest
import spacy
import torch
from helpers import TINY_LIMIT, claim, verify
from hypothesis import given
from hypothesis import strategies as st

from scripts.default_model.ranker import train_ranker
from spacy_ehian.schema.claims import Article, Claim
from spacy_ehian.text import sentence_index
from spacy_ehian.text.selection import Selection, Selector

WORDS = "mill bridge ferry town river council library school market tower road harbour".split()
FILLER = [f"Stall {n} sold plums and rope." for n in range(400)]
CLOSED = "The mill and the ferry closed."


class WordCounter:
    max_pieces = max_window = 200

    def count_pieces(self, texts):
        return [len(text.split()) for text in texts]


def select(text, *texts, question="", title="", max_articles=16, max_pieces=200):
    articles = tuple(Article(i, each, title, None, 0.5) for i, each in enumerate(texts))
    selector, cache = Selector(max_articles, max_pieces, 800), sentence_index.ArticleCache()
    return list(
        Selection(
            Claim(text, articles, question), selector, WordCounter(), cache, None
        ).windows()
    )


def test_an_answer_and_its_articles_share_one_window():
    [window] = select(
        "1. It **shut**.\n2. It reopened", "B fell.", "A rose.", question="Why?", title="T"
    )
    assert window.claim_text == "Why? ¶ It shut. It reopened."
    assert window.article_text == "◆ T » A rose. ◆ B fell."
    assert [window.articles[each.article].index for each in window.sentences] == [1, 0]


@pytest.mark.parametrize("position", [0, 200, 400])
def test_the_deciding_sentence_is_read_anywhere_with_its_neighbours(position):
    deciding = f"Rain fell. {CLOSED} That is false."
    [window] = select(CLOSED, " ".join([*FILLER[:position], deciding, *FILLER[position:]]))
    assert deciding in window.article_text


def test_a_list_item_that_is_read_alone_has_its_lead_in():
    items = "\n".join(f"- {text}" for text in [*FILLER, "Candles"])
    [window] = select("Candles are allowed.", f"These are forbidden:\n\n{items}", max_pieces=5)
    assert window.article_text == "◆ ¶ These are forbidden: Candles."


def test_a_long_claim_has_a_window_for_each_run_with_its_own_evidence():
    facts = [f"The {word} shut in {1900 + n}." for n, word in enumerate(WORDS * 4)]
    text = " ".join(facts)
    windows = select(text, " ".join([*FILLER, *facts]))
    assert 1 < len(windows) < len(facts)
    assert [text[slice(*part.span)] for each in windows for part in each.parts] == facts
    for window in windows:
        assert all(part.excerpt.text in window.article_text for part in window.parts)
    assert f"{windows[0].parts[-1].excerpt.text} ¶" in windows[1].claim_text


def test_a_sentence_too_long_for_a_window_is_split_not_cut():
    text = " ".join(f"w{n}" for n in range(190))
    parts = [part for window in select(text, CLOSED) for part in window.parts]
    assert len(parts) > 1
    assert " ".join(text[slice(*part.span)] for part in parts) == text


def test_the_settings_bound_what_is_read():
    [window] = select(CLOSED, *FILLER[:99], CLOSED, max_articles=3)
    assert len(window.articles) == 3
    assert CLOSED in window.article_text
    [window] = select(CLOSED, " ".join([*FILLER[:9], CLOSED]), max_pieces=15)
    assert len(window.sentences) == 2


@pytest.fixture(scope="module")
def skimming(tiny_path, tmp_path_factory):
    """A pipeline whose ranker has learned that evidence holds the claim's words."""
    nlp, rng = spacy.load(tiny_path), Random(0)

    def record():
        text = f"The {' and the '.join(rng.sample(WORDS, 2))} closed."
        articles = [" ".join(rng.sample(FILLER, rng.randint(1, 4))) for _ in range(3)]
        articles[0] = " ".join(rng.sample([articles[0], text], 2))
        start = articles[0].index(text)
        gold = {"article": 0, "start": start, "end": start + len(text), "stance": "supports"}
        return {
            "claim": text,
            "articles": [{"text": x} for x in articles],
            "gold_evidence": [gold],
        }

    model = nlp.get_pipe("ehian").model
    torch.manual_seed(0)
    records = [record() for _ in range(300)]
    model.load_ranker(train_ranker(model, records, tmp_path_factory.mktemp("ranker")))
    return nlp


def windows(nlp, articles, text=CLOSED):
    return nlp.get_pipe("ehian").read_inputs(claim(nlp, text, articles))


def test_the_ranker_finds_every_relevant_article(skimming):
    relevant = [f"The mill and the ferry closed in {n}." for n in range(3)]
    [window] = windows(skimming, [*FILLER[:30], *relevant])
    assert all(text in window.article_text for text in relevant)


_SENTENCES = st.sampled_from(
    [*FILLER[:5], "The mill closed.", "It is false.", "The ferry's s 😀", "x" * 900, "Myth:"]
    + ["\n\n# A long heading on the harbour board and its fares\n", "\n- 7 ", "\nSPEAKER 1: "]
)
_TEXTS = st.lists(_SENTENCES, min_size=1, max_size=40).map(" ".join)
_ARTICLES = st.fixed_dictionaries(
    {"text": _TEXTS, "title": st.sampled_from(["", "The mill"]), "credibility": st.floats(0, 1)}
)


@given(st.lists(_ARTICLES, min_size=1, max_size=9, unique_by=lambda each: each["text"]), _TEXTS)
def test_windows_fit_and_ignore_order_and_credibility(skimming, articles, text):
    found = windows(skimming, articles, text)
    others = windows(skimming, [{**each, "credibility": 0.5} for each in articles[::-1]], text)
    assert [each.article_text for each in found] == [each.article_text for each in others]
    encoder = skimming.get_pipe("ehian").model.encoder
    for window in found:
        assert (
            sum(encoder.count_pieces([window.claim_text, window.article_text]))
            <= TINY_LIMIT - 3
        )
        for sentence in window.sentences:
            assert window.article_text[sentence.offset :].startswith(sentence.excerpt.text)


def test_the_ranker_is_saved_and_pickled(skimming):
    saved = spacy.util.load_model_from_config(skimming.config).from_bytes(skimming.to_bytes())
    for nlp in (saved, pickle.loads(pickle.dumps(skimming))):
        torch.testing.assert_close(
            *(each.get_pipe("ehian").model.ranker.state_dict() for each in (nlp, skimming))
        )


def test_an_article_that_claims_share_is_split_once(nlp, monkeypatch):
    split, seen = sentence_index.split_segments, []
    monkeypatch.setattr(
        sentence_index, "split_segments", lambda text, n: seen.append(text) or split(text, n)
    )
    article = " ".join(FILLER)
    for number in (7, 41):
        [window] = windows(nlp, article, f"Stall {number} sold rope.")
        assert FILLER[number] in window.article_text
    verify(nlp, "The mill closed.", article)
    assert seen == [article]
