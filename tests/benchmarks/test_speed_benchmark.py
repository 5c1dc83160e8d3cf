"""The speed benchmark compares like with like. Its timings are not tested."""

import pytest
from helpers import ROWS, assert_close, needs_data

from benchmarks import peer, workloads


def test_the_tuned_peer_gives_the_answers_of_the_stock_pipeline(tiny_encoder, monkeypatch):
    from transformers import pipeline

    monkeypatch.setattr(peer, "DEFAULT_ENCODER", tiny_encoder)
    monkeypatch.setattr(peer, "fastest_dtype", lambda device: peer.torch.float32)
    tuned, stock = peer.Nli(), pipeline("text-classification", tiny_encoder, top_k=None)
    tuned.tune(ROWS)
    for row, found in zip(ROWS, tuned(ROWS), strict=True):
        [text] = peer.chunks_of(row["articles"])
        [scores] = stock(
            [{"text": text, "text_pair": row["claim"]}], truncation=True, max_length=96
        )
        assert_close(
            found, {peer._LABELS[each["label"]]: each["score"] for each in scores}, 1e-5
        )


@needs_data
@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_no_input_shares_an_article(corpus, name):
    rows, spare = workloads.inputs(corpus, name, 100)
    assert (len(rows), len(spare)) == (100, 16)
    texts = [text for row in rows + spare for text in {a["text"] for a in row["articles"]}]
    assert len(texts) == len(set(texts))
