"""Make training examples of a scenario: choose its wordings, and change its sources."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from spacy_ehian.schema.labels import MIXED, NO_STATEMENT, REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.records import Record
from .composing import worst_label
from .grammar import clause, sentence
from .lexicon import phrase
from .scenario_format import EDIT, MARK, Evidence, Scenario, Source

_STRUCTURED = re.compile(r"\A[{\[]|^\||^ +\S|^```", re.M)


class _Wording(NamedTuple):
    text: str
    kind: str
    """"=" if the articles support it, or the sign of its one wrong edit."""
    changed: tuple[int, int] | None
    is_first_denial: bool = False


class _Given(NamedTuple):
    source: Source
    dissents: frozenset[str] = frozenset()
    """The sentences that its marked evidence opposes."""
    is_corrected: bool = False


def render(scenario: Scenario, rng: Random) -> Record:
    sources = _choose_sources(scenario, rng)
    opposed = {number for given in sources for number in given.dissents}
    marks, layout = _choose_marks(scenario.answer, rng)
    share_wrong = 0.55 if len(marks) == 1 else rng.choice([0, 0.15, 0.3, 0.5])
    text, position = "", marks[0].start() if layout == "alone" else 0
    parts: list[Record] = []
    evidence: list[Record] = []
    questioned: list[Record] = []
    for mark in marks:
        gap, position, tag = scenario.answer[position : mark.start()], mark.end(), mark[1]
        if tag == "?" and len(marks) > 1 and rng.random() > 2 * share_wrong:
            # Its bullet goes with it.
            text += (
                gap.rpartition("\n")[0] if "\n" in gap and gap.strip() else gap * ("\n" in gap)
            )
            continue
        text += gap
        wording = _word(mark[2], rng.random() < share_wrong, tag in opposed, rng)
        labels, found, is_edit_wrong = _judge(tag, wording, scenario, sources)
        start, end = len(text), len(text) + len(wording.text)
        if wording.changed and is_edit_wrong:
            questioned.append(
                {"start": start + wording.changed[0], "end": start + wording.changed[1]}
            )
        elif labels == [UNVERIFIED] and not found:
            questioned.append({"start": start, "end": end})
        evidence += [{**span, "part": len(parts)} for span in found]
        parts.append({"start": start, "end": end, "label": labels})
        text += wording.text
    if not parts:
        return render(scenario, rng)
    asks = layout != "alone" and (len(text) < 80 or rng.random() < 0.7)
    return {
        "claim": text + (scenario.answer[position:] if layout == "whole" else ""),
        "question": scenario.question if asks else None,
        "articles": [{"text": g.source.text, "title": g.source.title} for g in sources],
        "label": worst_label(parts),
        "gold_parts": parts,
        "gold_evidence": evidence,
        "gold_questioned": questioned,
    }


def _choose_marks(answer: str, rng: Random) -> tuple[list[re.Match[str]], str]:
    marks, chance = list(MARK.finditer(answer)), rng.random()
    whole_sentences = [
        mark
        for mark in marks
        if len(EDIT.sub("x", mark[2]).split()) > 7
        and not re.search(r"[-*|\d.] ?\Z", answer[: mark.start()].rpartition("\n")[2])
        and not re.match(r"(?:It|He|She|They|Th[ie]se?|That|Yes|No)\b", mark[2])
    ]
    if len(marks) > 1 and whole_sentences and "```" not in answer:
        if chance < 0.15:
            return [rng.choice(whole_sentences)], "alone"
        if chance < 0.25:
            return marks[: marks.index(rng.choice(whole_sentences)) + 1], "start"
    return marks, "whole"


def _choose_sources(scenario: Scenario, rng: Random) -> list[_Given]:
    sources, chance = list(map(_Given, scenario.articles)), rng.random()
    if scenario.dissents and chance < 0.42:
        dissent = rng.choice(scenario.dissents)
        number = dissent.evidence[0].sentence
        holders = [g for g in sources if any(e.sentence == number for e in g.source.evidence)]
        others = [given for given in sources if given not in holders]
        is_prose = not any(_STRUCTURED.search(s.text) for s in (holders[0].source, dissent))
        if chance < 0.08 and len(holders) == 1 and is_prose:
            return [*others, _joined(holders[0].source, dissent, chance < 0.05, rng)]
        if chance > 0.25:
            sources = [*others, *filter(None, (_without(g.source, number) for g in holders))]
        return [*sources, _Given(dissent, frozenset({number}))]
    cited = sorted({item.sentence for given in sources for item in given.source.evidence})
    if chance > 0.82 and cited:
        number = rng.choice(cited)
        return list(filter(None, (_without(g.source, number) for g in sources))) or sources
    if chance > 0.7 and len(sources) > 1:
        return rng.sample(sources, len(sources) - 1)
    return sources


def _without(source: Source, number: str) -> _Given | None:
    """Take out the evidence for one sentence; from a table or a record, take everything."""
    cuts = sorted({(e.start, e.end) for e in source.evidence if e.sentence == number})
    if cuts and _STRUCTURED.search(source.text):
        return None
    text, kept = source.text, source.evidence
    for start, end in reversed(cuts):
        text, size = text[:start] + text[end:], end - start
        kept = [
            item
            if item.start < start
            else item._replace(start=item.start - size, end=item.end - size)
            for item in kept
            if item.start != start
        ]
    return _Given(Source(source.title, text, kept)) if len(text.split()) > 5 else None


def _joined(source: Source, dissent: Source, corrects: bool, rng: Random) -> _Given:
    """Put the dissent at the end of the article that it contradicts."""
    first, last = dissent.evidence[0], dissent.evidence[-1]
    said = dissent.text[first.start : last.end]
    added = sentence(phrase("correcting", rng, clause(said))) if corrects else said
    text = source.text + rng.choice([" ", "\n\n"]) + added
    span = Evidence(f"!{first.sentence}", len(text) - len(added), len(text), True)
    joined = Source(source.title, text, [*source.evidence, span])
    return _Given(joined, frozenset({first.sentence}), corrects)


def _word(marked: str, is_wrong: bool, is_opposed: bool, rng: Random) -> _Wording:
    edits = list(EDIT.finditer(marked))
    options = [(edit, option) for edit in edits for option in edit[2].split("|")[1:]]
    wrong = [(edit, option) for edit, option in options if option[0] != "="]
    first = next((pair for pair in wrong if pair[1][0] == "!"), None)
    chosen = rng.choice(wrong) if is_wrong and wrong else None
    if is_opposed:
        chosen = rng.choice([first, None])
    text, position, changed = "", 0, None
    for edit in edits:
        text, position = text + marked[position : edit.start()], edit.end()
        same = [option[1:] for other, option in options if other is edit and option[0] == "="]
        is_chosen = chosen is not None and chosen[0] is edit
        # Beside a dissent, another wording might take away what it opposes.
        words = (
            chosen[1][1:]
            if chosen and is_chosen
            else rng.choice([edit[1], *same * (not is_opposed)])
        )
        if words.strip() and (is_chosen or (is_opposed and first and first[0] is edit)):
            changed = len(text), len(text) + len(words)
        text += words
    kind = chosen[1][0] if chosen else "="
    return _Wording(
        text + marked[position:], kind, changed, chosen is not None and chosen == first
    )


def _judge(
    tag: str, wording: _Wording, scenario: Scenario, sources: Sequence[_Given]
) -> tuple[list[str], list[Record], bool]:
    """Give a sentence's possible labels, its evidence, and whether its edit is at fault."""
    if tag in "-?":
        return [NO_STATEMENT if tag == "-" else UNVERIFIED], [], False
    own = list(
        _evidence(
            tag, [Source("", "", []) if _is_dissent(g, scenario) else g.source for g in sources]
        )
    )
    against = [
        (index, item)
        for index, given in enumerate(sources)
        for item in given.source.evidence
        if item.sentence == (tag if _is_dissent(given, scenario) else f"!{tag}")
    ]
    written = list(_evidence(tag, scenario.articles))
    pieces = [[item for _, item in each if not item.is_whole] for each in (own, written)]
    is_complete = bool(pieces[1]) and len(pieces[0]) == len(pieces[1])
    is_complete |= any(
        _n_marks(sources[index].source, tag) == _n_written(sources[index].source, tag, scenario)
        for index, item in own
        if item.is_whole
    )
    side, other_side = (
        ("refutes", "supports") if wording.kind == "!" else ("supports", "refutes")
    )
    is_partial = wording.kind == "?" or not is_complete
    found = [_span(index, item, side, is_partial or not item.is_whole) for index, item in own]
    if against:
        opposing = [_span(index, item, other_side, False) for index, item in against]
        by_dissent = SUPPORTED if wording.kind == "!" else REFUTED
        if not own or any(given.is_corrected for given in sources):
            return [by_dissent], opposing, by_dissent == REFUTED
        return [MIXED] if is_complete else [by_dissent, MIXED], found + opposing, True
    if not own:
        # What is left may still rule out a wrong wording, though it was not marked.
        return [REFUTED, UNVERIFIED] if wording.kind == "!" else [UNVERIFIED], [], False
    if not is_complete:
        return [REFUTED, UNVERIFIED] if wording.kind == "!" else [UNVERIFIED], found, False
    return (
        [{"=": SUPPORTED, "!": REFUTED, "?": UNVERIFIED}[wording.kind]],
        found,
        wording.kind != "=",
    )


def _is_dissent(given: _Given, scenario: Scenario) -> bool:
    return given.source in scenario.dissents


def _evidence(tag: str, sources: Sequence[Source]) -> Iterator[tuple[int, Evidence]]:
    for index, source in enumerate(sources):
        yield from ((index, item) for item in source.evidence if item.sentence == tag)


def _n_marks(source: Source, tag: str) -> int:
    return sum(item.sentence == tag for item in source.evidence)


def _n_written(source: Source, tag: str, scenario: Scenario) -> int:
    """Count the marks that the article had before any sentence was taken out of it."""
    kept = next(source.text[e.start : e.end] for e in source.evidence if e.sentence == tag)
    return max(_n_marks(article, tag) for article in scenario.articles if kept in article.text)


def _span(article: int, item: Evidence, stance: str, is_partial: bool) -> Record:
    place = {"article": article, "start": item.start, "end": item.end}
    return {**place, "stance": stance, "is_partial": is_partial}
