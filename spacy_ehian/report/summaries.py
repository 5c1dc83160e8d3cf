"""A claim's results in a few words, for a terminal or a table's cells."""

from collections.abc import Mapping, Sequence
from typing import Any

TABLE_COLUMNS = (
    "veracity_label",
    "veracity_score",
    "veracity_reason",
    "veracity_questioned",
    "veracity_evidence",
    "error",
)
_MAX_SHOWN = 4
_MAX_NAME_CHARS = 300

Spans = Sequence[Mapping[str, Any]]


def questioned_line(questioned: Spans) -> str:
    return ", ".join(f'{span["kind"]}: "{span["text"]}"' for span in questioned[:_MAX_SHOWN])


def evidence_lines(evidence: Spans) -> list[str]:
    """Show the strongest, but never one side alone where there are two."""
    leaders = {hit["stance"]: index for index, hit in reversed(list(enumerate(evidence)))}
    shown = sorted(range(len(evidence)), key=lambda index: index not in leaders.values())
    return [
        f'{hit["stance"] or "evidence"} {hit["score"]:.2f}: "{hit["text"]}" ({_origin(hit)})'
        for hit in (evidence[index] for index in sorted(shown[:_MAX_SHOWN]))
    ]


def table_cells(result: Mapping[str, Any]) -> dict[str, Any]:
    veracity = result["veracity"]
    if veracity is None:
        return {**dict.fromkeys(TABLE_COLUMNS), "error": result["error"]}
    cells = (
        veracity["label"],
        round(veracity["score"], 4),
        veracity["reason"],
        questioned_line(result["questioned"]),
        "\n".join(evidence_lines(result["evidence"])),
        None,
    )
    return dict(zip(TABLE_COLUMNS, cells, strict=True))


def _origin(hit: Mapping[str, Any]) -> str:
    names = [name[:_MAX_NAME_CHARS] for name in (hit["source"], hit.get("file")) if name]
    page = [f"page {hit['page']}"] if hit.get("page") else []
    credibility = f"credibility {hit['credibility']:g}"
    return ", ".join([*(names or [f"article {hit['article']}"]), *page, credibility])
