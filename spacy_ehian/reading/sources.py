"""Who published an article: its domain, its credibility and its source vector."""

import csv
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .claims import Article, check_credibility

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
_NUMBER = re.compile(r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE]-?\d+)?")
_DOMAIN = re.compile(r"\S+\.\w\S*")
_TRACKING = re.compile(r"[?&](?:utm_\w+|fbclid|gclid)=[^&]*")


def split_address(source: str) -> tuple[str, str]:
    """Give the host and the page of a domain or URL, looking through web archives.

    A name such as "Reuters" is its own host.
    """
    address = _ADDRESS.match(_ARCHIVES.sub("", source.strip()))
    assert address, "every part of the pattern is optional"
    host, page = address.groups()
    return host.lower().rstrip("."), _TRACKING.sub("", page).rstrip("/")


def read_credibility_table(table: Mapping[str, float] | str | Path) -> dict[str, float]:
    """Read credibility by host from a mapping, or a CSV file of these two columns."""
    if isinstance(table, Mapping):
        rows = [(f"The source {name!r}", name, value) for name, value in table.items()]
    else:
        rows = _read_rows(Path(table))
    by_host: dict[str, float] = {}
    for place, name, value in rows:
        # A row for one page says nothing of the rest of its site.
        address = "".join(split_address(name))
        # Published tables rate some hosts twice, with and without "www.".
        by_host[address] = min(check_credibility(value, place), by_host.get(address, 1.0))
    return by_host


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

    @classmethod
    def read(
        cls,
        quality: str | None = None,
        ranking: str | None = None,
        fact_checkers: str | None = None,
    ) -> "SourceFacts":
        """Read a CSV of ratings, and lists of hosts: by popularity, and of checkers."""
        ranked = _read_hosts(ranking)
        return cls(
            read_credibility_table(quality) if quality else {},
            {host: rank for rank, host in reversed(list(enumerate(ranked, 1)))},
            _read_hosts(fact_checkers),
        )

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


def _read_hosts(path: str | None) -> list[str]:
    lines = Path(path).read_text(encoding="utf-8-sig").split() if path else []
    return [split_address(line)[0] for line in lines]


def _read_rows(path: Path) -> list[tuple[str, str, float]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise ValueError(
            f"The sources table {path} cannot be read as UTF-8 text: {error}"
        ) from error
    last = next((line for line in reversed(lines) if line.strip()), "")
    delimiter = next((mark for mark in "\t;" if mark in last), ",")
    rows: list[tuple[str, str, float]] = []
    for number, row in enumerate(csv.reader(lines, delimiter=delimiter), 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        values = [float(cell.replace(",", ".")) for cell in cells if _NUMBER.fullmatch(cell)]
        names = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
        domains = [name for name in names if _DOMAIN.fullmatch(name)]
        is_heading = not (rows or values or domains)
        if is_heading or not cells:
            continue
        place = f"Line {number} of {path}"
        if len(values) != 1 or len(domains or names) != 1:
            raise ValueError(
                f"{place} is {delimiter.join(row)[:80]!r}. Give one domain and one "
                "credibility, such as example.org,0.9."
            )
        rows.append((place, (domains or names)[0], values[0]))
    if not rows:
        raise ValueError(f"{path} has no rows such as example.org,0.9.")
    return rows
