"""Train a pipeline with spaCy's own loop, on a user's labelled claims."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import IO, Any

import spacy
from spacy.language import Language
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, fix_random_seed

from ..claim_files.docs import gold_fields, make_doc
from ..claim_files.json_files import write_lines
from ..files import replacing
from ..pipeline.component import ClaimVerifier, find_verifier
from ..pipeline.model import TrainingCache
from ..pipeline.scorer import score_verdicts
from ..schema.labels import DEFAULT_LABELS, match_label
from ..schema.rows import Row
from .calibration import calibrate
from .corpus import make_example
from .statistics import calibration_error

# Unless the user sets the steps, they are raised to make this many passes over the claims.
_MIN_PASSES = 2
# A new task layer has nothing to forget, and would not learn rare labels unaided.
_NEW_LAYER_RATE, _NEW_LAYER_BALANCE = 0.004, 0.5
_PIPELINE, _STATES = "pipeline", "states"
_LOOP_SETTINGS = (
    "dropout",
    "accumulate_gradient",
    "patience",
    "max_steps",
    "eval_frequency",
    "annotating_components",
    "before_update",
)


def fit(
    nlp: Language, work: Path, cache: TrainingCache, *, gpu_id: int = -1, log: IO[str]
) -> Language:
    """Train an initialized pipeline in the folder `work`, and give its best checkpoint."""
    find_verifier(nlp).model.use_cache(cache)
    train(nlp, work, use_gpu=gpu_id, stdout=log, stderr=log)
    best = spacy.load(work / DIR_MODEL_BEST)
    find_verifier(best).model.use_cache(cache)
    return best


def fit_network(nlp: Language, cache: TrainingCache) -> float:
    """Train as `fit` does, but in place and with no files, and give the best dev score.

    The encoder must be frozen. Saving a large one at each checkpoint would take most of a run.
    """
    model, config = find_verifier(nlp).model, nlp.config.interpolate()
    model.use_cache(cache)
    fix_random_seed(config["training"]["seed"])
    training = registry.resolve(config["training"])
    train_set, dev_set = resolve_dot_names(config, ["corpora.train", "corpora.dev"])
    steps = loop.train_while_improving(
        nlp,
        training["optimizer"],
        loop.create_train_batches(nlp, train_set, training["batcher"], training["max_epochs"]),
        loop.create_evaluation_callback(nlp, dev_set, training["score_weights"]),
        exclude=[],
        **{name: training[name] for name in _LOOP_SETTINGS},
    )
    for _, info, is_best in steps:
        if is_best:
            with nlp.use_params(training["optimizer"].averages):
                score, weights = info["score"], deepcopy(model.network.state_dict())
    model.network.load_state_dict(weights)
    return score


def train_on_rows(
    config: Config,
    train_rows: Sequence[Row],
    dev_rows: Sequence[Row],
    output: Path,
    *,
    max_steps: int | None,
    gpu_id: int,
    say: Callable[[str], None],
) -> dict[str, Any]:
    """Save a calibrated pipeline as `output`, and give its dev scores before and after."""
    _choose_task(config, train_rows, say)
    with _working_folder(output, say) as work:
        for name, rows in (("train", train_rows), ("dev", dev_rows)):
            config["paths"][name] = str(work / f"{name}.jsonl")
            _write(rows, work / f"{name}.jsonl")
        nlp = init_nlp(config, use_gpu=gpu_id)
        verifier = find_verifier(nlp)
        if verifier.model.reads_articles:
            _check_articles(train_rows, dev_rows)
        cache = TrainingCache(work / _STATES)
        verifier.model.use_cache(cache)
        was_trained = verifier.cfg["trained"] and verifier.model.has_layers
        before = _score(nlp, verifier, dev_rows) if was_trained else None
        _choose_steps(nlp.config["training"], len(train_rows), max_steps)
        nlp = fit(nlp, work, cache, gpu_id=gpu_id, log=sys.stderr)
        verifier = find_verifier(nlp)
        examples = (make_example(nlp, make_doc(nlp, row)) for row in dev_rows)
        calibrate(verifier.model, verifier.read_examples(examples))
        scores = {"before": before, "after": _score(nlp, verifier, dev_rows)}
        nlp.config["paths"].update(train=None, dev=None)
        # `nlp.resume_training` does not fill in variables.
        nlp.config["training"] = nlp.config.interpolate()["training"]
        shutil.rmtree(cache.folder, ignore_errors=True)
        nlp.to_disk(work / _PIPELINE)
        # The config is moved last, so that a half-moved folder cannot be loaded as a pipeline.
        for path in sorted(
            (work / _PIPELINE).iterdir(), key=lambda path: path.name == "config.cfg"
        ):
            path.replace(output / path.name)
    return {"train": len(train_rows), "dev": len(dev_rows), **scores}


@contextmanager
def _working_folder(output: Path, say: Callable[[str], None]) -> Iterator[Path]:
    """Give a temporary folder inside the output, and keep it if a failure leaves a checkpoint.

    It lies inside the output because that may be a mounted volume.
    """
    is_new, work = not output.exists(), output / "unfinished"
    work.mkdir(parents=True)
    try:
        yield work
    except BaseException:
        shutil.rmtree(work / _STATES, ignore_errors=True)
        if (work / DIR_MODEL_BEST).exists():
            say(f"Stopped. The best pipeline so far, uncalibrated, is {work / DIR_MODEL_BEST}.")
            raise
        shutil.rmtree(work)
        with suppress(OSError):
            if is_new:
                output.rmdir()
        raise
    shutil.rmtree(work)


def _check_articles(*parts: Sequence[Row]) -> None:
    for rows in parts:
        if not any(row.articles for row in rows):
            raise ValueError(
                f"{rows[0].place} has no articles, nor has any other claim of its part. Give "
                "them articles, or train a system that reads none: cnn or lstm."
            )


def _choose_task(config: Config, rows: Sequence[Row], say: Callable[[str], None]) -> None:
    """Switch the config to the pooled task if the labels are not the default model's."""
    component, labels = config["components"]["ehian"], sorted({row.label for row in rows})
    unknown = [label for label in labels if not match_label(label, DEFAULT_LABELS)]
    if unknown and component["model"].get("task") == "stance":
        say(
            f"The labels {unknown} are not the default model's, so it gets a new task layer. "
            "That ranks evidence, but gives no stances and does not weigh credibility."
        )
        component["model"]["task"] = "pooled"
        schedule = config["training"]["optimizer"]["learn_rate"]
        schedule["initial_rate"] = max(schedule["initial_rate"], _NEW_LAYER_RATE)
        balancing = config["initialize"]["components"]["ehian"]
        balancing["balance"] = max(balancing["balance"], _NEW_LAYER_BALANCE)


def _choose_steps(
    training: MutableMapping[str, Any], n_claims: int, max_steps: int | None
) -> None:
    """Set the number of steps, keeping about as many evaluations as the config has."""
    one_pass = math.ceil(n_claims / training["batcher"]["size"])
    steps = max_steps or max(training["max_steps"], _MIN_PASSES * one_pass)
    n_checks = max(training["max_steps"] // training["eval_frequency"], 1)
    training["eval_frequency"] = max(steps // n_checks, 1)
    # spaCy chooses among the checkpoints that it has scored, so later steps would be wasted.
    training["max_steps"] = steps - steps % training["eval_frequency"]


def _write(rows: Sequence[Row], path: Path) -> None:
    with replacing(path) as file:
        write_lines(map(_as_line, rows), file)


def _as_line(row: Row) -> dict[str, Any]:
    return {"claim": row.claim, "articles": row.articles, **row.info, **gold_fields(row.gold)}


def _score(nlp: Language, verifier: ClaimVerifier, rows: Sequence[Row]) -> dict[str, Any]:
    docs = nlp.pipe(make_doc(nlp, row) for row in rows)
    pairs = [(doc._.claim_gold.label, doc._.veracity) for doc in docs]
    outcomes = [
        (veracity.score, match_label(label, verifier.labels) == veracity.label)
        for label, veracity in pairs
    ]
    error = calibration_error(*zip(*outcomes, strict=True))
    return {**score_verdicts(pairs, verifier.labels), "calibration_error": error}
