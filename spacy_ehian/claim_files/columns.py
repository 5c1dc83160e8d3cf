"""Find what each column of a table, or key of a line, is for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from unicodedata import normalize

# These are the column names for each role. If two columns fit a role, the earlier name here
# wins. For the claim and the articles that would be a guess, so it is an error instead.
_NAMES = {
    "id": "claimid id",
    "claim": "claim claimtext statement answer generatedanswer response",
    "question": "question userinput query prompt input",
    "url": "claimurl url",
    "speaker": "speaker claimant",
    "label": "correctedlabel corrected correction label goldlabel verdict",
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
_NATIVE_KEYS = ("id", "claim", "question", "url", "speaker", "label")
_CORRECTIONS = ("correctedlabel", "corrected", "correction")
_ANSWERS = ("answer", "generatedanswer", "response")
_MAX_LISTED = 40

Chosen = Sequence[tuple[str, str]]
"""The roles that the user has assigned, each with its column, or with "" for none."""


@dataclass(frozen=True)
class Columns:
    of_claim: dict[str, str]
    """Each role's column."""
    of_articles: list[dict[str, str]]
    """For each article column, the columns of its text or file, source, title and so on."""
    is_native: bool = False
    """Whether these are the keys that the docs name, whose values need no conversion."""

    @cached_property
    def roles(self) -> list[tuple[str, str]]:
        """Each role with its column."""
        groups = (self.of_claim, *self.of_articles)
        return list(dict.fromkeys(pair for group in groups for pair in group.items()))

    @cached_property
    def has_corrections(self) -> bool:
        """Whether the labels are a person's corrections of earlier verdicts."""
        return _split(self.of_claim.get("label", ""))[0] in _CORRECTIONS

    @cached_property
    def has_bare_answers(self) -> bool:
        """Whether the claims are answers, with no column known to hold a question or an id."""
        is_answer = _split(self.of_claim["claim"])[0] in _ANSWERS
        return is_answer and self.of_claim.keys().isdisjoint(("question", "id"))

    def describe(self) -> str:
        return ", ".join(f"{role} = {name!r}" for role, name in self.roles)


def role_of(name: str, chosen: Chosen = ()) -> str | None:
    named = next((role for role, given in chosen if given and _is_named(name, given)), None)
    return named or _ROLE_OF.get(_split(name)[0])


def names_claim(name: str, chosen: Chosen) -> bool:
    """Say whether a cell is the claim's heading. "Claim 1" is more likely to be a claim."""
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
        corrections = [
            n for n in names if _is_annotated(names) and _split(n)[0] in _CORRECTIONS
        ]
        return Columns(
            {key: key for key in _NATIVE_KEYS if key in names}
            | ({"label": _best("label", corrections)} if corrections else {}),
            [{"article": "articles"}, *[{"file": "file"}] * has_files],
            is_native=True,
        )
    try:
        candidates = _candidates(names, chosen)
        of_claim = {
            role: _best(role, list(chain(*candidates[role].values())))
            for role in ROLES
            if role not in _OF_ARTICLE and candidates[role]
        }
        if "claim" not in of_claim:
            raise ValueError("No column holds the claim. Name it with --column claim=NAME.")
        of_articles = _article_columns(candidates, {role for role, _ in chosen})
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
    """Find the columns that could have each role."""
    candidates: dict[str, _Numbered] = {role: defaultdict(list) for role in ROLES}
    taken = set()
    for role, given in (pair for pair in chosen if pair[1]):
        fitting = [given] if given in names else [n for n in names if _is_named(n, given)]
        if not fitting:
            raise ValueError(f"There is no column {given!r} for the {role}.")
        candidates[role][_split(fitting[0])[1]].append(fitting[0])
        taken.add(fitting[0])
    settled = {role for role, _ in chosen}
    if "articles" in names and _is_annotated(names) and settled.isdisjoint(_OF_ARTICLE):
        candidates["article"][""].append("articles")
        settled.update(_OF_ARTICLE)
    for name in (name for name in names if name not in taken):
        stem, number = _split(_as_given(name, names))
        named = "source" if stem == "url" and number else _ROLE_OF.get(stem)
        # Outside a table of results, a "correction" is usually a corrected text.
        is_text = stem == "correction" and not has_results(names)
        # Columns such as "Input 1" and "Input 2" are not one question.
        is_text |= stem in ("input", "prompt") and bool(number)
        if named and named not in settled and not is_text:
            candidates[named][number].append(name)
    if not (candidates["article"] or candidates["file"] or "article" in settled):
        for name in (n for n in names if _split(n)[0] == "text" and n not in taken):
            candidates["article"][_split(name)[1]].append(name)
    return candidates


def _article_columns(
    candidates: dict[str, _Numbered], chosen: set[str]
) -> list[dict[str, str]]:
    texts = list(chain(*candidates["article"].values()))
    if "article" not in chosen and len({_split(name)[0].rstrip("s") for name in texts}) > 1:
        raise _ambiguous("article", texts)
    columns = []
    for kind in ("article", "file"):
        for number, name in (
            (n, name) for n, group in candidates[kind].items() for name in group
        ):
            details = {
                role: _best(role, names)
                for role in ("source", "title", "credibility")
                if (names := candidates[role].get(number) or candidates[role].get(""))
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


def has_results(names: Collection[str]) -> bool:
    """Say whether these are the columns of an output of `annotate`."""
    return "veracity_label" in names or _is_annotated(names)


def _is_annotated(names: Collection[str]) -> bool:
    """Say whether the columns hold the full results, as JSON Lines and Parquet outputs do."""
    return "veracity" in names and "questioned" in names


def _as_given(name: str, names: Sequence[str]) -> str:
    """Undo the renaming of earlier results, so that their evidence is never an article."""
    if not (_is_annotated(names) and name.endswith("evidence")):
        return name
    plain = [re.sub(r"\A(?:input_)+", "", other) for other in names]
    was_given = plain.count("evidence") > plain.count("questioned")
    return "evidence" if name == "input_evidence" and was_given else ""


def _is_named(name: str, given: str) -> bool:
    return name.strip().casefold() == given.strip().casefold()


def _split(name: str) -> tuple[str, str]:
    """Split a column's name into its letters and its number.

    "Article_2 (full text)" gives "article" and "2".
    """
    name = re.sub(r"\([^()]*[^()\d][^()]*\)", "", normalize("NFKC", name[:200])).casefold()
    return "".join(filter(str.isalpha, name)), "".join(filter(str.isdigit, name)).lstrip("0")
