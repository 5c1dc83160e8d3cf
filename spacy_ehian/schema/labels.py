"""The default model's labels, and the usual other spellings of them."""

import re
from collections.abc import Sequence
from unicodedata import normalize

SUPPORTED, REFUTED, MIXED, UNVERIFIED = "supported", "refuted", "mixed", "unverified"
# The network's rule gives its probabilities in this order.
DEFAULT_LABELS = (SUPPORTED, REFUTED, MIXED, UNVERIFIED)
FOREIGN = "language"
"""The reason for giving no verdict on a language that the model does not read."""
NO_STATEMENT = "no_statement"
OUTCOMES = (*DEFAULT_LABELS, NO_STATEMENT)
"""What a sentence of a claim may turn out to be."""

_SPELLINGS = {
    SUPPORTED: "supported, supports, support, true, entailment, entails, entailed",
    REFUTED: "refuted, refutes, refute, false, contradict, contradicts, contradicted, "
    "contradiction",
    MIXED: "mixed, mixture, disputed, conflicting, conflicting evidence cherrypicking",
    UNVERIFIED: "unverified, nei, not enough info, not enough information, "
    "not enough evidence, noinfo, neutral, unproven",
}


def _normalize(label: str) -> str:
    return re.sub(r"[\s_/-]+", "", normalize("NFKC", label)).rstrip(".").casefold()


_MEANINGS = {
    _normalize(spelling): meaning
    for meaning, spellings in _SPELLINGS.items()
    for spelling in spellings.split(",")
}


def meaning_of(label: str) -> str:
    """Give the default label that a spelling means, or else the spelling normalised."""
    return _MEANINGS.get(_normalize(label), _normalize(label))


def match_label(label: str, labels: Sequence[str]) -> str | None:
    """Give the label among `labels` that means the same as `label`, or None."""
    if label in labels:
        return label
    return next((known for known in labels if meaning_of(known) == meaning_of(label)), None)
