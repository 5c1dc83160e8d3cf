"""Time the default model at the input limits and on a stream, with its peak memory."""

import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
import srsly
import typer
from spacy.tokens import Doc

from spacy_ehian.reading import claims

CLAIM = "The Harlow bridge opened in 1932."
WORDS = "the a bridge river town opened crossed in 1950 Harlow mill was near old road".split()


def main(output: Path, n_streamed: int = 1000) -> None:
    rng = random.Random(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian")
    nlp.initialize()

    def prose(n_chars: int) -> str:
        sentences = (" ".join(rng.choices(WORDS, k=12)) for _ in range(n_chars // 40))
        return ". ".join(sentences)[:n_chars]

    def short_lines(n_chars: int) -> str:
        return "\n\n".join(str(rng.randrange(10_000)) for _ in range(n_chars // 5))[:n_chars]

    def make_doc(articles: list[str]) -> Doc:
        doc = nlp.make_doc(CLAIM)
        doc._.articles = articles
        return doc

    def at_limit(n_articles: int, make_text: Callable[[int], str]) -> list[Doc]:
        size = claims.MAX_TOTAL_CHARS // n_articles
        return [make_doc([make_text(size) for _ in range(n_articles)])]

    def stream(n_claims: int) -> Iterator[Doc]:
        return (make_doc([prose(rng.randrange(60, 200))]) for _ in range(n_claims))

    jobs = {
        f"{n_streamed // 10} short claims": lambda: stream(n_streamed // 10),
        f"{n_streamed} short claims": lambda: stream(n_streamed),
        "12 claims, 4 pages each": lambda: [
            make_doc([prose(5000) for _ in range(4)]) for _ in range(12)
        ],
        "1,000 articles of 20,000 characters": lambda: at_limit(claims.MAX_ARTICLES, prose),
        "10 articles of 2,000,000 characters": lambda: at_limit(10, prose),
        "the same, one word a line": lambda: at_limit(10, short_lines),
    }
    results = {}
    for name, make_docs in jobs.items():
        docs = make_docs()
        start = time.perf_counter()
        for _ in nlp.pipe(docs):
            pass
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_bytes = peak if sys.platform == "darwin" else peak * 1024
        results[name] = {"seconds": round(seconds, 1), "peak_gb": round(peak_bytes / 1e9, 2)}
        print(name, results[name], flush=True)
    srsly.write_json(output, results)


if __name__ == "__main__":
    typer.run(main)
