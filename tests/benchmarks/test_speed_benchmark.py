"""The speed benchmark compares like with like. Its timings are not tested."""

from helpers import ROWS, assert_close, needs_data

from benchmarks import peer, workloads


def test_both_forms_of_the_peer_give_the_same_answers(tiny_encoder, monkeypatch):
    monkeypatch.setattr(peer, "DEFAULT_ENCODER", tiny_encoder)
    monkeypatch.setattr(peer, "CHUNK_WORDS", 5)
    monkeypatch.setattr(peer, "fastest_dtype", lambda device: peer.torch.float32)
    rows = [
        {
            **row,
            "articles": [x if isinstance(x, dict) else {"text": x} for x in row["articles"]],
        }
        for row in ROWS
    ]
    stock = peer.Stock()(rows)
    assert len({own["supported"] for own in stock}) == len(rows)
    assert_close(peer.Tuned()(rows), stock, 1e-6)


@needs_data
def test_no_round_repeats_a_claim(evidence_corpus):
    found = workloads.rounds(evidence_corpus, 3, 1)
    for rounds in found.values():
        ids = [row["id"] for rows in rounds for row in rows]
        assert len(ids) == len(set(ids)) == 3 * len(rounds[0])
    given = {row["id"]: row for row in workloads.read_claims(evidence_corpus, "scifact")}
    for [row] in found["30 articles"]:
        assert len(row["articles"]) == 30
        assert all(article in row["articles"] for article in given[row["id"]]["articles"])
