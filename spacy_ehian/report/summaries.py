"""A claim's results in a few words, for a terminal or a table's cells."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..schema.labels import FOREIGN, SUPPORTED

REASON_HINTS = {
    FOREIGN: "This model reads only English. For the multilingual one, name the language, as "
    "in --lang de, or give --lang xx for a mixture.",
}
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


def evidence_lines(result: Mapping[str, Any]) -> list[str]:
    """Give lines for the strongest evidence, always with the best of each stance."""
    evidence, unrated = result["evidence"], result["unrated"]
    leaders = {hit["stance"]: index for index, hit in reversed(list(enumerate(evidence)))}
    shown = sorted(range(len(evidence)), key=lambda index: index not in leaders.values())
    return [
        f'{hit["stance"] or "evidence"} {hit["score"]:.2f}: "{hit["text"]}" '
        f"({_origin(hit, is_rated=hit['article'] not in unrated)})"
        for hit in (evidence[index] for index in sorted(shown[:_MAX_SHOWN]))
    ]


def closest_lines(veracity: Mapping[str, Any], articles: Spans) -> list[str]:
    quotes = [part["closest"] for part in veracity["parts"] if part.get("closest")]
    return [
        f'closest: "{quote["text"]}" ({_name(articles[quote["article"]], quote["article"])})'
        for quote in quotes[:_MAX_SHOWN]
    ]


def citation_lines(veracity: Mapping[str, Any]) -> list[str]:
    """Name the citations of supported sentences that point at the wrong article."""
    return [
        "cites an article that was not given"
        if mark["article"] is None
        else f"cites article {mark['article'] + 1}, which does not support it"
        for part in veracity["parts"]
        for mark in part.get("citations", ())
        if part["label"] == SUPPORTED and mark["stance"] != "supports"
    ][:_MAX_SHOWN]


def table_cells(result: Mapping[str, Any]) -> dict[str, Any]:
    veracity = result["veracity"]
    if veracity is None:
        return {**dict.fromkeys(TABLE_COLUMNS), "error": result["error"]}
    cells = (
        veracity["label"],
        round(veracity["score"], 4),
        veracity["reason"],
        questioned_line(result["questioned"]),
        "\n".join(evidence_lines(result)),
        None,
    )
    return dict(zip(TABLE_COLUMNS, cells, strict=True))


def _origin(hit: Mapping[str, Any], *, is_rated: bool) -> str:
    places = [f"{key} {hit[key]}" for key in ("page", "sheet", "row") if hit.get(key)]
    rating = f"credibility {hit['credibility']:g}" if is_rated else "not rated"
    return ", ".join([_name(hit, hit["article"]), *places, rating])


def _name(article: Mapping[str, Any], index: int) -> str:
    names = [
        str(article[key])[:_MAX_NAME_CHARS] for key in ("source", "file") if article.get(key)
    ]
    return ", ".join(names) or f"article {index + 1}"
