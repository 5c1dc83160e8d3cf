"""A verdict as a person reads it in a terminal."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from .errors import printable

if TYPE_CHECKING:
    from spacy.tokens import Doc

_COLOURS = {"supported": "green", "refuted": "red", "mixed": "yellow"}
_MAX_SHOWN = 4


def print_verdict(console: Console, doc: "Doc") -> None:
    # Text objects, so that brackets in a user's words are never read as markup.
    veracity = doc._.veracity
    detail = veracity.reason or f"{veracity.score:.2f}"
    heading = Text(
        printable(f"{veracity.label.upper()} ({detail})"),
        style=f"bold {_COLOURS.get(veracity.label, 'default')}",
    )
    console.print(Text.assemble(heading, " ", printable(doc.text)))
    lines = []
    if spans := doc._.questioned[:_MAX_SHOWN]:
        lines.append(", ".join(f'{span.kind}: "{span.text}"' for span in spans))
    for hit in doc._.evidence[:_MAX_SHOWN]:
        source = hit.source or f"article {hit.article}"
        lines.append(
            f'{hit.stance or "evidence"} {hit.score:.2f}: "{hit.text}" '
            f"({source}, credibility {hit.credibility:g})"
        )
    for line in lines:
        console.print(Padding(Text(printable(line)), (0, 0, 0, 2), expand=False))
    console.print()
