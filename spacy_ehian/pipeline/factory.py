"""The "ehian" factory. Every `spacy.blank` imports this, so it imports little."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Config, Model

DEFAULT_MODEL = Config().from_disk(Path(__file__).with_name("default.cfg"))["model"]


@Language.factory(
    "ehian",
    default_config={
        "model": DEFAULT_MODEL,
        "pretrained": True,
        "sources": None,
        "scorer": {"@scorers": "spacy-ehian.VeracityScorer.v1"},
    },
    assigns=["doc._.veracity", "doc._.evidence", "doc._.questioned"],
    default_score_weights={
        "veracity_macro_f1": 1.0,
        "veracity_micro_f1": 0.0,
        "veracity_accuracy": None,
        "veracity_per_label": None,
        "veracity_scored": None,
        "veracity_abstained": None,
    },
)
def make_ehian(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: bool,
    sources: dict[str, Any] | str | None,
    scorer: Callable[..., dict[str, Any]] | None,
) -> TrainablePipe:
    """
    pretrained: Start from the shipped weights, if they fit the model.
    sources: Credibility by domain: a mapping, or the path of a CSV file.
    """
    from .component import ClaimVerifier

    return ClaimVerifier(
        nlp.vocab, model, name, pretrained=pretrained, sources=sources, scorer=scorer
    )
