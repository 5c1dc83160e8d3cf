"""Callbacks for training configs."""

from collections.abc import Callable

from spacy.language import Language


def make_describe(description: str) -> Callable[[Language], Language]:
    """Make a callback that sets the description of the pipeline being trained."""

    def describe(nlp: Language) -> Language:
        nlp.meta["description"] = description
        return nlp

    return describe
