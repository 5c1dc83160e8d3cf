"""The factories. Every `spacy.blank` imports this, so it imports little."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Config, Model

ENGLISH, ANY_LANGUAGE = "en", "xx"

_ENGLISH_CONFIG = Config().from_disk(Path(__file__).with_name("default.cfg"))
_CHANGES = Config().from_disk(Path(__file__).with_name("multilingual.cfg"))
DEFAULT_MODEL = _ENGLISH_CONFIG["model"]
MULTILINGUAL_MODEL = _ENGLISH_CONFIG.merge(_CHANGES)["model"]


class _English(Language):
    """Registers a factory for English without importing spaCy's data for it."""

    lang = ENGLISH


def _register(language: type[Language], model: dict[str, Any]) -> Callable[..., Any]:
    return language.factory(
        "ehian",
        default_config={
            "model": model,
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


# spaCy prefers a language's own defaults, and writes those it used into the pipeline's config.
@_register(_English, DEFAULT_MODEL)
@_register(Language, MULTILINGUAL_MODEL)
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


@Language.factory(
    "ehian_retriever",
    default_config={"collection": None, "n_articles": 5, "encoding": "utf-8", "index": None},
    assigns=["doc._.articles"],
)
def make_retriever(
    nlp: Language,
    name: str,
    collection: str | None,
    n_articles: int,
    encoding: str,
    index: str | None,
) -> Callable[[Doc], Doc]:
    """
    collection: A folder of saved pages, or a JSON Lines file.
    encoding: Of its text and Markdown files.
    index: The folder for saved indexes. By default, the user's cache.
    """
    from ..search.retriever import Retriever

    if collection is None:
        raise ValueError('Name the pages to search: config={"collection": "FOLDER"}.')
    return Retriever(collection, n_articles, encoding, index)
