"""The records that the server takes and gives, and their schema for OpenAPI."""

from typing import Any

from ..claim_files.json_files import parse_json
from ..schema.rows import Row, parse_row

MAX_CLAIMS = 256

_TEXT, _NUMBER, _WHOLE = ({"type": kind} for kind in ("string", "number", "integer"))
_TEXT_OR_NULL = {"type": ["string", "null"]}


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required)}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _one_or_list(record: dict[str, Any]) -> dict[str, Any]:
    schema = {"oneOf": [record, {**_list(record), "maxItems": MAX_CLAIMS}]}
    return {"content": {"application/json": {"schema": schema}}}


_SPAN = {"start": _WHOLE, "end": _WHOLE}
_ARTICLE = _object("text", text=_TEXT, title=_TEXT, source=_TEXT, credibility=_NUMBER)
_CLAIM = {
    "claim": _TEXT,
    "articles": _list({"oneOf": [_TEXT, _ARTICLE]}),
    "question": _TEXT,
    "url": _TEXT,
}
_PART = _object(
    **_SPAN,
    label=_TEXT,
    score=_NUMBER,
    closest={"oneOf": [_object(**_SPAN, article=_WHOLE, text=_TEXT), {"type": "null"}]},
    citations=_list(
        _object(**_SPAN, article={"type": ["integer", "null"]}, stance=_TEXT_OR_NULL)
    ),
)
_MARKED = {**_SPAN, "text": _TEXT, "score": _NUMBER, "part": _WHOLE}
REQUEST = {"required": True, **_one_or_list(_object("claim", **_CLAIM))}
RESPONSE = _one_or_list(
    _object(
        "veracity",
        "evidence",
        "questioned",
        **_CLAIM,
        veracity=_object(
            label=_TEXT,
            score=_NUMBER,
            probs={"type": "object", "additionalProperties": _NUMBER},
            reason=_TEXT_OR_NULL,
            parts=_list(_PART),
        ),
        evidence=_list(
            _object(
                **_MARKED,
                article=_WHOLE,
                stance=_TEXT_OR_NULL,
                source=_TEXT_OR_NULL,
                credibility=_NUMBER,
            )
        ),
        questioned=_list(_object(**_MARKED, kind=_TEXT)),
    )
)


def read_request(body: bytes, *, searches: bool) -> tuple[list[Row], bool]:
    """Give the claims, and whether they came as a list. No path in them is ever opened."""
    try:
        given = parse_json(body.decode("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"The body is not JSON in UTF-8. {error}") from None
    if not isinstance(given, list):
        return [_row(given, "", searches)], False
    if len(given) > MAX_CLAIMS:
        raise ValueError(f"The list has {len(given):,} claims, past the limit of {MAX_CLAIMS}.")
    return [_row(record, f"Record {n}", searches) for n, record in enumerate(given, 1)], True


def _row(record: object, place: str, searches: bool) -> Row:
    try:
        if not isinstance(record, dict) or "claim" not in record:
            raise ValueError('Give an object such as {"claim": "...", "articles": ["..."]}.')
        if record.get("file"):
            raise ValueError('The server opens no "file". Give its text in "articles".')
        if "articles" not in record and not searches:
            raise ValueError('There are no "articles". Give a list of texts under that name.')
        row = parse_row({"articles": None, **record}, with_gold=False, place=place)
    except ValueError as error:
        raise ValueError(f"{place}: {error}" if place else str(error)) from None
    return row
