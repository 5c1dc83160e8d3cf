"""Train the weights that ship in the package.

`spacy train` would run the frozen encoder again in every epoch, and choose by one
pooled score. This reads each pair once, and chooses by the mean over the dev parts.
"""

import random
from pathlib import Path
from statistics import mean

import spacy
import typer
from rich.progress import track
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, minibatch, registry
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..encoders.cache import use_cache
from ..encoders.pair import PairEncoder
from ..pipeline import shipped
from ..pipeline.component import ClaimVerifier
from ..pipeline.corpus import read_examples
from ..pipeline.model import pairs_of
from .errors import run
from .evidence_sets import macro_f1, read_part

_CLAIMS_PER_ENCODING = 32


def train(config: Path, corpus: Path, cache: Path, output: Path) -> None:
    """Resumable: an interrupted run finds the states that it has encoded in CACHE."""
    recipe = registry.resolve(load_config(config))["recipe"]
    fix_random_seed(recipe["seed"])
    nlp = spacy.blank("en")
    verifier = nlp.add_pipe("ehian", config={"pretrained": False, "model": recipe["model"]})
    assert isinstance(verifier, ClaimVerifier)
    examples = [
        example
        for name, n_repeats in recipe["repeats"].items()
        for example in list(read_examples(corpus / "mixture" / f"{name}.jsonl", nlp))
        * n_repeats
    ]
    dev = read_part(corpus, "dev", nlp)
    verifier.initialize(lambda: examples, balance=recipe["balance"])
    _encode(verifier, examples, cache)

    network = verifier.model.network
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(recipe["averaging"]))
    best = 0.0
    for epoch in range(1, recipe["max_epochs"] + 1):
        random.shuffle(examples)
        batches = list(minibatch(examples, recipe["batch_size"]))
        losses: dict[str, float] = {}
        for batch in track(batches, f"Epoch {epoch}", transient=True):
            verifier.update(batch, sgd=recipe["optimizer"], losses=losses)
            average.update_parameters(network)

        current = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        network.load_state_dict(average.module.state_dict())
        scores = _score(nlp, dev)
        print(
            f"Epoch {epoch}: loss {losses['ehian'] / len(batches):.3f}, dev macro F1 "
            f"{mean(scores.values()):.3f}",
            *(f"{name} {score:.3f}" for name, score in scores.items()),
            sep=", ",
            flush=True,
        )
        if mean(scores.values()) > best:
            best = mean(scores.values())
            shipped.export(verifier.model, output)
        network.load_state_dict(current)
    print(f"Wrote the weights of the best epoch to {output}")


def _encode(verifier: ClaimVerifier, examples: list[Example], cache: Path) -> None:
    encoder = verifier.model.encoder
    assert isinstance(encoder, PairEncoder)
    use_cache(encoder, cache)
    for batch in track(list(minibatch(examples, _CLAIMS_PER_ENCODING)), "Encoding"):
        parts = [part for eg in batch for part in verifier.read_parts(eg.predicted)]
        encoder.encode(pairs_of(parts), is_train=False)


def _score(nlp: Language, sets: dict[str, list[Doc]]) -> dict[str, float]:
    return {
        name: macro_f1(docs, [doc._.veracity.probs for doc in nlp.pipe(docs)])
        for name, docs in sets.items()
    }


if __name__ == "__main__":
    run(lambda: typer.run(train))
