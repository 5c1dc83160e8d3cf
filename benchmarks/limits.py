"""Time the default model as articles grow tenfold, up to the limits, or on a long stream."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import spacy
import typer
from spacy.tokens import Doc

from spacy_ehian.schema import claims

from .output import peak_gb, seconds_of, write_results

_N_RUNS = 3
CLAIM = "The Harlow bridge opened in 1932."
WORDS = "the a bridge river town opened crossed in 1950 Harlow mill was near old road".split()


def main(output: Path, stream: int = 0) -> None:
    """Write the times to OUTPUT, with the articles' sizes in characters.

    With --stream, measure only the memory that so many short claims take.
    """
    rng = random.Random(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ehian")

    def prose(n_chars: int) -> str:
        sentences = (" ".join(rng.choices(WORDS, k=12)) for _ in range(n_chars // 40))
        return ". ".join(sentences)[:n_chars]

    def short_lines(n_chars: int) -> str:
        return "\n\n".join(str(rng.randrange(10_000)) for _ in range(n_chars // 5))[:n_chars]

    def make_doc(articles: list[str]) -> Doc:
        doc = nlp.make_doc(CLAIM)
        doc._.articles = articles
        return doc

    def one_claim(n_articles: int, size: int, make_text: Callable = prose) -> Callable:
        return lambda: [make_doc([make_text(size) for _ in range(n_articles)])]

    def short_claims(n_claims: int) -> Iterator[Doc]:
        """Yield claims that each have a new word, which makes a vocab or a cache grow."""
        for number in range(n_claims):
            doc = nlp.make_doc(f"Mill {rng.randrange(10**6)} closed.")
            doc._.articles = [f"{prose(40)[: 12 + number % 24]}."]
            yield doc

    most = claims.MAX_ARTICLE_CHARS
    jobs = {
        **{
            f"{n:,} article{'s' * (n > 1)} of 20,000": one_claim(n, 20_000)
            for n in (1, 10, 100, 1000)
        },
        **{f"1 article of {n:,}": one_claim(1, n) for n in (2000, most // 10, most)},
        f"10 articles of {most:,}": one_claim(10, most),
        f"1 article of {most:,}, one word a line": one_claim(1, most, short_lines),
    }
    if stream:
        jobs = {f"{n:,} short claims": partial(short_claims, n) for n in (stream // 10, stream)}
    nlp(make_doc([prose(2000)]))
    results = {}
    for name, make_docs in jobs.items():
        runs = (nlp.pipe(make_docs()) for _ in range(1 if stream else _N_RUNS))
        # A deque of length 0 consumes the Docs without keeping them.
        seconds = [seconds_of(partial(deque, run, maxlen=0)) for run in runs]
        timing = {} if stream else {"seconds": median(seconds)}
        results[name] = {**timing, "peak_gb": peak_gb()}
        print(name, results[name], flush=True)
    write_results(results, output)


if __name__ == "__main__":
    typer.run(main)
