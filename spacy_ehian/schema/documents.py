"""Take the documents of retrieval frameworks as articles, without importing any of them."""

from collections.abc import Mapping
from typing import Any

# The text is under "text" here and in LlamaIndex, "page_content" in LangChain, and "content" in
# Haystack.
_TEXT_KEYS = ("text", "page_content", "content")
_METADATA_KEYS = ("metadata", "meta")
_FROM_METADATA = ("source", "title")


def is_document(given: object) -> bool:
    """Say whether an object is a framework's document, which holds its text in an attribute."""
    return not isinstance(given, Mapping) and any(hasattr(given, key) for key in _TEXT_KEYS)


def as_article(given: object) -> object:
    """Give a document or a mapping as a mapping with `text`, and anything else as it is."""
    if isinstance(given, Mapping):
        fields: dict[str, Any] = dict(given)
        article = dict(given)
    elif is_document(given):
        names = (key for key in (*_TEXT_KEYS, *_METADATA_KEYS) if hasattr(given, key))
        fields, article = {key: getattr(given, key) for key in names}, {}
    else:
        return given
    if (key := next((key for key in _TEXT_KEYS if key in fields), None)) is not None:
        article.pop(key, None)
        article = {"text": fields[key], **article}
    for metadata in (
        fields[key] for key in _METADATA_KEYS if isinstance(fields.get(key), Mapping)
    ):
        for key in _FROM_METADATA:
            if article.get(key) is None and metadata.get(key) is not None:
                article[key] = str(metadata[key])
    return article
