"""`spacy_ehian.verify`: one call, with no pipeline to build."""

import threading
from functools import cache

from ..pipeline.component import ClaimVerifier, find_verifier
from ..pipeline.factory import ANY_LANGUAGE, ENGLISH
from ..schema.claims import check_articles, check_info
from ..schema.extensions import Result, as_result
from .loading import PipelineSpec, language_code

_LOADING = threading.Lock()


def verify(
    claim: str, articles: object, *, question: str | None = None, lang: str = "en"
) -> Result:
    """Say what the articles say about a text. Any number of threads may call this.

    articles: Strings, mappings, or the documents of LangChain, LlamaIndex or Haystack.
    lang: Any code but "en" chooses the multilingual model; "xx" is for a mixture.
    RETURNS: A mapping with `veracity`, `evidence` and `questioned`, which are also attributes.
    """
    checked = check_articles([] if articles is None else articles)
    with _LOADING:
        # All other languages share one model, so that it is in memory once.
        verifier = _default_verifier(
            ENGLISH if language_code(lang) == ENGLISH else ANY_LANGUAGE
        )
    [verdict] = verifier.verify(
        [verifier.make_claim(claim, checked, check_info({"question": question}))]
    )
    return as_result(verdict.results())


@cache
def _default_verifier(language: str) -> ClaimVerifier:
    return find_verifier(PipelineSpec(language=language).load())
