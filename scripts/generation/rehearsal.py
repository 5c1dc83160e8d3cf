"""Write the examples that `spacy-ehian train` rehearses. They ship, so all are invented."""

from collections import defaultdict
from random import Random

import srsly

from spacy_ehian.training.rehearsal import EXAMPLES

from ..corpora.records import Record
from .generate import Seeds, split_scenarios
from .rendering import render

_N_SCENARIOS, _N_SENTENCES, _N_CROWDS = 180, 90, 30


def make_examples() -> list[Record]:
    rng = Random(0)
    seeds = Seeds(defaultdict(list), rng)
    scenarios = rng.sample(split_scenarios()[0], _N_SCENARIOS)
    answers = [render(scenario, rng) for scenario in scenarios]
    return [*answers, *seeds.sentences(_N_SENTENCES), *seeds.crowds(_N_CROWDS)]


if __name__ == "__main__":
    srsly.write_jsonl(EXAMPLES, make_examples())
    print(f"Wrote {EXAMPLES}")
