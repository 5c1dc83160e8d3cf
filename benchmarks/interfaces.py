"""Time a cold start, and each interface on a small input and on ten times as much."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
import srsly
import typer
from datasets import Dataset

from spacy_ehian import Annotator, verify
from spacy_ehian.encoders.hub import DEFAULT_ENCODER

from .output import run_python, seconds_of, write_results
from .speed import Default
from .workloads import draft, read_claims

_SIZES = (20, 200)
_N_COLD = 3
_CLAIM, _ARTICLE = "The Harlow bridge opened in 1932.", "The Harlow bridge opened in May 1936."
_FIRST_VERDICTS = {
    "default": f"""
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("ehian")
doc = nlp.make_doc({_CLAIM!r})
doc._.articles = [{_ARTICLE!r}]
nlp(doc)""",
    "stock": f"""
from transformers import pipeline
peer = pipeline("text-classification", {DEFAULT_ENCODER!r}, dtype="float32")
peer({{"text": {_ARTICLE!r}, "text_pair": {_CLAIM!r}}})""",
}
_IMPORT = """
import sys, time, spacy
started = time.perf_counter()
import spacy_ehian.pipeline.factory
print(time.perf_counter() - started)
timed = set(sys.modules)
spacy.blank("en")
assert not [name for name in sys.modules.keys() - timed if name.startswith("spacy_ehian")]"""


def main(
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/interfaces.json"),
) -> None:
    """The claims are HealthVer's: short ones leave the least for overhead to hide behind."""
    rows = [
        {key: row[key] for key in ("claim", "articles", "label")}
        for row in read_claims(corpus, "evidence/healthver")
    ]
    results: dict = {"claims": list(_SIZES), "seconds": {}, **_starting()}
    with TemporaryDirectory() as folder:
        default, work = Default(), Path(folder)
        default(rows[-8:])
        default.nlp.to_disk(work / "saved")
        results["load_saved_seconds"] = seconds_of(partial(spacy.load, work / "saved"))
        for name, prepare in _interfaces(default, work).items():
            results["seconds"][name] = [seconds_of(prepare(rows[:size])) for size in _SIZES]
            print(name, results["seconds"][name], flush=True)
        results["check_draft"] = {
            f"{scale:g} times": _check(draft(corpus, scale), work / str(scale))
            for scale in (0.1, 1, 5)
        }
    write_results(results, output)


def _interfaces(default: Default, work: Path) -> dict[str, Callable]:
    """Each takes rows, and gives what is to be timed."""
    nlp, annotator = default.nlp, Annotator()
    verify(_CLAIM, _ARTICLE)
    annotator({"claim": [_CLAIM], "article": [_ARTICLE]})

    def pipe(rows: list[dict], **options: int) -> Callable:
        return lambda: list(nlp.pipe(map(default.make_doc, rows), **options))

    def mapped(rows: list[dict]) -> Callable:
        data = Dataset.from_list(rows)
        return partial(
            data.map, annotator, batched=True, features=annotator.features(data.features)
        )

    def command(name: str, suffix: str, *more: str, times: int = 1) -> Callable:
        def prepare(rows: list[dict]) -> Callable:
            srsly.write_jsonl(work / "in.jsonl", islice(cycle(rows), times * len(rows)))
            target = work / f"{name}{len(more)}-{len(rows)}{suffix}"
            paths = [work / "in.jsonl", *["--output"] * (name != "convert"), target]
            return partial(run_python, "-m", "spacy_ehian", name, *paths, *more)

        return prepare

    return {
        "nlp(doc)": lambda rows: lambda: [nlp(default.make_doc(row)) for row in rows],
        "verify": lambda rows: lambda: [verify(row["claim"], row["articles"]) for row in rows],
        "nlp.pipe": pipe,
        "nlp.pipe, two processes": partial(pipe, n_process=2, batch_size=10),
        "datasets.map": mapped,
        "annotate": command("annotate", ".jsonl"),
        "annotate --ray local": command("annotate", ".jsonl", "--ray", "local"),
        "convert, 100 times the claims": command("convert", ".spacy", times=100),
        "train": command("train", ""),
    }


def _check(record: dict, folder: Path) -> dict:
    """Time the command on a draft and a folder of its sources."""
    (folder / "sources").mkdir(parents=True)
    (folder / "draft.txt").write_text(record["claim"], "utf8")
    for number, article in enumerate(record["articles"]):
        (folder / "sources" / f"{number}.txt").write_text(article["text"], "utf8")
    paths = folder / "draft.txt", folder / "sources", "--output", folder / "out.jsonl"
    seconds = seconds_of(partial(run_python, "-m", "spacy_ehian", "check", *paths))
    n_statements = len(list(srsly.read_jsonl(folder / "out.jsonl")))
    return {"statements": n_statements, "pages": len(record["articles"]), "seconds": seconds}


def _starting() -> dict:
    seconds: dict[str, list[float]] = {name: [] for name in _FIRST_VERDICTS}
    for _ in range(_N_COLD):
        for name, script in _FIRST_VERDICTS.items():
            seconds[name].append(seconds_of(partial(run_python, "-c", script)))
    return {
        "first_verdict_seconds": {name: median(each) for name, each in seconds.items()},
        "added_to_spacy_blank_seconds": float(run_python("-c", _IMPORT)),
    }


if __name__ == "__main__":
    typer.run(main)
