"""The kinds of case that whole answers, tables and crowds of articles add to the suite."""

import json
from collections.abc import Iterator

from .cases import Case, ClaimCases, M, R, S, U, as_clause, make_query, rated


class AnswerCases(ClaimCases):
    def kinds(self) -> dict:
        return {
            "11 formatting": self.formatting,
            "12 statements": self.statements,
            "13 added details": self.details,
            "14 tables and records": self.records,
            "15 amounts": self.amounts,
            "16 corrections, titles and names": self.corrections,
            "17 neighbours": self.neighbours,
        }

    def row(self, section: str) -> list[str]:
        return self.rng.choice(self.written[section])

    def table(self) -> tuple[list[str], list[list], list[str]]:
        """Give a header, rows whose figures all differ, and a claim for each column."""
        heading, names, *columns = self.row("tables")
        rows, used = [[name] for name in names.split(", ")], set()
        for limits in columns[2::3]:
            figures = sorted(set(range(*map(int, limits.split("-")))) - used)
            for row, figure in zip(rows, self.rng.sample(figures, len(rows)), strict=True):
                row.append(figure)
                used.add(figure)
        return [heading, *columns[::3]], rows, columns[1::3]

    def formatting(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        first, (second, _) = other.sentence, self.either(fact)
        articles = [self.article(other), self.article(fact)]
        head, _, tail = second.rpartition(" ")
        styles = {
            "markdown": f"## Answer\n\n- *{first}*\n- {head} **{tail[:-1]}**.",
            "numbers": f"1. {first}\n2. {second}",
            "citations": f"{first[:-1]} [1]. {second[:-1]} [2].",
            "attribution": f"{first} {self.phrase('attributions').format(as_clause(second))}",
        }
        for variant, styled in styles.items():
            queries = [make_query(text, articles) for text in (f"{first} {second}", styled)]
            yield Case(variant, queries, {"same_label": True})

        article, lead_in, *items = self.row("lists")
        count, label = self.rng.choice([(2, S), (3, R)])
        marker = self.rng.choice(["-", "*", "{}."])
        lines = [f"{marker.format(n)} {item}" for n, item in enumerate(items[:count], 1)]
        text = "\n".join([lead_in, *lines])
        yield Case("lead-in", [make_query(text, [self.article(fact, article)], label)])

        header, rows, claims = self.table()
        prose = " ".join(claims[i].format(row[0], row[i + 1]) for row in rows for i in (0, 1))
        swapped = [rows[0], [rows[1][0], rows[1][2], rows[1][1]]]
        shown, label = self.rng.choice([(rows[:2], S), (swapped, R)])
        yield Case("table row", [make_query(_markdown(header, shown), [prose], label)])

        option, value = header[1].split()[0].lower(), rows[0][1]
        manual = f"Call configure({option}={value}) to start. It takes no other argument."
        name, allowed = self.rng.choice([(option, [S]), ("max_depth", [U, R])])
        code = f"Start it like this:\n\n```python\nconfigure({name}={value})\n```"
        yield Case("code", [make_query(code, [manual], *allowed)])

    def statements(self) -> Iterator[Case]:
        fact = self.fact()
        claim, label = self.either(fact)
        articles, remark = [self.article(fact)], self.phrase("no statement")
        text = "\n\n".join(self.rng.sample([claim, remark], 2))
        yield Case("beside", [make_query(text, articles, label)], {"outside_parts": remark})
        remark = self.phrase("no statement")
        yield Case("alone", [make_query(remark, articles, U)], {"has_reason": True})
        speaker = self.rng.choice(
            ["GOV. ALVAREZ:", "Speaker 1:", "HOST:", "[00:14:05] MS. ORR:"]
        )
        query = make_query(f"{speaker} {claim}", articles, label)
        yield Case("speaker", [query], {"outside_parts": speaker})

    def details(self) -> Iterator[Case]:
        fact, other = self.two_facts()
        detail = self.phrase("details")
        longer = f"{fact.sentence[:-1]}, {detail}."
        articles = [self.article(fact), self.article(other)]
        for variant, text in (("sentence", longer), ("answer", f"{other.sentence} {longer}")):
            yield Case(variant, [make_query(text, articles, U)], {"questioned_only": detail})

    def records(self) -> Iterator[Case]:
        for variant, write in (("table", _markdown), ("JSON", _json), ("YAML", _yaml)):
            header, rows, claims = self.table()
            (row, other), column = self.rng.sample(rows, 2), self.rng.randrange(2)
            right = row[column + 1]
            wrong = self.rng.choice([other[column + 1], row[2 - column]])
            queries = [
                make_query(claims[column].format(row[0], value), [write(header, rows)], label)
                for value, label in ((right, S), (wrong, R))
            ]
            yield Case(variant, queries, {"in_evidence": str(right)})

    def amounts(self) -> Iterator[Case]:
        frame, one, another, different = self.row("amounts")
        articles = [self.article(self.fact(), frame.format(one))]
        yield Case("the same", [make_query(frame.format(another), articles, S)])
        yield Case("different", [make_query(frame.format(different), articles, R)])

    def corrections(self) -> Iterator[Case]:
        fact = self.fact()
        claim, false = fact.sentence, self.false(fact)
        correction = self.phrase("corrections").format(as_clause(false))
        query = make_query(claim, [f"{claim} {fact.aside} {correction}"], R, M)
        yield Case("correction", [query], {"shown_as": {as_clause(false): "refutes"}})

        first, second = self.rng.sample([claim, false], 2)
        query = make_query(claim, [f"{first} {fact.aside} {second}"], M)
        yield Case("both sides", [query], {"shown_as": {claim: "supports", false: "refutes"}})

        page = {"title": claim[:-1], "text": self.phrase("empty pages")}
        yield Case("title", [make_query(claim, [page], U)])

        frame, name, similar, value, other = self.row("similar names")
        claim, rival = frame.format(name, value), frame.format(similar, other)
        articles = [claim, self.article(fact, rival)]
        yield Case("similar name", [make_query(claim, articles, S)])

    def neighbours(self) -> Iterator[Case]:
        fact = self.fact()
        claim, _ = self.either(fact)
        articles = [rated(fact.sentence, 0.05), rated(fact.aside, 0.95)]
        yield Case("credible and silent", [make_query(claim, articles, U)])

        outlets = self.rng.sample(self.written["outlets"], 9)
        crowd = [f"{outlet} reports that {as_clause(fact.sentence)}." for [outlet] in outlets]
        false = self.false(fact)
        query = make_query(fact.sentence, [*crowd, false], M)
        yield Case("one dissent", [query], {"shown_as": {false: "refutes"}})
        yield Case("no dissent", [make_query(fact.sentence, crowd, S)])


def _markdown(header: list[str], rows: list[list]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _json(header: list[str], rows: list[list]) -> str:
    return json.dumps([dict(zip(map(str.lower, header), row, strict=True)) for row in rows])


def _yaml(header: list[str], rows: list[list]) -> str:
    lines = [f"{header[0].lower()}:"]
    for name, *values in rows:
        lines.append(f"  {name}:")
        lines += [f"    {k.lower()}: {v}" for k, v in zip(header[1:], values, strict=True)]
    return "\n".join(lines)
