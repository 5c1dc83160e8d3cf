"""A corpus reader that, unlike spaCy's own, carries each claim's articles."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from ..claim_files.docs import make_doc
from ..claim_files.reading import read_rows
from ..schema.extensions import copy_inputs


def make_corpus(path: Path | None) -> Callable[[Language], Iterator[Example]]:
    """Make a reader for a claim file, or for a .spacy file made by `spacy-ehian convert`."""
    if path is None:
        raise ValueError("The corpus has no path. Set paths.train and paths.dev.")
    return partial(read_examples, Path(path))


def read_examples(path: Path, nlp: Language) -> Iterator[Example]:
    return map(partial(make_example, nlp), read_docs(path, nlp))


def read_docs(path: Path, nlp: Language) -> Iterator[Doc]:
    """Read Docs with their inputs and gold labels."""
    if path.suffix == ".spacy":
        return DocBin().from_disk(path).get_docs(nlp.vocab)
    return (make_doc(nlp, row) for row in read_rows(path, with_gold=True))


def make_example(nlp: Language, reference: Doc) -> Example:
    predicted = nlp.make_doc(reference.text)
    copy_inputs(reference, predicted)
    return Example(predicted, reference)
