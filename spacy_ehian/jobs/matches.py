"""Count the articles that a table of sources rates, so that a user sees if it has no effect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..report.errors import say
from ..schema.sources import look_up, source_of


@dataclass
class Matches:
    table: Mapping[str, float]
    n_articles: int = 0
    n_matched: int = 0

    def add(self, articles: Iterable[Mapping[str, Any]]) -> None:
        for article in articles if self.table else ():
            self.n_articles += 1
            self.n_matched += look_up(self.table, source_of(article, self.table)) is not None

    def say(self) -> None:
        if self.table:
            say(
                f"The sources table matched {self.n_matched:,} of {self.n_articles:,} articles."
            )
