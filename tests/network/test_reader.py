"""What the reader's outputs may and may not depend on, with random weights."""

import pytest
import torch

from spacy_ehian.network.reader import Reader, WindowInput
from spacy_ehian.network.settings import EHIANSettings

WIDTH = 6


def make_reader(without=None):
    torch.manual_seed(0)
    settings = EHIANSettings(
        task="stance", width=8, n_heads=2, n_blocks=2, attention_dropout=0.5, without=without
    )
    reader = Reader(settings, WIDTH).eval()
    for parameter in reader.parameters():
        parameter.data.normal_(std=0.4)
    return reader


def make_window(n_parts, article_ids):
    """Each part and sentence has three tokens, and each side has two of context."""

    def owners(count):
        return torch.tensor([-1, -1, *torch.arange(count).repeat_interleave(3)])

    parts, sentences = owners(n_parts), owners(len(article_ids))
    states, credibility = (
        torch.randn(len(parts) + len(sentences), WIDTH),
        torch.rand(max(article_ids) + 1),
    )
    return WindowInput(
        states, parts, sentences, torch.tensor(article_ids), credibility, n_parts
    )


@pytest.mark.parametrize("without", [None, "iil", "gil"])
def test_other_windows_and_padding_do_not_matter(without):
    reader = make_reader(without)
    windows = [make_window(2, [0, 0, 1]), make_window(5, list(range(9))), make_window(1, [0])]
    alone = [reader([window]) for window in windows]
    for found, *expected in zip(reader(windows), *alone, strict=True):
        torch.testing.assert_close(found, torch.cat(expected), atol=1e-4, rtol=1e-4)
    reader(windows).probs[:, 0].sum().backward()
    assert all(w.grad.isfinite().all() for w in reader.parameters() if w.grad is not None)


def test_credibility_reaches_only_the_rule():
    reader, window = make_reader(), make_window(2, [0, 0, 1])
    trusted, doubted = (
        reader([window._replace(credibility=torch.full((2,), c))]) for c in (1.0, 0.0)
    )
    for name in ("unweighted", "article_logits", "sentence_logits", "doubt_logits"):
        assert torch.equal(getattr(trusted, name), getattr(doubted, name))
    torch.testing.assert_close(trusted.probs, trusted.unweighted)
    assert doubted.probs[:, 3].tolist() == pytest.approx([1, 1])


def test_a_title_is_never_matched_as_evidence_and_a_sentence_is():
    reader, window = make_reader(), make_window(1, [0, 1])
    before = reader([window])

    def changed(row):
        states = window.states.index_add(0, torch.tensor([row]), torch.ones(1, WIDTH))
        return not torch.allclose(
            reader([window._replace(states=states)]).unweighted, before.unweighted
        )

    assert (changed(len(window.part_ids)), changed(len(window.states) - 1)) == (False, True)
    assert before.attention[:2].tolist() == [0, 0]
