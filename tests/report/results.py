"""Invented results for the report's tests, so that they depend on no model's verdicts."""

from spacy_ehian.schema.labels import DEFAULT_LABELS

TABLE = {"gazette.example": 0.8, "ennerby-rumours.example": 0.1}
BRIDGE = {
    "text": "The crossing 🌉 was first proposed in 1911. "
    + "Plans were drawn, priced and shelved more than once. " * 8
    + "Work began in 1929, and was twice stopped by floods. The Harlow bridge opened in May "
    "1936. Tolls were collected until the loan was repaid.\n\n"
    + "Its ironwork is repainted every twelve years. " * 8
    + "The last coat was green.",
    "title": "Ninety years over the river",
    "source": "https://www.gazette.example/history/2026/11/harlow-bridge?edition=valley&page=1",
    "file": "/home/ann lee/desk/bridge.html",
}
HARBOUR = {
    "text": "Marrowby Harbour Board\nYearly report\fThe board met six times. Since April the "
    "ferry has run on **batteries**. Fares are unchanged.\fThe accounts follow.",
    "pages": 3,
    "file": "harbour.pdf",
}
CENSUS = {
    "text": "## Towns\n\n| Town | Founded | Population |\n| --- | --- | --- |\n"
    "| Marrowby | 1790 | 12,400 |\n| Ennerby | 1820 | 5,300 |\n| Orrin | | 900 |\n",
    "source": "Valley Census",
    "credibility": 0.9,
}
RUMOUR = {
    "text": "Warning! Fares have doubled. Tell everyone you know.",
    "source": "https://ennerby-rumours.example/posts/81",
}
ARTICLES = [BRIDGE, HARBOUR, CENSUS, RUMOUR, {"text": "Nothing here is about the valley."}]
DRAFT = """\
# The valley 🏞 this year

The ferry has run on **batteries** since April [2]. The board met six times [1]. Fares have \
doubled.

## The bridge

The Harlow bridge was begun in 1929. It opened in May 1932. It was designed by \
[Ida Crewe](https://crewe.example/about).

These are the towns:

| Town | Population |
| --- | --- |
| Marrowby | 12,400 |
| Ennerby | 1820 |

The mayor said:

- Tolls paid off the loan.

Thanks for reading!
"""
_WORST_FIRST = ("refuted", "mixed", "unverified", "supported")


def span(text, words, after=0):
    start = text.index(words, after)
    return {"start": start, "end": start + len(words)}


def judged(text, articles, *statements, **info):
    """Make a claim with its results from statements, each made by `statement`."""
    parts, evidence, questioned = [], [], []
    for number, each in enumerate(statements):
        place = span(text, each["words"] or text, parts[-1]["end"] if parts else 0)
        hits = [
            {**_quote(articles, index, words), "stance": stance, "part": number}
            for stance in ("refutes", "supports")
            for index, words in each.get(stance, {}).items()
        ]
        stances = {hit["article"]: hit["stance"] for hit in hits}
        citations = [
            {
                **span(text, f"[{cited}]", place["start"]),
                "article": cited - 1 if cited <= len(articles) else None,
                "stance": stances.get(cited - 1),
            }
            for cited in each.get("cites", ())
        ]
        closest = _quote(articles, *each["closest"]) if "closest" in each else None
        verdict = {"label": each["label"], "score": each.get("score", 0.9)}
        parts.append({**place, **verdict, "closest": closest, "citations": citations})
        evidence += hits
        if "doubts" in each:
            kind = "unsupported" if each["label"] == "unverified" else "contradicted"
            words = span(text, each["doubts"], place["start"])
            questioned.append({**words, "kind": kind, "part": number})
    worst = min(parts, key=lambda part: _WORST_FIRST.index(part["label"]))
    veracity = _veracity(worst["label"], worst["score"], None, parts)
    results = {"veracity": veracity, "evidence": evidence, "questioned": questioned}
    return {"claim": text, "articles": articles, **results, **info}


def statement(label, words=None, **findings):
    """findings: Any of score, doubts, supports, refutes, closest and cites."""
    return {"label": label, "words": words, **findings}


def abstained(text, articles, reason, **info):
    results = {"evidence": [], "questioned": []}
    veracity = _veracity("unverified", 1.0, reason, [])
    return {"claim": text, "articles": articles, "veracity": veracity, **results, **info}


def failed(text, error, **info):
    results = dict.fromkeys(("veracity", "evidence", "questioned"))
    return {"claim": text, "articles": [], **results, "error": error, **info}


def draft(**info):
    ferry = "Since April the ferry has run on **batteries**."
    begun = "Work began in 1929, and was twice stopped by floods."
    opened = "The Harlow bridge opened in May 1936."
    return judged(
        DRAFT,
        ARTICLES,
        statement(
            "supported",
            "The ferry has run on **batteries** since April [2].",
            supports={1: ferry},
            cites=[2],
        ),
        statement(
            "supported",
            "The board met six times [1].",
            supports={1: "The board met six times."},
            cites=[1],
        ),
        statement(
            "mixed",
            "Fares have doubled.",
            doubts="doubled",
            refutes={1: "Fares are unchanged."},
            supports={3: "Fares have doubled."},
            score=0.6,
        ),
        statement("supported", "The Harlow bridge was begun in 1929.", supports={0: begun}),
        statement("refuted", "It opened in May 1932.", doubts="1932", refutes={0: opened}),
        statement(
            "unverified",
            "It was designed by [Ida Crewe](https://crewe.example/about).",
            doubts="Ida Crewe",
            closest=(1, "The accounts follow."),
        ),
        statement("supported", "Marrowby | 12,400", supports={2: "Marrowby | 1790 | 12,400"}),
        statement(
            "refuted", "Ennerby | 1820", doubts="1820", refutes={2: "Ennerby | 1820 | 5,300"}
        ),
        statement(
            "supported", "Tolls paid off the loan.", supports={0: "Tolls were collected"}
        ),
        **info,
    )


def queue():
    """Give claims of every kind, with ids of which some begin with others."""
    own_page = {"text": "The mill won’t close.", "source": "https://blog.example/mill"}
    opened = statement(
        "refuted", doubts="1932", refutes={0: "The Harlow bridge opened in May 1936."}
    )
    met = statement("supported", supports={0: "The board met six times."}, score=0.97)
    cafe = statement(
        "unverified", doubts="Café", closest=(0, "Tell everyone you know."), score=0.7
    )
    return [
        judged("The Harlow bridge opened in 1932.", [BRIDGE, HARBOUR], opened, id="A1"),
        judged(
            "Six times", [HARBOUR, BRIDGE], met, id="A10", question="How often did it meet?"
        ),
        judged("The Café Orrin is on the A1 road.", [RUMOUR], cafe, id="A11"),
        abstained(
            "The mill won’t close.", [own_page], "no_articles", id="B1", url=own_page["source"]
        ),
        draft(id="B2", question="What changed?"),
        abstained("Hello!", [RUMOUR], "no_statement", id="B3"),
        failed("A bad row.", "/home/ann lee/desk/claims.csv, line 8: It is bad.", id="B4"),
    ]


def _veracity(label, score, reason, parts):
    probs = {**dict.fromkeys(DEFAULT_LABELS, (1 - score) / 3), label: score}
    return {"label": label, "score": score, "probs": probs, "reason": reason, "parts": parts}


def _quote(articles, index, words):
    article = articles[index]
    place = span(article["text"], words)
    page = (
        {"page": article["text"].count("\f", 0, place["start"]) + 1}
        if "pages" in article
        else {}
    )
    rated = [value for host, value in TABLE.items() if host in article.get("source", "")]
    credibility = article.get("credibility", rated[0] if rated else 0.5)
    return {"article": index, **place, "text": words, **page, "credibility": credibility}
