"""Train and score one system on one fold."""

import io
import resource
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from spacy.training.initialize import init_nlp

from spacy_ehian.claim_files.reading import read_rows
from spacy_ehian.jobs.job import verified
from spacy_ehian.pipeline.component import find_verifier
from spacy_ehian.pipeline.model import TrainingCache
from spacy_ehian.pipeline.scorer import score_verdicts
from spacy_ehian.training.audit import audit
from spacy_ehian.training.corpus import read_docs
from spacy_ehian.training.fitting import fit

from .plan import Run
from .replies import rank_replies

# The folds share their claims, so each process keeps a cache for each way of reading them.
_CACHES: dict[tuple, TrainingCache] = {}


def train_and_score(run: Run, corpus: Path) -> dict:
    started, folder = time.process_time(), corpus / run.task / str(run.fold)
    config = run.config()
    config["paths"].update({part: str(folder / f"{part}.jsonl") for part in ("train", "dev")})
    nlp = init_nlp(config)
    model = find_verifier(nlp).model
    reading = model.selector, model.encoder.name, model.system.reads_whole_claims
    cache = _CACHES.setdefault(reading, TrainingCache(corpus / "states"))
    with TemporaryDirectory(dir=corpus) as work:
        nlp = fit(nlp, Path(work), cache, log=io.StringIO())
    return {
        "fold": run.fold,
        "config": run.digest(),
        "dev_macro_f1": nlp.meta["performance"]["veracity_macro_f1"],
        **_score(nlp, run, folder / "test.jsonl"),
        "core_seconds": round(time.process_time() - started),
        "process_peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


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
