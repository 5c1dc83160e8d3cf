"""Decide which verdicts fail a run, as `--fail-on` and `--min-support` ask."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..schema.labels import NO_STATEMENT, SUPPORTED, UNVERIFIED, match_label, meaning_of

Veracity = Mapping[str, Any]

_THRESHOLDS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Gate:
    """With `min_support` alone, every label but `supported` fails too."""

    labels: Sequence[str] = ()
    min_support: float | None = None

    def check(self, known: Sequence[str]) -> None:
        """A misspelled label would let everything pass."""
        for label in self.labels:
            if not match_label(label, [*known, UNVERIFIED]):
                raise ValueError(
                    f"--fail-on names {label!r}, which this model never gives. Its labels are "
                    f"{', '.join(known)}."
                )
        if self.min_support is not None and not match_label(SUPPORTED, known):
            raise ValueError(f"--min-support needs a model that has the label {SUPPORTED}.")

    def fails(self, veracity: Veracity) -> bool:
        """veracity: Of a claim, or one of its parts."""
        if veracity.get("reason") == NO_STATEMENT:
            return False
        label = meaning_of(veracity["label"])
        if label in map(meaning_of, self.labels):
            return True
        if self.min_support is None:
            return False
        return veracity["score"] < self.min_support if label == SUPPORTED else not self.labels


def gate_errors(pairs: Iterable[tuple[str, Veracity]]) -> list[dict[str, Any]]:
    """For several values of `--min-support`, count the good claims stopped and the bad let by.

    pairs: Each claim's gold label and its `veracity`.
    """
    judged = [(meaning_of(label) == SUPPORTED, veracity) for label, veracity in pairs]
    n_good = sum(is_good for is_good, _ in judged)
    rows = []
    for threshold in _THRESHOLDS:
        gate = Gate(min_support=threshold)
        wrong = [is_good for is_good, veracity in judged if gate.fails(veracity) == is_good]
        n_alarms, n_misses = sum(wrong), len(wrong) - sum(wrong)
        rows.append(
            {
                "min_support": threshold,
                "false_alarms": n_alarms,
                "false_alarm_rate": n_alarms / max(n_good, 1),
                "misses": n_misses,
                "miss_rate": n_misses / max(len(judged) - n_good, 1),
            }
        )
    return rows
