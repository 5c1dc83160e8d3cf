"""Teach finished weights new kinds of example in minutes, with the encoder frozen.

On the labels of a small sample, the network would forget the rest of its mixture. So on that
sample it is held to the probabilities that it gave before.
"""

from functools import partial
from pathlib import Path
from random import Random

import torch
import typer
from spacy.util import fix_random_seed, load_config
from torch import Tensor
from torch.nn.functional import kl_div, pad

from spacy_ehian.batches import batched
from spacy_ehian.network.layers import safe_log
from spacy_ehian.pipeline import shipped
from spacy_ehian.pipeline.model import Scores
from spacy_ehian.pipeline.reader.model import ReaderModel
from spacy_ehian.report.errors import run

from . import reader
from .learner import Learner
from .train import draw_records, make_reader, read_records

# A part has one verdict and one statement logit, but several articles, sentences and words.
_HEAD_WEIGHTS = (1, 1, 0.3, 0.3, 0.15)


def main(config: Path, corpus: Path, weights: Path) -> None:
    """Rewrite WEIGHTS, which then need calibrating."""
    recipe = load_config(config)["recipe"]
    fix_random_seed(recipe["seed"])
    nlp, model = make_reader(recipe["model"], weights)
    settings = recipe["refit"]

    def encode(passes: dict[str, float], share: float) -> reader.Encoded:
        records = draw_records(corpus, passes, share, Random(recipe["seed"]))
        size = settings["batch_pieces"]
        batches = list(batched(records, len(records), reader.estimate_pieces, size))
        return reader.encode_once(model, partial(read_records, nlp), batches)

    new, kept = encode(settings["passes"], 1), encode(recipe["passes"], settings["kept_share"])
    _refit(model, new, kept, settings)
    shipped.export(model, weights)
    print(f"Wrote {weights}")


def _refit(
    model: ReaderModel, new: reader.Encoded, kept: reader.Encoded, settings: dict
) -> None:
    model.network.eval()
    with torch.no_grad():
        before = [_log_probs(reader.score(model, *batch)) for batch in kept]
    order = [n for _ in range(settings["epochs"]) for n in torch.randperm(len(new))]
    learner = Learner([(model.network.train().parameters(), settings["rate"])], len(order))
    for step, number in enumerate(order, 1):
        losses, held = reader.backpropagate(model, *new[number]), step % len(kept)
        now = _log_probs(reader.score(model, *kept[held]))
        drift = torch.stack(
            [
                weight * kl_div(found, wanted, reduction="sum", log_target=True)
                for weight, found, wanted in zip(_HEAD_WEIGHTS, now, before[held], strict=True)
            ]
        ).sum()
        (settings["kept_weight"] * drift / reader.USUAL_PARTS).backward()
        learner.step(step, [{**losses, "drift": drift.detach()}])


def _log_probs(scores: Scores) -> list[Tensor]:
    output = scores.output
    logits = (
        safe_log(output.unweighted),
        pad(output.statement_logits[:, None], (0, 1)),
        output.article_logits,
        output.sentence_logits,
        pad(output.doubt_logits[:, None], (0, 1)),
    )
    return [each.log_softmax(-1) for each in logits]


if __name__ == "__main__":
    run(lambda: typer.run(main))
