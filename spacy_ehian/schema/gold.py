"""Check the gold labels and spans that a user gives for training and scoring."""

import json
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from .claims import STANCES, describe_value
from .labels import OUTCOMES, meaning_of

GOLD_KEYS = ("evidence", "questioned", "is_statement", "parts")

_QUESTIONED_EXAMPLE = {"start": 0, "end": 20}
_EVIDENCE_EXAMPLE = {"article": 0, **_QUESTIONED_EXAMPLE, "stance": "supports"}


def check_gold(gold: object) -> dict[str, Any]:
    """Check a gold label and its annotations. An annotation that is not given is None.

    `parts` is the exception: it is left out if it is not given.
    """
    if not isinstance(gold, Mapping) or not set(gold) <= {"label", *GOLD_KEYS}:
        raise ValueError(
            f"claim_gold is {describe_value(gold)}. Give a mapping such as "
            f'{{"label": "supported"}}, with any of {", ".join(GOLD_KEYS)}.'
        )
    label, is_statement = gold.get("label"), gold.get("is_statement")
    if isinstance(label, bool | Integral):
        label = str(label).lower()
    if not isinstance(label, str) or not label.strip():
        raise ValueError(
            f'The label is {describe_value(label)}. Give a name such as "supported".'
        )
    if not isinstance(is_statement, bool | None):
        raise ValueError(
            f"Gold is_statement is {describe_value(is_statement)}. Give true or false."
        )
    return {
        "label": label.strip(),
        "evidence": _check_spans(gold, "evidence", _EVIDENCE_EXAMPLE),
        "questioned": _check_spans(gold, "questioned", _QUESTIONED_EXAMPLE),
        "is_statement": is_statement,
        **({} if gold.get("parts") is None else {"parts": _check_parts(gold)}),
    }


def check_gold_offsets(
    gold: Mapping[str, Any], claim: str, articles: list[dict[str, Any]]
) -> None:
    """Check that each gold span lies within the claim or the article that it points at."""
    for name in ("questioned", "parts"):
        for index, span in enumerate(gold.get(name) or ()):
            if not span["start"] < span["end"] <= len(claim):
                raise ValueError(
                    f"Gold {name} {index} lies outside the claim. Count characters from 0."
                )
    for index, span in enumerate(gold["evidence"] or ()):
        exists = span["article"] < len(articles)
        if not exists or not span["start"] < span["end"] <= len(
            articles[span["article"]]["text"]
        ):
            raise ValueError(
                f"Gold evidence {index} lies outside article {span['article']}. Count "
                "articles and characters from 0."
            )


def _check_spans(
    gold: Mapping[str, Any], name: str, example: Mapping[str, object]
) -> list[dict[str, Any]] | None:
    """Check the spans under the key `name`. Each must have the offsets that `example` has."""
    if (spans := gold.get(name)) is None:
        return None
    checked = []
    for index, span in enumerate(spans if isinstance(spans, list | tuple) else [spans]):
        fields = {key: span.get(key) for key in example} if isinstance(span, Mapping) else {}
        offsets = [fields.get(key) for key in example if key != "stance"]
        if fields.get("stance") not in (*STANCES, None) or not all(
            isinstance(offset, int) and offset >= 0 for offset in offsets
        ):
            raise ValueError(
                f"Gold {name} {index} is {describe_value(span)}. Give a mapping such as "
                f"{json.dumps(example)}."
            )
        part, is_partial = span.get("part"), span.get("is_partial")
        fields |= {"part": part} if isinstance(part, int) else {}
        checked.append(fields | {"is_partial": True} if is_partial else fields)
    return checked


def _check_parts(gold: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Check the gold parts, and turn each one's label into a list of allowed outcomes."""
    spans = _check_spans(gold, "parts", _QUESTIONED_EXAMPLE) or []
    given = gold["parts"] if isinstance(gold["parts"], list | tuple) else [gold["parts"]]
    known = {meaning_of(outcome): outcome for outcome in OUTCOMES}
    for index, (span, part) in enumerate(zip(spans, given, strict=True)):
        label = part.get("label")
        names = label if isinstance(label, list | tuple) else [label]
        span["label"] = [known.get(meaning_of(str(name))) for name in names]
        if not names or None in span["label"]:
            raise ValueError(
                f"Gold part {index} has the label {describe_value(label)}. Give one of "
                f"{', '.join(OUTCOMES)}, or a list of those that it may be."
            )
    return spans
