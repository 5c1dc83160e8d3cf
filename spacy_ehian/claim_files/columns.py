"""Find what each column of a table, or key of a line, is for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

# Where two columns fit a role, the earlier name has it. For the claim and the
# articles that would be a guess, so it is an error.
_NAMES = {
    "id": "claimid id",
    "claim": "claim claimtext statement answer generatedanswer response",
    "question": "question userinput query",
    "url": "claimurl url",
    "speaker": "speaker claimant",
    "label": "label goldlabel verdict",
    "article": "article articles articletext evidence evidences evidencetext context "
    "contexts retrievedcontexts passage passages",
    "file": "file files filename filepath articlefile",
    "source": "source sources articlesource sourceurl articleurl domain publisher",
    "title": "articletitle title titles",
    "credibility": "credibility articlecredibility sourcecredibility",
}
ROLES = tuple(_NAMES)
_OF_ARTICLE = ("article", "file", "source", "title", "credibility")
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_RANK = {name: rank for rank, name in enumerate(_ROLE_OF)}
_OWN_KEYS = ("id", "claim", "question", "url", "speaker", "label")
_MAX_LISTED = 40

Chosen = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Columns:
    of_claim: dict[str, str]
    """Each role's column."""
    of_articles: list[dict[str, str]]
    """The same for each article column, with its source and so on."""
    is_native: bool = False
    """Whether these are a claim file's own keys, whose values need no conversion."""

    def describe(self) -> str:
        roles = (pair for own in (self.of_claim, *self.of_articles) for pair in own.items())
        return ", ".join(f"{role} = {name!r}" for role, name in dict.fromkeys(roles))


def role_of(name: str, chosen: Chosen = ()) -> str | None:
    own = next((role for role, given in chosen if given and _is_named(name, given)), None)
    return own or _ROLE_OF.get(_split(name)[0])


def names_claim(name: str, chosen: Chosen) -> bool:
    """A numbered one, such as "Claim 1", is more likely a cell than a heading."""
    is_chosen = any(role == "claim" and _is_named(name, given) for role, given in chosen)
    return is_chosen or (role_of(name, chosen) == "claim" and not _split(name)[1])


def check_chosen(chosen: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    chosen = tuple(chosen)
    for role, _ in chosen:
        if role not in ROLES:
            raise ValueError(f"A column cannot be {role!r}. The roles are {', '.join(ROLES)}.")
    return chosen


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_MAX_LISTED])
    return (shown or "none") + ", ..." * (len(names) > _MAX_LISTED)


@lru_cache(256)
def find_columns(
    names: tuple[str, ...], chosen: Chosen, *, is_spreadsheet: bool, needs_articles: bool
) -> Columns:
    if not (is_spreadsheet or chosen) and "claim" in names and "articles" in names:
        has_files = "file" in names and not _is_annotated(names)
        return Columns(
            {key: key for key in _OWN_KEYS if key in names},
            [{"article": "articles"}, *[{"file": "file"}] * has_files],
            is_native=True,
        )
    try:
        found = _candidates(names, chosen)
        of_claim = {
            role: _best(role, [name for own in found[role].values() for name in own])
            for role in ROLES
            if role not in _OF_ARTICLE and found[role]
        }
        if "claim" not in of_claim:
            raise ValueError("No column holds the claim. Name it with --column claim=NAME.")
        of_articles = _article_columns(found, {role for role, _ in chosen})
        if needs_articles and not of_articles and ("article", "") not in chosen:
            raise ValueError(
                "No column holds articles. Name one with --column article=NAME or "
                "--column file=NAME, or search a folder with --collection."
            )
    except ValueError as error:
        raise ValueError(f"{error} The columns are {listing(names)}.") from None
    return Columns(of_claim, of_articles)


_Numbered = dict[str, list[str]]
"""A role's columns, by the number in their names."""


def _candidates(names: tuple[str, ...], chosen: Chosen) -> dict[str, _Numbered]:
    found: dict[str, _Numbered] = {role: defaultdict(list) for role in ROLES}
    taken = set()
    for role, given in (pair for pair in chosen if pair[1]):
        own = [given] if given in names else [n for n in names if _is_named(n, given)]
        if not own:
            raise ValueError(f"There is no column {given!r} for the {role}.")
        found[role][_split(own[0])[1]].append(own[0])
        taken.add(own[0])
    settled = {role for role, _ in chosen}
    if "articles" in names and _is_annotated(names) and settled.isdisjoint(_OF_ARTICLE):
        found["article"][""].append("articles")
        settled.update(_OF_ARTICLE)
    for name in (name for name in names if name not in taken):
        stem, number = _split(_as_given(name, names))
        named = "source" if stem == "url" and number else _ROLE_OF.get(stem)
        if named and named not in settled:
            found[named][number].append(name)
    if not (found["article"] or found["file"] or "article" in settled):
        for name in (n for n in names if _split(n)[0] == "text" and n not in taken):
            found["article"][_split(name)[1]].append(name)
    return found


def _article_columns(found: dict[str, _Numbered], chosen: set[str]) -> list[dict[str, str]]:
    texts = [name for own in found["article"].values() for name in own]
    if "article" not in chosen and len({_split(name)[0].rstrip("s") for name in texts}) > 1:
        raise _ambiguous("article", texts)
    columns = []
    for kind in ("article", "file"):
        for number, name in ((n, name) for n, own in found[kind].items() for name in own):
            details = {
                role: _best(role, own)
                for role in ("source", "title", "credibility")
                if (own := found[role].get(number) or found[role].get(""))
            }
            columns.append({kind: name, **details})
    return columns


def _best(role: str, names: list[str]) -> str:
    ranks = [0 if role == "claim" else _RANK.get(_split(name)[0], 0) for name in names]
    if ranks.count(min(ranks)) > 1:
        raise _ambiguous(role, names)
    return names[ranks.index(min(ranks))]


def _ambiguous(role: str, names: list[str]) -> ValueError:
    return ValueError(
        f"Any of {listing(names)} could be the {role}. Choose with --column {role}=NAME."
    )


def _is_annotated(names: Sequence[str]) -> bool:
    return "veracity" in names and "questioned" in names


def _as_given(name: str, names: Sequence[str]) -> str:
    """Undo the renaming of earlier results, so that their evidence is never an article."""
    if not (_is_annotated(names) and name.endswith("evidence")):
        return name
    plain = [re.sub(r"\A(?:input_)+", "", own) for own in names]
    was_given = plain.count("evidence") > plain.count("questioned")
    return "evidence" if name == "input_evidence" and was_given else ""


def _is_named(name: str, given: str) -> bool:
    return name.strip().casefold() == given.strip().casefold()


def _split(name: str) -> tuple[str, str]:
    """Give "Article_2 (full text)" as "article" and "2"."""
    name = re.sub(r"\([^()]*[^()\d][^()]*\)", "", normalize("NFKC", name[:200])).casefold()
    return "".join(filter(str.isalpha, name)), "".join(filter(str.isdigit, name)).lstrip("0")
