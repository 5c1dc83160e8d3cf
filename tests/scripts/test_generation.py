"""Generated examples are labelled by rule, so the rules must be right."""

import re
from random import Random

import pytest
import srsly
from helpers import ROOT, SHARED_DATA, needs_data
from hypothesis import given
from hypothesis import strategies as st
from spacy.util import load_config

from scripts.generation import figures, generate
from scripts.generation.burying import bury, repeat
from scripts.generation.counterfactuals import counterfactuals
from scripts.generation.distractors import distractor_example, retelling_example
from scripts.generation.frames import invented_seed
from scripts.generation.grammar import ask, negate, unmark
from scripts.generation.omissions import omissions
from scripts.generation.rendering import render
from scripts.generation.scenario_format import read_scenarios
from scripts.generation.seeds import text_of
from spacy_ehian.schema.rows import parse_row

rngs = st.integers().map(Random)


@given(st.integers(2, 10**7), st.booleans(), rngs)
def test_a_bound_holds_or_not_as_asked(value, holds, rng):
    frame, bounds = figures.bound(value, holds, rng)
    words = frame.removesuffix(" {}")
    if words in figures.NEAR:
        assert (abs(bounds[0] / value - 1) < 0.07) == holds
    else:
        low, high = bounds if len(bounds) == 2 else (bounds[0], 1e99)
        low, high = (0, low) if words in figures.BELOW else (low, high)
        assert (low < value < high) == holds


@given(st.integers(1500, 2025), st.booleans(), rngs)
def test_a_period_holds_or_not_as_asked(year, holds, rng):
    text = figures.period(year, holds, rng)
    first, *rest = map(int, re.findall(r"\d+", text))
    found = {
        "century": (year - 1) // 100 + 1 == first,
        "0s": first <= year < first + 10,
        "between": rest and first <= year <= rest[0],
        "after|later": year > first,
        "before|prior": year < first,
    }
    assert [bool(is_in) for word, is_in in found.items() if re.search(word, text)] == [holds]


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (40, "forty"),
        (105, "one hundred and five"),
        (21_300, "twenty-one thousand three hundred"),
    ],
)
def test_spelling(number, words):
    assert figures.spell(number) == words


@given(rngs)
def test_only_the_omission_of_what_a_claim_says_makes_it_unverified(rng):
    text = "The dam, which is grey, was built by Ann Lee."
    record = {
        "claim": "Ann Lee built the dam.",
        "articles": [{"text": text}],
        "label": "supported",
        "gold_evidence": [{"article": 0, "start": 0, "end": len(text)}],
    }
    lacking, enough = omissions([record], rng)
    assert lacking["articles"] == [{"text": "The dam, which is grey, was built."}]
    assert (lacking["label"], enough["label"]) == ("unverified", "supported")
    assert [(s["start"], s["end"]) for s in lacking["gold_questioned"]] == [(0, 3), (4, 7)]
    assert enough["articles"][0]["text"].endswith("was built by Ann Lee.")
    assert not list(omissions([{**record, "label": "refuted"}], rng))


def test_negating_and_asking():
    text = "The town of Ash built a dam."
    negations = {negate(text, Random(seed)) for seed in range(50)}
    verbs = ("did not build", "didn't build", "never built", "failed to build")
    assert negations == {text.replace("built", f"⟦{verb}⟧") for verb in verbs}
    assert ask(text) == "Did the town of Ash build a dam?"
    assert negate("The dam that Ash built is not high.", Random(0)) is None


@given(rngs)
def test_an_invented_fact_fills_every_slot(rng):
    seed = invented_seed(rng)
    false = [unmark(claim) for claim in seed.falsified.values()]
    assert not any("{" in text for text in (seed.claim, *seed.evidence, *seed.asides, *false))
    assert seed.claim not in false


@given(st.sampled_from([distractor_example, retelling_example]), rngs)
def test_a_supported_fact_has_the_figures_of_its_evidence(make, rng):
    record = make(["Otters swim well.", "Bread is baked.", "Rain is wet."], rng)
    parse_row(record, with_gold=True)
    whole = {"start": 0, "end": None, "label": [record["label"]]}
    parts = record.get("gold_parts", [whole])
    for span in record["gold_evidence"]:
        part = parts[span.get("part", 0)]
        texts = record["claim"][part["start"] : part["end"]], text_of(record, span)
        claimed, stated = (re.findall(r"\d(?:[\d,.]*\d)?", text) for text in texts)
        assert part["label"] == ["supported" if span["stance"] == "supports" else "refuted"]
        assert claimed == stated or part["label"] == ["refuted"]
    assert len(record["gold_evidence"]) == sum(p["label"] != ["unverified"] for p in parts)


@needs_data
def test_the_mixture_is_valid_and_holds_no_held_out_claim(corpus):
    mixture = generate.make_mixture(corpus, SHARED_DATA, 0.01, Random(0))
    recipe = load_config(ROOT / "configs/default.cfg")["recipe"]
    assert set(mixture) == {*recipe["passes"], *recipe["refit"]["passes"]}
    held_out = {
        (record["claim"], article["text"])
        for part in ("dev", "test")
        for path in corpus.glob(f"*/*/{part}.jsonl")
        for record in srsly.read_jsonl(path)
        for article in record.get("articles", ())
    }
    rows = (parse_row(record, with_gold=True) for each in mixture.values() for record in each)
    assert held_out.isdisjoint(
        (row.claim, each["text"]) for row in rows for each in row.articles
    )


SCENARIO = """=====
--- article
⟦1: The Tern costs 940 pounds.⟧ It is a long and narrow boat for one person.
--- answer
⟦-: Hello there!⟧ ⟦1: It costs «£940|!£490»«|? with a paddle».⟧
--- dissent
⟦1: We sell the Tern for £490.⟧
"""


def test_a_scenario_is_labelled_by_its_wording_and_its_sources(tmp_path):
    (tmp_path / "one.txt").write_text(SCENARIO, "utf8")
    [scenario], seen = read_scenarios(tmp_path / "one.txt"), set()
    for seed in range(300):
        record = render(scenario, Random(seed))
        text = " ".join(article["text"] for article in record["articles"])
        greeting, part = record["gold_parts"]
        assert greeting["label"] == ["no_statement"]
        said = {price for price in ("940", "490") if price in text}
        price, labels = re.search(r"\d+", record["claim"])[0], part["label"]
        if len(said) == 2:
            is_corrected = not re.search(r"\.\s+We sell", text)
            assert labels == ["mixed"] or (
                is_corrected and ("supported" in labels) == (price == "490")
            )
        elif said and "paddle" not in record["claim"]:
            assert labels == ["supported" if price in said else "refuted"]
        else:
            assert "unverified" in labels
        seen.update(labels)
    assert seen == {"supported", "refuted", "mixed", "unverified"}


def test_a_counterfactual_changes_one_thing_that_the_evidence_says():
    text = "Ann Lee, a painter, left for Leeds in 1950."
    record = {
        "claim": "The painter moved to Leeds in 1950 with Bo Ray.",
        "articles": [{"text": "Something else."}, {"text": text}],
        "label": "supported",
        "gold_evidence": [{"article": 1, "start": 0, "end": len(text), "stance": "supports"}],
    }
    names = ", ".join(f"{letter}ames" for letter in "BCDEFGHJKLMNPRSTVW")
    other = {**record, "claim": f"It was built by {names} and others.", "label": "refuted"}
    kept, *changed = counterfactuals([record, other], Random(0))
    assert (kept["articles"], kept["gold_questioned"]) == ([{"text": text}], [])
    replaced = set()
    for made in changed:
        [span] = parse_row(made, with_gold=True).gold["questioned"]
        before, after = made["claim"][: span["start"]], made["claim"][span["end"] :]
        replaced.add(record["claim"].removeprefix(before).removesuffix(after))
        assert made["label"] != "supported"
    assert replaced == {"Leeds", "1950"}


@given(rngs)
def test_burying_and_repeating_keep_the_evidence_on_its_words(rng):
    record = {
        "claim": "The dam opened in 1950.",
        "articles": [{"text": "Rain fell."}, {"text": "Work ended. The dam opened in 1950."}],
        "gold_evidence": [{"article": 1, "start": 12, "end": 35, "stance": "supports"}],
    }
    pages = [["Otters swim.", "The dam opened in 1960.", "Bread rises."]]
    for made in bury(record, pages, rng), repeat(record, rng):
        texts = [article["text"] for article in made["articles"]]
        marked = [texts[s["article"]][s["start"] : s["end"]] for s in made["gold_evidence"]]
        assert marked == [record["claim"]] * " ".join(texts).count("The dam opened")
