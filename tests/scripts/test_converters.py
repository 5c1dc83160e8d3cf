"""The benchmark's tasks, and posts with replies."""

import csv
from itertools import combinations

import pytest
from helpers import SHARED_DATA, needs_data

from scripts.corpora.popat import popat_folds
from scripts.corpora.posts import defend_parts, rumoureval_folds
from scripts.corpora.ratings import THREE_CLASSES, recover_ratings


def records_of(parts):
    return [record for records in parts.values() for record in records]


@needs_data
@pytest.mark.parametrize(
    ("task", "size", "labels"),
    [("snopes", 4341, 2), ("politifact2", 3568, 2), ("politifact3", 3566, 3)],
)
def test_a_fold_holds_each_claim_once_and_tests_its_own(task, size, labels):
    folds = popat_folds(SHARED_DATA, task)
    for parts in folds:
        ids = [record["id"] for record in records_of(parts)]
        assert len(ids) == len(set(ids)) == size
        assert len({record["label"] for record in parts["test"]}) == labels
    tested = {record["id"] for parts in folds for record in parts["test"]}
    assert len(tested) == size - len(folds[0]["dev"])


@needs_data
def test_the_recovered_ratings_are_the_published_ones():
    records = records_of(popat_folds(SHARED_DATA, "politifact2")[0])
    found = recover_ratings(records, SHARED_DATA / "liar")
    with (SHARED_DATA / "popat/politifact/six_way_labels.tsv").open() as file:
        expected = dict(csv.reader(file, delimiter="\t"))
    assert sum(expected[key] != rating for key, rating in found.items()) <= 1
    assert all(
        THREE_CLASSES[expected[key]] == THREE_CLASSES[rating] for key, rating in found.items()
    )


@needs_data
def test_no_event_of_rumoureval_is_both_trained_and_tested_on():
    folds = rumoureval_folds(SHARED_DATA / "rumoureval2017")
    assert sum(len(parts["test"]) for parts in folds) == 325
    for parts in folds:
        tested = {record["event"] for record in parts["test"]}
        assert tested.isdisjoint(record["event"] for record in parts["train"] + parts["dev"])
        texts = [{record["claim"] for record in records} for records in parts.values()]
        assert all(one.isdisjoint(other) for one, other in combinations(texts, 2))


@pytest.fixture
def defend_files(tmp_path):
    (tmp_path / "content").write_text(
        'id\tlabel\tcontent\n007\t1\t"A ""big""\nlie."\n8\t0\tNA\n'
    )
    (tmp_path / "comments").write_text("id\tcomment\n007\tNo way::Source?::\n007\tNA\n")
    return tmp_path / "content", tmp_path / "comments"


def test_the_files_of_defends_authors(defend_files):
    assert sorted(records_of(defend_parts(*defend_files)), key=lambda record: record["id"]) == [
        {
            "id": "007",
            "claim": 'A "big"\nlie.',
            "articles": ["No way", "Source?", "NA"],
            "label": "false",
        },
        {"id": "8", "claim": "NA", "articles": [], "label": "true"},
    ]


@pytest.mark.parametrize("text", ["", "id\tlabel\tcontent\n"])
def test_a_file_with_no_rows_is_named(defend_files, text):
    defend_files[0].write_text(text)
    with pytest.raises(ValueError, match="content has no rows"):
        defend_parts(*defend_files)


def test_defends_files_in_the_wrong_order_are_named(defend_files):
    with pytest.raises(ValueError, match=r"content has the columns.*needs \['id', 'comment'\]"):
        defend_parts(*reversed(defend_files))
