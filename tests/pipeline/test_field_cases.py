"""Inputs that broke similar tools. Those that need a reader are in test_default_model."""

import copy
import gc
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import torch
from helpers import (
    ARTICLES,
    CLAIM,
    ROOT,
    SAMPLE,
    TINY_LIMIT,
    assert_close,
    assert_exact_offsets,
    claim,
    python,
    results,
    sample_docs,
    tiny_config,
    train,
    verify,
)
from spacy import displacy
from spacy.tokens import Doc, DocBin
from spacy.util import ignore_error

from spacy_ehian.claim_files.reading import read_rows
from spacy_ehian.training.corpus import make_example

NAMES = ["articles", "claim_info", "veracity", "evidence", "questioned"]


@pytest.fixture(scope="module")
def ranker(tiny_encoder):
    """A pipeline that shows evidence from every article, whatever the article says."""
    return train(tiny_config(tiny_encoder, task="pooled"), 3)


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(doc.vocab))


def through_displacy(doc):
    assert "Quillon" in displacy.render(doc, style="dep")
    return doc


@pytest.mark.parametrize(
    "route",
    [
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        through_docbin,
        lambda doc: Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(NAMES)))),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
        copy.deepcopy,
        through_displacy,
    ],
)
@pytest.mark.filterwarnings("ignore:.*W005")
def test_annotated_docs_survive(nlp, route):
    doc = sample_docs(nlp)[1]
    doc._.claim_info = {"speaker": "Ida"}
    expected = [nlp(doc)._.get(name) for name in NAMES]
    assert all(expected)
    assert [route(doc)._.get(name) for name in NAMES] == expected
    assert route(doc)._.evidence[0].words[0].start == doc._.evidence[0].words[0].start
    assert pickle.loads(pickle.dumps(expected)) == expected


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_two_processes_after_a_call_in_the_parent(tiny_path, method):
    script = f"""
import multiprocessing, spacy, torch
from helpers import assert_close, results, sample_docs
multiprocessing.set_start_method({method!r})
torch.set_num_threads(2)
nlp = spacy.load({str(tiny_path)!r})
def docs():
    return [doc for _ in range(20) for doc in sample_docs(nlp)]
torch.rand(500, 500).exp() @ torch.rand(500, 500)
expected = [results(doc) for doc in nlp.pipe(docs())]
assert_close([results(doc) for doc in nlp.pipe(docs(), n_process=2, batch_size=60)], expected)
"""
    python("-c", script, cwd=ROOT / "tests")


def test_one_failing_claim_mid_batch(nlp):
    nlp.set_error_handler(ignore_error)
    docs = sample_docs(nlp)
    docs.insert(2, claim(nlp, "word " * 40_001))
    found = list(nlp.pipe(zip(docs, range(7), strict=True), as_tuples=True))
    assert [context for _, context in found] == [0, 1, 3, 4, 5, 6]
    assert all(doc.text == docs[context].text and doc._.veracity for doc, context in found)


@pytest.mark.parametrize("in_zone", [False, True])
def test_100_000_articles_of_unique_words_leave_nothing_behind(nlp, in_zone):
    def run(batch):
        articles = [f"a{batch}x{n} b{batch}y{n}." for n in range(1000)]
        if not in_zone:
            return verify(nlp, CLAIM, articles)._.veracity.reason
        with nlp.memory_zone():
            return verify(nlp, CLAIM, articles)._.veracity.reason

    def sizes():
        gc.collect()
        return len(nlp.vocab.strings), sys.getallocatedblocks()

    # Enough to fill the cache of recent articles, which is bounded.
    for batch in range(-5, 0):
        run(batch)
    n_strings, n_blocks = sizes()
    assert {run(batch) for batch in range(100)} == {None}
    assert sizes()[0] == n_strings
    assert sizes()[1] - n_blocks < 10_000


def test_articles_as_context_or_set_too_late(nlp):
    with pytest.warns(UserWarning, match="no articles"):
        [(as_context, _)] = nlp.pipe([(CLAIM, {"articles": ARTICLES})], as_tuples=True)
    too_late = nlp(CLAIM)
    too_late._.articles = ARTICLES
    for doc in (as_context, too_late):
        veracity = doc._.veracity
        assert (veracity.label, veracity.score, veracity.reason) == (
            "unverified",
            1,
            "no_articles",
        )
        assert doc._.evidence == doc._.questioned == ()


EMPTY = [
    *[(blank, ARTICLES, "empty_claim") for blank in ("", "\n\r\n", "\u200b\u200d\ufeff")],
    *[(CLAIM, blank, "no_articles") for blank in ([], [""], ["\n\n", "\u200b\u2060"])],
]


@pytest.mark.parametrize(("text", "articles", "reason"), EMPTY)
def test_empty_input_first_last_and_alone(nlp, text, articles, reason):
    expected = [results(doc) for doc in nlp.pipe(sample_docs(nlp))]
    empty = [claim(nlp, text, articles) for _ in range(3)]
    found = list(nlp.pipe([empty[0], *sample_docs(nlp), empty[1]]))
    assert [results(doc) for doc in found[1:-1]] == expected
    nlp(empty[2])
    assert {(doc._.veracity.label, doc._.veracity.reason) for doc in empty} == {
        ("unverified", reason)
    }


def test_blank_input_in_training_gives_no_nan(nlp):
    examples = []
    for text, articles, _ in [*EMPTY, (CLAIM, ["\u200b", "\n", *ARTICLES], None)]:
        reference = claim(nlp, text, articles)
        reference._.claim_gold = {"label": "refuted", "evidence": []}
        examples.append(make_example(nlp, reference))
    assert nlp.update(examples[:-1]) == {"ehian": 0}
    assert 0 < nlp.update(examples)["ehian"] < float("inf")
    assert all(p.isfinite().all() for p in nlp.get_pipe("ehian").model.network.parameters())


def test_1_3_and_40_articles_in_one_batch(ranker, nlp):
    def docs(pipeline):
        return [
            claim(pipeline, CLAIM, [f"The ferry has {'many ' * i}batteries." for i in range(n)])
            for n in (1, 3, 40)
        ]

    def by_place(doc):
        return sorted(doc._.evidence, key=lambda hit: (hit.article, hit.start))

    for pipeline in (ranker, nlp):
        for batched, alone in zip(pipeline.pipe(docs(pipeline)), docs(pipeline), strict=True):
            assert_close(batched._.veracity, pipeline(alone)._.veracity)
            assert_close(
                *([{**hit, "words": None} for hit in by_place(d)] for d in (batched, alone))
            )


def read_passage(nlp, *args):
    [window] = nlp.get_pipe("ehian").read_inputs(claim(nlp, *args))
    return window.article_text


@pytest.mark.parametrize(
    "noise",
    ["\\" * 600 + " ", "https://a.example/" + "a/1?" * 1250 + " ", "\n" * 5000, "buy " * 5000],
    ids=["backslashes", "url", "blank lines", "one word"],
)
def test_noise_neither_overflows_the_encoder_nor_hides_what_follows(nlp, noise):
    assert "ferry runs on battery power" in read_passage(nlp, CLAIM, noise + CLAIM)
    for doc in (verify(nlp, CLAIM, noise + CLAIM), verify(nlp, noise + CLAIM, CLAIM)):
        assert doc._.veracity.reason is None
        assert_exact_offsets(doc)


def test_a_tokenizer_that_states_no_length_limit(nlp, tiny_encoder):
    from transformers import AutoTokenizer

    assert AutoTokenizer.from_pretrained(tiny_encoder).model_max_length > 1e9
    assert nlp.get_pipe("ehian").model.encoder.max_pieces == TINY_LIMIT
    long = " ".join(f"The ferry made {n} trips." for n in range(300))
    assert verify(nlp, CLAIM, long)._.veracity.reason is None


@pytest.mark.parametrize(
    "sentence",
    [
        "“The ferry’s batteries” are  new.",
        "The 🚢 ferry 👩‍👩‍👧 is new.",
        "The cafe\u0301 ferry İs nai\u0308ve.",
        "The ferry\r\nruns on batteries.",
        "渡轮使用电池。",
    ],
)
def test_evidence_is_in_the_users_own_characters(ranker, sentence):
    doc = verify(ranker, CLAIM, f"\ufeff\r\n\r\n  {sentence}\r\n")
    assert [hit.text for hit in doc._.evidence] == [sentence]
    assert_exact_offsets(doc)


def test_a_lone_surrogate_has_its_line_named(tmp_path):
    path = tmp_path / "claims.jsonl"
    path.write_text(SAMPLE.read_text() + r'{"claim": "x", "articles": ["Cut \ud83d"]}')
    with pytest.raises(ValueError, match=r"line 7: Article 1's text.*ud83d.*position 4"):
        list(read_rows(path, with_gold=False))


def test_the_same_sentence_twice(ranker):
    doc = verify(ranker, CLAIM, f"{CLAIM} {CLAIM}")
    assert sorted(hit.start for hit in doc._.evidence) == [0, len(CLAIM) + 1]
    assert_exact_offsets(doc)


def test_add_pipe_needs_no_import_and_blank_stays_light():
    script = """
import sys, spacy
nlp = spacy.blank("en")
assert not spacy.tokens.Doc.has_extension("evidence")
assert "spacy_ehian.pipeline.component" not in sys.modules and "datasets" not in sys.modules
assert nlp.add_pipe("ehian").labels == ("supported", "refuted", "mixed", "unverified")
"""
    assert python("-c", script).stderr == ""


def test_two_pipelines_in_a_process(nlp, ranker):
    first = results(verify(nlp))
    assert results(verify(ranker)) != first
    assert results(verify(nlp)) == first


def test_a_users_own_evidence_extension(nlp):
    Doc.set_extension("evidence", default=None, force=True)
    try:
        doc = claim(nlp)
        doc._.evidence = "mine"
        for action in (lambda: spacy.blank("en").add_pipe("ehian"), lambda: nlp(doc)):
            with pytest.raises(ValueError, match=r"doc\._\.evidence.*Rename"):
                action()
        assert doc._.evidence == "mine"
    finally:
        Doc.remove_extension("evidence")
        spacy.blank("en").add_pipe("ehian")


def test_saved_in_one_precision_and_loaded_in_another(nlp, tiny_path, tmp_path):
    key = "components.ehian.model.encoder.precision"
    expected = results(verify(nlp))
    halved = spacy.load(tiny_path, config={key: "bfloat16"})
    assert_close(verify(halved)._.veracity, expected["veracity"], 0.02)
    assert results(verify(halved)) != expected
    halved.to_disk(tmp_path)
    assert results(verify(spacy.load(tmp_path, config={key: "float32"}))) == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_saved_on_the_cpu_and_loaded_on_a_gpu(nlp, tiny_path):
    pytest.importorskip("cupy")
    expected = verify(nlp)._.veracity
    try:
        spacy.require_gpu()
        loaded = spacy.load(tiny_path)
        assert next(loaded.get_pipe("ehian").model.network.parameters()).is_cuda
        assert_close(verify(loaded)._.veracity, expected, 1e-3)
    finally:
        spacy.require_cpu()


def test_load_in_one_thread_and_predict_in_two_others(tiny_path):
    with ThreadPoolExecutor(1) as loader:
        nlp = loader.submit(spacy.load, tiny_path).result()
    expected = results(verify(nlp))
    docs = [claim(nlp) for _ in range(200)]
    with ThreadPoolExecutor(2) as pool:
        for doc in pool.map(nlp, docs):
            assert_close(results(doc), expected, 1e-6)
