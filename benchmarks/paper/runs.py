"""Train and score one system on one fold."""

import resource
import time
from functools import partial
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.training.initialize import init_nlp

from spacy_ehian.claim_files.reading import read_rows
from spacy_ehian.jobs.job import verified
from spacy_ehian.pipeline.component import find_verifier
from spacy_ehian.pipeline.model import TrainingCache
from spacy_ehian.pipeline.scorer import score_verdicts
from spacy_ehian.training.audit import audit
from spacy_ehian.training.corpus import read_docs
from spacy_ehian.training.fitting import fit_network

from .plan import Run
from .replies import rank_replies

# The folds share their claims, so each process keeps a cache for each way of reading them.
_CACHES: dict[tuple, TrainingCache] = {}


def start_worker(gpu_id: int) -> None:
    torch.set_num_threads(1)
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)


def train_and_score(run: Run, corpus: Path) -> dict:
    started, folder = time.process_time(), corpus / run.task / str(run.fold)
    config = run.config()
    config["paths"].update({part: str(folder / f"{part}.jsonl") for part in ("train", "dev")})
    nlp = init_nlp(config)
    dev_score = fit_network(nlp, cache_for(nlp, corpus))
    return {
        "fold": run.fold,
        "config": run.digest(),
        "dev_macro_f1": dev_score,
        **_score(nlp, run, folder / "test.jsonl"),
        "device": find_verifier(nlp).model.network.temperature.device.type,
        "core_seconds": round(time.process_time() - started),
        "process_peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


def cache_for(nlp: Language, corpus: Path) -> TrainingCache:
    model = find_verifier(nlp).model
    encoder = model.encoder
    reading = model.selector, encoder.name, encoder.fingerprint, model.system.reads_whole_claims
    return _CACHES.setdefault(reading, TrainingCache(corpus / "states"))


def _score(nlp: Language, run: Run, path: Path) -> dict:
    docs = list(nlp.pipe(read_docs(path, nlp)))
    pairs = ((doc._.claim_gold.label, doc._.veracity) for doc in docs)
    scores = score_verdicts(pairs, find_verifier(nlp).labels)
    del scores["accuracy"]
    if run.task == "rumoureval":
        scores["ndcg"] = rank_replies(docs)
    if run.is_audited:
        scores["audit"] = audit(partial(verified, nlp), list(read_rows(path, with_gold=True)))
    return scores
