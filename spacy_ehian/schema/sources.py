"""Who published an article: its domain, its credibility and its source vector."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from .claims import Article

if TYPE_CHECKING:
    from tldextract import TLDExtract

UNKNOWN_CREDIBILITY = 0.5

_SUFFIXES = ("com", "org", "net", "edu", "gov", "info")
_BLOG_HOSTS = ("blogspot", "wordpress", "tumblr", "medium", "substack", "typepad")
SOURCE_WIDTH = len(_SUFFIXES) + 10

_ARCHIVES = re.compile(
    r"\A(?:(?:https?://)?(?:web\.archive\.org/web|archive\.(?:today|ph|is))/\d+[a-z_]*/)+", re.I
)
_ADDRESS = re.compile(
    r"(?:[a-z][a-z+]*:/+|//)?(?:[^/@\s]*@)?(?:www\d?\.)?([^/:?#]*)(?::\d+)?([^#]*)", re.I
)
_TRACKING = re.compile(r"[?&](?:utm_\w+|fbclid|gclid)=[^&]*")


def split_address(source: str) -> tuple[str, str]:
    """Give the host and the page of a domain or URL, looking through web archives.

    A name such as "Reuters" is its own host.
    """
    address = _ADDRESS.match(_ARCHIVES.sub("", source.strip()))
    assert address, "every part of the pattern is optional"
    host, page = address.groups()
    return host.lower().rstrip("."), _TRACKING.sub("", page).rstrip("/")


def credibility_of(article: Mapping[str, Any], table: Mapping[str, float]) -> float:
    found = article.get("credibility"), look_up(table, article.get("source"))
    return next((own for own in found if own is not None), UNKNOWN_CREDIBILITY)


def look_up(table: Mapping[str, float], source: str | None) -> float | None:
    """Find a source's page, else its host; never a parent domain, which hosts blogs."""
    host, page = split_address(source or "")
    return table.get(host + page, table.get(host)) if host else None


@dataclass
class SourceFacts:
    """Public tables that describe hosts to a network trained with source vectors."""

    quality: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)
    fact_checkers: list[str] = field(default_factory=list)

    def vector(self, article: Article) -> list[float]:
        host, _ = split_address(article.source or "")
        quality, rank = look_up(self.quality, article.source), self.ranks.get(host)
        features = [
            *_form(host),
            host in self.fact_checkers,
            quality is not None,
            0 if quality is None else 2 * quality - 1,
            rank is not None,
            0 if rank is None else 1 - math.log10(rank) / 5,
            2 * article.credibility - 1,
        ]
        return [float(feature) for feature in features]


@lru_cache(16_384)
def _form(host: str) -> tuple[bool, ...]:
    name = _suffix_list()(host)
    suffix = name.suffix.split(".")
    return (
        *(common in suffix for common in _SUFFIXES),
        len(suffix[-1]) == 2,
        bool(name.suffix),
        bool(name.subdomain),
        bool(name.subdomain) and name.domain in _BLOG_HOSTS,
    )


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list: no network, and no cache on disk.
    return TLDExtract(suffix_list_urls=(), cache_dir=None)
