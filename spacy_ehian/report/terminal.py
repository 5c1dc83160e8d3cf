"""Verdicts and scores as a person reads them in a terminal."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import IO, Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ..schema.labels import SUPPORTED, meaning_of
from ..schema.rows import Row
from .errors import printable
from .summaries import (
    REASON_HINTS,
    citation_lines,
    closest_lines,
    evidence_lines,
    questioned_line,
)

_COLOURS = {"supported": "green", "refuted": "red", "mixed": "yellow"}
_SPOILED = {
    "other_claim": "with another claim",
    "other_articles": "with another claim's articles",
    "no_sources": "without sources",
    "cues_masked": "without cue words, such as hoax",
}


def print_verdict(
    row: Row, result: Mapping[str, Any], file: IO[str] | None = None, place: str = ""
) -> None:
    if veracity := result["veracity"]:
        label, detail = veracity["label"], veracity["reason"] or f"{veracity['score']:.2f}"
        heading = f"{label.upper()} ({detail})"
        articles = result.get("articles", row.articles)
        lines = [
            questioned_line(result["questioned"]),
            *evidence_lines(result),
            *closest_lines(veracity, articles),
            *citation_lines(veracity),
            REASON_HINTS.get(veracity["reason"], ""),
        ]
    else:
        label, heading, lines = "error", "ERROR", [result["error"]]
    # Lines are printed as Text objects, so that a user's brackets are never read as markup.
    console = Console(file=file, highlight=False)
    style = f"bold {_COLOURS.get(label, 'default')}"
    console.print(Text.assemble(place, (printable(heading), style), " ", printable(row.claim)))
    for line in filter(None, lines):
        console.print(Padding(Text(printable(line)), (0, 0, 0, 2), expand=False))
    console.print()


def print_draft(
    name: str,
    statements: Sequence[tuple[Row, Mapping[str, Any]]],
    failing: Sequence[bool],
    n_passed_over: int,
) -> None:
    """List the statements that need attention, and count them all."""
    for (row, result), fails in zip(statements, failing, strict=True):
        veracity = result["veracity"]
        if fails or meaning_of(veracity["label"]) != SUPPORTED or citation_lines(veracity):
            places = (
                f"{key} {row.fields[key]}: " for key in ("line", "page") if key in row.fields
            )
            print_verdict(row, result, place="".join(places))
    labels = Counter(result["veracity"]["label"] for _, result in statements)
    counts = ", ".join(f"{n:,} {label}" for label, n in labels.most_common())
    summary = f"{name} has {_count(len(statements), 'statement')}{counts and ': '}{counts}."
    skipped = f"Passed over {_count(n_passed_over, 'sentence')} with nothing to check."
    print(printable(f"{summary} {skipped}"))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_audit(scores: dict[str, Any]) -> None:
    def line(name: str, macro_f1: float | None, detail: str = "") -> None:
        print(f"{name:<34}{_figure(macro_f1):>8}  {detail}".rstrip())

    print(f"{'macro F1':>42}")
    line("as given", scores["as_given"]["macro_f1"], f"{scores['as_given']['claims']:,} claims")
    line("by chance", scores["chance"])
    for key, name in _SPOILED.items():
        if (changed := scores[key]) is None:
            line(name, None, "nothing to change")
        else:
            low, high = changed["fall_95_percent_interval"]
            line(name, changed["macro_f1"], f"a fall of {low:.3f} to {high:.3f} (95% interval)")
    for key, name in (
        ("leaked", "where articles hold cue words"),
        ("clean", "where they do not"),
    ):
        line(name, scores[key]["macro_f1"], f"{scores[key]['claims']:,} claims")
    print(f"\n{scores['statement']}")


def print_training(scores: dict[str, Any]) -> None:
    print(f"Trained on {scores['train']:,} claims. On the {scores['dev']:,} dev claims:")
    print(f"{'before':>26}{'after':>8}")
    names = {
        "macro_f1": "macro F1",
        "accuracy": "accuracy",
        "calibration_error": "calibration error",
    }
    for key, name in names.items():
        before, after = ((scores[when] or {}).get(key) for when in ("before", "after"))
        print(f"{name:<18}{_figure(before):>8}{_figure(after):>8}")
    print("These claims also chose the checkpoint and the temperature, so test on others.")


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
