"""Examples whose article is a table, JSON or YAML."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from spacy_ehian.schema.labels import REFUTED, SUPPORTED, UNVERIFIED

from ..corpora.records import Record, gold_span
from ..corpora.tables import Table, as_json, as_markdown, as_yaml
from . import names
from .amounts import clock_times
from .composing import join_parts
from .drafts import marked_spans
from .grammar import mark, sentence, unmark
from .lexicon import phrase, sections, words

Statement = tuple[str, str]
"""A sentence with its wrong words marked, and its label."""


def infoboxes(records: Sequence[Record], rng: Random) -> Iterator[Record]:
    """Yield InfoTabS's claims in small groups, each with its table in some format."""
    by_table = defaultdict(list)
    for record in records:
        by_table[record["group"]].append(record)
    for claims in by_table.values():
        rng.shuffle(claims)
        while claims:
            size = rng.choice([1, 1, 3, 4, 5])
            group, claims = claims[:size], claims[size:]
            parts = [(sentence(each["claim"]), [each["label"]]) for each in group]
            yield {**join_parts(parts, "\n\n"), "articles": [_infobox(group[0], rng)]}


def cells(table: Table, rng: Random) -> Record | None:
    """Claims about single cells, some with the value of another row or column."""
    named = [
        n
        for n, column in enumerate(zip(*table.rows, strict=True))
        if len(set(column)) == len(column)
    ]
    if not named or len(set(table.header)) < max(len(table.header), 3) or len(table.rows) < 3:
        return None
    key = next((n for n in named if not table.rows[0][n][:1].isdigit()), named[0])
    others = [n for n in range(len(table.header)) if n != key]
    columns = [key, *sorted(rng.sample(others, min(len(others), rng.randint(2, 4))))]
    header = [table.header[n] for n in columns]
    rows = [
        [row[n] for n in columns]
        for row in rng.sample(table.rows, min(len(table.rows), rng.randint(3, 6)))
    ]
    if max(len(cell) for row in rows for cell in row) > 40 or not all(map(all, rows)):
        return None
    hidden = rows.pop() if len(rows) > 3 else None
    text, places = _write_rows(header, rows, rng)
    statements, cited = [], []
    for number in rng.sample(range(len(rows)), rng.randint(1, 3)):
        row, column = rows[number], rng.randrange(1, len(header))
        nearby = [other[column] for other in rows] + [
            c for c in row[1:] if c[0].isdigit() == row[column][0].isdigit()
        ]
        wrong = [
            value for value in nearby if value not in row[column] and row[column] not in value
        ]
        name, value, label = row[0], row[column], SUPPORTED
        if (chance := rng.random()) < 0.45 and wrong:
            value, label = mark(rng.choice(wrong)), REFUTED
        elif chance > 0.92 and hidden:
            name, value, label = mark(hidden[0]), hidden[column], UNVERIFIED
        frame = phrase("cell", rng, "{}").replace("@", name).replace("#", header[column])
        statements.append(
            (sentence(frame.replace("{}", value).replace("&&", header[0])), label)
        )
        cited.append(places[number][column])
    record = _record(statements, text)
    record["gold_evidence"] = [
        {**gold_span(0, span, label), "part": part}
        for part, ((_, label), span) in enumerate(zip(statements, cited, strict=True))
        if label != UNVERIFIED
    ]
    return record


def described_record(rng: Random) -> Record:
    """A record of flags, opening times and figures, described in prose."""
    kind = rng.choice(list(sections("features")))
    name = f"{names.invent(rng)} {kind.title()}"
    style: Callable[[str], str] = _camel_case if rng.random() < 0.3 else str.lower
    fields: dict[str, Any] = {"name": name, "city": rng.choice(words("city"))}
    city = _either(
        fields["city"], rng.choice([c for c in words("city") if c != fields["city"]]), rng
    )
    statements = [
        (f"{name} is {rng.choice(['located in', 'in', 'based in'])} {city[0]}.", city[1])
    ]
    groups = sections("features")[kind]
    for line in rng.sample(groups, rng.randint(1, min(len(groups), 3))):
        group, _, listed = line.partition(": ")
        wordings = dict(entry.split("=") for entry in listed.split(", "))
        keys = rng.sample(list(wordings), rng.randint(3, len(wordings)))
        flags = {key: rng.choice([True, True, False, False, None]) for key in keys}
        written = {style(key): value for key, value in flags.items()}
        fields.update(written if rng.random() < 0.25 else {style(group): written})
        statements += _flag_statements(flags, wordings, rng)
    if kind not in ("plan", "van", "apartment") and rng.random() < 0.6:
        fields[style(rng.choice(["opening_hours", "hours", "schedule"]))], said = _schedule(rng)
        statements.append(said)
    if rng.random() < 0.5:
        rating, other = rng.sample([2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0], 2)
        fields[style(rng.choice(["rating", "average_stars"]))] = rating
        fields["latest_review"] = {"stars": other, "by": names.value("person", rng)}
        value, label = _either(f"{rating:g}", f"{other:g}", rng)
        statements.append((f"It has an overall rating of {value} stars.", label))
    text = rng.choice([as_json, as_json, as_yaml, repr])(fields)
    kept = [each for each in statements[1:] if rng.random() < 0.8]
    return _record([statements[0], *rng.sample(kept, len(kept))], text)


def _flag_statements(
    flags: dict[str, bool | None], wordings: dict[str, str], rng: Random
) -> Iterator[Statement]:
    for value, frame in ((True, "offering"), (False, "lacking")):
        items = [wordings[key] for key in flags if flags[key] is value][: rng.randint(1, 4)]
        label = SUPPORTED
        others = [key for key in wordings if flags.get(key) is not value]
        if others and (not items or rng.random() < 0.35):
            key = rng.choice(others)
            items.insert(rng.randint(0, len(items)), mark(wordings[key]))
            label = UNVERIFIED if flags.get(key) is None else REFUTED
        joint = " and " if value else " or "
        if items:
            listed = joint.join(filter(None, [", ".join(items[:-1]), items[-1]]))
            yield sentence(phrase(frame, rng, listed)), label


def _schedule(rng: Random) -> tuple[dict[str, str], Statement]:
    days, split = words("weekday"), rng.randint(3, 5)
    times = [
        (rng.randint(6, 11), rng.choice([0, 0, 30]), hour, 0)
        for hour in rng.sample(range(14, 24), 2)
    ]
    pattern = rng.choice(["{:02}:{:02}-{:02}:{:02}", "{}:{:02} to {}:{:02}"])
    hours = {
        day: pattern.format(*times[n >= split])
        for n, day in enumerate(days[: rng.choice([6, 7])])
    }
    is_late, way = rng.random() < 0.4, rng.randint(1, 3)
    listed = list(hours)[split:] if is_late else days[:split]
    opens, closes = (
        clock_times(*pair)[way] for pair in (times[is_late][:2], times[is_late][2:])
    )
    when = (
        f"from {listed[0]} to {listed[-1]}" if len(listed) > 2 else f"on {' and '.join(listed)}"
    )
    label = REFUTED if (chance := rng.random()) < 0.4 else SUPPORTED
    if chance < 0.2:
        when = mark(
            rng.choice(["every day", f"from {days[0]} to {days[5]}", "seven days a week"])
        )
    elif chance < 0.4:
        closes = mark(clock_times(times[not is_late][2], 0)[way])
    return hours, (sentence(f"It is open from {opens} to {closes} {when}"), label)


def _either(right: str, wrong: str, rng: Random) -> Statement:
    return (mark(wrong), REFUTED) if rng.random() < 0.15 else (right, SUPPORTED)


def _camel_case(key: str) -> str:
    return key.title().replace("_", "")


def _record(statements: Sequence[Statement], article: str) -> Record:
    joined = join_parts([(unmark(text), [label]) for text, label in statements], "\n\n")
    wrong = marked_spans("\n\n".join(text for text, _ in statements))
    return {**joined, "articles": [{"text": article}], "gold_questioned": wrong}


def _infobox(record: Record, rng: Random) -> Record:
    fields = dict(record["fields"])
    if (chance := rng.random()) < 0.2:
        return record["articles"][0]
    if chance < 0.4:
        return {"text": as_json(fields, rng.choice([None, 2]))}
    name = fields.pop("name")
    if chance < 0.5:
        return {"text": as_yaml({"entry": fields}), "title": name}
    if chance < 0.6:
        return {"text": "\n".join(f"- {k}: {v}" for k, v in fields.items()), "title": name}
    header = rng.choice(
        [["", ""], ["", ""], [name, ""], ["Field", "Value"], ["Key", "Details"]]
    )
    table = as_markdown(header, list(fields.items()))
    return rng.choice([{"text": table, "title": name}, {"text": f"{name}\n\n{table}"}])


def _write_rows(
    header: list[str], rows: list[list[str]], rng: Random
) -> tuple[str, list[list[tuple[int, int]]]]:
    """Write a table in some format, and give the place of each cell."""
    text = rng.choice(
        [
            as_markdown(header, rows),
            as_markdown(header, rows),
            as_json([dict(zip(header, row, strict=True)) for row in rows]),
            as_yaml(
                {"rows": {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in rows}}
            ),
        ]
    )
    places: list[list[tuple[int, int]]] = []
    position = text.find("\n") + 1 if text[0] != "[" else 0
    for row in rows:
        places.append([])
        for number, cell in enumerate(row):
            opening = r"(?:: ['\"]?|\| |\n  ['\"]?)" if number == 0 else r"(?:: ['\"]?|\| )"
            found = re.compile(f"{opening}({re.escape(cell)})").search(
                text, max(position - 1, 0)
            )
            position = found.end() if found else position
            places[-1].append(found.span(1) if found else (0, len(text)))
    return text, places
