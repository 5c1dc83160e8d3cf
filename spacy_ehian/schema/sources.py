"""Work out who published an article: its domain, its credibility and its source vector."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote

from .claims import Article

if TYPE_CHECKING:
    from tldextract import TLDExtract

UNKNOWN_CREDIBILITY = 0.5

_SUFFIXES = ("com", "org", "net", "edu", "gov", "info")
_BLOG_HOSTS = ("blogspot", "wordpress", "tumblr", "medium", "substack", "typepad")
SOURCE_WIDTH = len(_SUFFIXES) + 10

# Web archives and AMP caches serve another site's page under its address.
_MIRRORS = re.compile(
    r"\A(?:(?:https?://)?(?:(?:web\.archive\.org/web|archive\.(?:today|ph|is))/\d+[a-z_]*"
    r"|(?:www\.)?google\.com/amp/s|[\w-]+\.cdn\.ampproject\.org/[cv]/s)/)+",
    re.I,
)
_ADDRESS = re.compile(
    r"(?:[a-z][a-z+]*:/+|//)?(?:[^/@\s]*@)?(?:www\d?\.)?([^/:?#]*)(?::\d+)?([^#]*)", re.I
)
_TRACKING = re.compile(r"[?&](?:utm_\w+|fbclid|gclid)=[^&]*")
# These say how a visitor came to a page, and not which page it is.
_REFERRAL_KEY = re.compile(r"utm_\w+|\w+clid|ref(?:errer|_\w+)?|source|src|via|share|amp", re.I)
_EDITION_PATH = re.compile(r"(?:/amp|\.amp)(?=/|\.html?\Z|\Z)|/index\.(?:html?|php)\Z")
_EDITION_LABELS = ("www", "m", "mobile", "amp")


def split_address(source: str) -> tuple[str, str]:
    """Split a domain or URL into its host and its page, which is the path with the query.

    An archived copy gives the original's address. A name such as "Reuters" counts as a host.
    """
    host, page = _split(source)
    return host, _TRACKING.sub("", page).rstrip("/")


def is_same_page(first: str, second: str) -> bool:
    """Say whether two addresses lead to one page, or to its mobile and desktop editions."""
    (place, query), (other_place, other_query) = _page_parts(first), _page_parts(second)
    if place != other_place:
        return False
    # Sharing a link adds query keys of every kind, so one query may contain the other. That
    # needs a path, since "/?p=12" is not the front page.
    has_path = bool(place[1])
    return query == other_query or (has_path and (query < other_query or query > other_query))


def addresses_of(article: Mapping[str, Any]) -> list[str]:
    """Give every address that an article has."""
    stated = article.get("addresses")
    addresses = [article.get("source"), article.get("url")]
    addresses += stated if isinstance(stated, list | tuple) else ()
    return [address for address in addresses if address and isinstance(address, str)]


def source_of(article: Mapping[str, Any], table: Mapping[str, float]) -> str | None:
    """Give the source by which an article is rated.

    A saved page may state several addresses, and any of them could be a lie, so the least
    credible one is used. If the user has set a different `source`, that one is used instead.
    """
    source, stated = article.get("source"), article.get("addresses")
    if not isinstance(stated, list | tuple) or source not in stated:
        return source
    candidates = (address for address in [source, *stated] if isinstance(address, str))
    return min(candidates, key=lambda name: _or_unknown(look_up(table, name)), default=None)


def rating_of(article: Mapping[str, Any], table: Mapping[str, float]) -> float | None:
    """Give an article's credibility, or None if neither it nor the table states one."""
    given = article.get("credibility")
    return look_up(table, source_of(article, table)) if given is None else given


def credibility_of(article: Mapping[str, Any], table: Mapping[str, float]) -> float:
    """Give an article's credibility, or `UNKNOWN_CREDIBILITY` if it is not rated."""
    return _or_unknown(rating_of(article, table))


def look_up(table: Mapping[str, float], source: str | None) -> float | None:
    """Give the table's rating for a source's page, else its host, else a parent domain."""
    host, page = split_address(source or "")
    if not (host and table):
        return None
    (site, path), query = _page_parts(source or "")
    for ending in (page, *[path] * (not query), ""):
        if (rating := _lowest(table, {host, *_editions(site)}, ending)) is not None:
            return rating
    # A domain name has at most 127 labels.
    labels = site.split(".")[-127:]
    for parent in (".".join(labels[start:]) for start in range(len(labels))):
        if (rating := table.get(f"*.{parent}")) is not None:
            return rating
        # A high rating is not inherited, or every blog would have its platform's.
        if (rating := table.get(parent)) is not None and rating < UNKNOWN_CREDIBILITY:
            return rating
    return None


def _split(source: str) -> tuple[str, str]:
    address = _ADDRESS.match(_MIRRORS.sub("", source.strip()))
    assert address, "every part of the pattern is optional"
    return address[1].lower().rstrip("."), address[2]


def _page_parts(address: str) -> tuple[tuple[str, str], set[tuple[str, str]]]:
    """Give the site and the path of an address, and the query that chooses a page there."""
    host, page = _split(address)
    path, _, query = page.partition("?")
    pairs = {pair for pair in parse_qsl(query, True) if not _REFERRAL_KEY.fullmatch(pair[0])}
    return (_site(host), _EDITION_PATH.sub("", unquote(path)).rstrip("/")), pairs


def _site(host: str) -> str:
    """Remove the labels that name an edition, as in m.example.org or en.m.example.org."""
    if set(host.split(".")).isdisjoint(_EDITION_LABELS):
        return host
    name = _suffix_list()(host)
    # The domain and its public suffix stay whole: amp.dev is a site of its own.
    n_kept = name.suffix.count(".") + 2
    labels = host.split(".")
    kept = [label for label in labels[:-n_kept] if label not in _EDITION_LABELS]
    return ".".join(kept + labels[-n_kept:])


def _editions(site: str) -> list[str]:
    return [site, *(f"{label}.{site}" for label in _EDITION_LABELS)]


def _lowest(table: Mapping[str, float], hosts: set[str], page: str) -> float | None:
    """Give the lowest rating that the table has for this page on any of the hosts."""
    return min((table[host + page] for host in hosts if host + page in table), default=None)


def _or_unknown(rating: float | None) -> float:
    return UNKNOWN_CREDIBILITY if rating is None else rating


@dataclass
class SourceFacts:
    """Public tables that describe hosts to a network trained with source vectors."""

    quality: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)
    fact_checkers: list[str] = field(default_factory=list)

    def vector(self, article: Article) -> list[float]:
        """Give the article's source vector, which has `SOURCE_WIDTH` features."""
        host, page = split_address(article.source or "")
        # Only exact rows count here, since trained weights depend on these features.
        quality = self.quality.get(host + page, self.quality.get(host))
        rank = self.ranks.get(host)
        features = [
            *_host_features(host),
            host in self.fact_checkers,
            quality is not None,
            0 if quality is None else 2 * quality - 1,
            rank is not None,
            0 if rank is None else 1 - math.log10(rank) / 5,
            2 * article.credibility - 1,
        ]
        return [float(feature) for feature in features]


@lru_cache(16_384)
def _host_features(host: str) -> tuple[bool, ...]:
    """Give the features that the host's name alone shows, such as its suffix."""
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
def _suffix_list() -> TLDExtract:
    from tldextract import TLDExtract

    # These settings use the bundled suffix list, with no network and no cache on disk.
    return TLDExtract(suffix_list_urls=(), cache_dir=None)
