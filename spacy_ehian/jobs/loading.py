"""Describe a pipeline without loading it, and load it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..claim_files.source_tables import read_credibility_table
from ..pages.reading import walk
from ..search.collection import check_collection
from ..training.configs import DEFAULT

if TYPE_CHECKING:
    from spacy.language import Language

RETRIEVER = "ehian_retriever"
_SHIPPED = Path(__file__).parent.parent / "pipeline"


def language_code(language: str) -> str:
    """Give spaCy's code for a language, which may have several."""
    from spacy.util import get_lang_class

    try:
        return str(get_lang_class(language).lang)
    except (ImportError, AttributeError) as error:
        raise ValueError(
            f"spaCy does not know the language {language!r}. Give a code such as en or de, or "
            "xx for any other language and for a mixture."
        ) from error


def blank_pipeline(language: str) -> Language:
    import spacy

    language = language_code(language)
    try:
        return spacy.blank(language)
    except ImportError:
        # Some tokenizers need another package. The model reads characters, so any will do.
        tokenizer = {"@tokenizers": "spacy.Tokenizer.v1"}
        return spacy.blank(language, config={"nlp": {"tokenizer": tokenizer}})


@dataclass(frozen=True)
class PipelineSpec:
    """Making one reads its table of sources, and finds the mistakes that need no model."""

    model: str = DEFAULT
    encoder: str | None = None
    sources: Mapping[str, float] | str | Path | None = None
    collection: str | Path | None = None
    page_encoding: str = "utf-8"
    gpu_id: int = -1
    language: str = "en"

    def __post_init__(self) -> None:
        if self.model != DEFAULT and not self._configs():
            raise ValueError(
                f"The pipeline {self.model} is neither a saved one nor an installed one. Give "
                f'a folder that has a config.cfg, or "{DEFAULT}".'
            )
        if self.model != DEFAULT and self.encoder:
            raise ValueError("A saved pipeline holds its own encoder. Leave out --encoder.")
        if self.collection is not None:
            check_collection(Path(self.collection))
        if self.sources is not None:
            object.__setattr__(self, "sources", read_credibility_table(self.sources))

    @property
    def searches(self) -> bool:
        saved = (config.read_text("utf8") for config in self._configs())
        return self.collection is not None or any(f'"{RETRIEVER}"' in text for text in saved)

    def digest(self) -> str:
        """Changes with the weights, the settings and the table of sources."""
        folders = [config.parent for config in self._configs()]
        files = [path for folder in folders for path in walk(folder)]
        is_local = self.encoder is not None and Path(self.encoder).is_dir()
        encoder = list(walk(Path(str(self.encoder)))) if is_local else []
        digest = hashlib.sha256(
            json.dumps(
                [version("spacy-ehian"), self.encoder, self.sources, self.language]
            ).encode()
        )
        shipped = sorted([*_SHIPPED.glob("*.cfg"), *_SHIPPED.glob("*.safetensors")])
        for path in (files or shipped) + encoder:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def absolute(self) -> PipelineSpec:
        """Give the same pipeline for a process with another working folder."""

        def located(name: str) -> str:
            return str(Path(name).resolve()) if Path(name).exists() else name

        return replace(
            self,
            model=self.model if self.model == DEFAULT else located(self.model),
            encoder=self.encoder and located(self.encoder),
            collection=self.collection and located(str(self.collection)),
        )

    def load(self) -> Language:
        import spacy

        from ..pipeline.component import find_verifier

        if self.gpu_id >= 0:
            spacy.require_gpu(self.gpu_id)
        if self.model == DEFAULT:
            nlp = blank_pipeline(self.language)
            config = {"model": {"encoder": {"name": self.encoder}}} if self.encoder else {}
            nlp.add_pipe("ehian", config=config)
        else:
            nlp = spacy.load(self.model, exclude=[RETRIEVER] if self.collection else [])
        verifier = find_verifier(nlp)
        if self.model != DEFAULT:
            verifier.check_language(language_code(self.language))
        if self.sources is not None:
            verifier.credibility = self.sources
        if self.collection is not None:
            for name in [
                n for n, factory in nlp.pipe_factories.items() if factory == RETRIEVER
            ]:
                nlp.remove_pipe(name)
            search = {"collection": str(self.collection), "encoding": self.page_encoding}
            nlp.add_pipe(RETRIEVER, before=verifier.name, config=search)
        return nlp

    def _configs(self) -> list[Path]:
        if self.model == DEFAULT:
            return []
        if (config := Path(self.model, "config.cfg")).is_file():
            return [config]
        package = find_spec(self.model) if self.model.isidentifier() else None
        folders = (package.submodule_search_locations if package else None) or ()
        return [config for folder in folders for config in Path(folder).glob("*/config.cfg")]
