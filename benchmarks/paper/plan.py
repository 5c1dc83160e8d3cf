"""Which systems are trained on which folds, and with what config."""

from collections.abc import Iterator
from typing import NamedTuple

from thinc.api import Config

from scripts.corpora.popat import N_FOLDS, TASKS
from scripts.corpora.records import stable_hash
from spacy_ehian.network.fusions import FUSIONS, GATED_AFFINE
from spacy_ehian.network.settings import ABLATIONS
from spacy_ehian.training.configs import compose

BENCHMARK = "configs/benchmark.cfg"
MAIN = (
    "svm",
    "cnn",
    "lstm",
    "declare",
    "han",
    "han-ba",
    "defend",
    "ehian",
    "ehian-bert",
    "linear",
    "ehian-best",
    "ehian-bert-best",
)
PAPER_TASKS = ("snopes", "politifact3")

# Each variant has the system that it starts from, and the model settings that it changes.
STATIC_VARIANTS = {
    **{f"ehian-no-{part}": ("ehian", {"without": part}) for part in ABLATIONS},
    **{f"ehian-{f}": ("ehian", {"fusion": f}) for f in FUSIONS if f != GATED_AFFINE},
}
CONTEXTUAL_VARIANTS = {
    **{f"ehian-bert-no-{part}": ("ehian-bert", {"without": part}) for part in ABLATIONS},
    "ehian-bert-concatenation": ("ehian-bert", {"fusion": "concatenation"}),
}
VARIANTS = STATIC_VARIANTS | CONTEXTUAL_VARIANTS


class Run(NamedTuple):
    task: str
    system: str
    fold: int

    def config(self) -> Config:
        name, changes = VARIANTS.get(self.system, (self.system, {}))
        config = compose(name, BENCHMARK)
        config["components"]["ehian"]["model"].update(changes)
        return config

    def digest(self) -> str:
        """Give a hash of the config. A recorded run is done again if it has changed."""
        return stable_hash(self.config().to_str(interpolate=False))[:12]

    @property
    def is_audited(self) -> bool:
        return self.fold == 0 and self.system in MAIN and self.task in TASKS


def planned_runs() -> Iterator[Run]:
    """Yield every run, the headline systems first, in case the benchmark is stopped."""
    groups = [
        (TASKS, MAIN, N_FOLDS),
        (("rumoureval",), ("defend",), N_FOLDS),
        (PAPER_TASKS, VARIANTS, N_FOLDS),
        (PAPER_TASKS, ("ehian-full",), 1),
    ]
    for tasks, systems, n_folds in groups:
        for fold in range(n_folds):
            yield from (Run(task, system, fold) for task in tasks for system in systems)
