"""The domains and speakers that a system met often in its training data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..network.settings import Settings
from ..schema.sources import split_address
from .passages import Part
from .prefixes import WORD

# Rarer domains share one vector, and so do rarer speakers, as in DeClarE.
_MIN_ARTICLES_OF_DOMAIN, _MIN_CLAIMS_OF_SPEAKER = 10, 5


@dataclass
class Vocabulary:
    """Ids for domains and speakers. They start from 1, since 0 is for rare or unknown names."""

    domains: dict[str, int] = field(default_factory=dict)
    speakers: dict[str, int] = field(default_factory=dict)

    @classmethod
    def learn(cls, parts: Sequence[Part], settings: Settings) -> Vocabulary:
        domains = (name for part in parts for name in domains_of(part) if settings.use_sources)
        speakers = (speaker_of(part) for part in parts if settings.use_speaker)
        return cls(
            _assign_ids(domains, _MIN_ARTICLES_OF_DOMAIN),
            _assign_ids(speakers, _MIN_CLAIMS_OF_SPEAKER),
        )


def domains_of(part: Part) -> list[str]:
    return [split_address(passage.article.source or "")[0] for passage in part.passages]


def speaker_of(part: Part) -> str:
    return " ".join(WORD.findall(part.speaker.casefold()))


def _assign_ids(names: Iterable[str], min_count: int) -> dict[str, int]:
    common = sorted(name for name, n in Counter(names).items() if name and n >= min_count)
    return {name: number for number, name in enumerate(common, 1)}
