"""`spacy_ehian.verify`, and the documents of retrieval frameworks."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ARTICLES, CLAIM, ROWS, assert_close, claim, results
from helpers import verify as verify_doc

import spacy_ehian
from spacy_ehian.jobs import one_call

TEXT, METADATA = ARTICLES[0]["text"], {"source": "a.example", "title": "Ferry", "page": 3}


@pytest.fixture
def loads(nlp, monkeypatch):
    """The tiny pipeline stands in for the default one."""
    calls = []
    monkeypatch.setattr(one_call.PipelineSpec, "load", lambda spec: calls.append(spec) or nlp)
    one_call._default_verifier.cache_clear()
    yield calls
    one_call._default_verifier.cache_clear()


def test_many_threads_load_once_and_each_get_their_own_answer(nlp, loads):
    rows = ROWS * 8
    with ThreadPoolExecutor(8) as pool:
        found = list(
            pool.map(lambda row: spacy_ehian.verify(row["claim"], row["articles"]), rows)
        )
    assert len(loads) == 1
    for row, result in zip(rows, found, strict=True):
        assert_close(result, results(verify_doc(nlp, row["claim"], row["articles"])))
        assert result.veracity.label == row["label"]


def test_bad_input_is_named(loads):
    with pytest.raises(ValueError, match="The claim is missing"):
        spacy_ehian.verify(None, ARTICLES)
    assert spacy_ehian.verify(CLAIM, None).veracity.reason == "no_articles"


def langchain():
    from langchain_core.documents import Document

    return Document(page_content=TEXT, metadata=METADATA)


def llama_index():
    from llama_index.core.schema import NodeWithScore, TextNode

    return NodeWithScore(node=TextNode(text=TEXT, metadata=METADATA), score=0.7)


def haystack():
    from haystack import Document

    return Document(content=TEXT, meta=METADATA)


@pytest.mark.parametrize(
    "make",
    [langchain, llama_index, haystack, lambda: {"page_content": TEXT, "metadata": METADATA}],
)
def test_a_frameworks_document_is_an_article(nlp, loads, monkeypatch, make):
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")
    for given in (make(), [make()]):
        [article] = claim(nlp, CLAIM, given)._.articles
        assert (article.text, article.source, article.title) == (TEXT, "a.example", "Ferry")
        assert spacy_ehian.verify(CLAIM, given).veracity.reason is None


def test_no_framework_is_imported():
    script = "import sys, spacy_ehian.schema.claims; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert not any(name in loaded for name in ("langchain", "llama_index", "haystack"))
