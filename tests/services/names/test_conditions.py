import re
from pathlib import Path

import pytest

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.drugs import breakdown, rank
from rxpulse_services.drugs.conditions import list_conditions
from rxpulse_services.names import conditions
from rxpulse_services.names.condition_corrections import correct_condition, undo_condition_correction
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters

LABELS = {
    "High Blood Pressure": 3,
    "hypertension": 1,
    "Attention Deficit Disorder with Hyperactivity": 4,
    "Reason for taking:ADHD": 1,
    "Depression": 2,
    "Major Depressive Disorde": 3,
    "Migraine Headache": 2,
    "Moon sickness": 1,
    "3</span> users found this comment helpful.": 1,
}


@pytest.fixture
def labelled(load):
    labels = [label for label, n in LABELS.items() for _ in range(n)]
    load(
        [{"drug": "x", "text": f"Day {n}.", "satisfaction": 4, "condition": c} for n, c in enumerate(labels)]
    )


def total(store, *condition):
    return list_reviews(store, "x", Filters(condition=list(condition))).total


def test_no_spelling_stands_for_two_conditions():
    lines = Path(conditions.__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    for line in (line for line in lines if line and not line.startswith("#")):
        name, *others = filter(None, map(str.strip, re.split("[:;|]", line)))
        assert {conditions.built_in_condition(spelling).name for spelling in (name, *others)} == {name}


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("ibromyalgia", "Fibromyalgia"),
        ("Bipolar Disorde", "Bipolar Disorder"),
        ("Post Traumatic Stress Disorde", "Post-Traumatic Stress Disorder"),
        ("MIGRAINES", "Migraine"),
        ("crohn’s", "Crohn's Disease"),
        ("Extreme Apprehension or Fear of Social Interaction", "Social Anxiety Disorder"),
    ],
)
def test_spellings(spelling, name):
    assert conditions.built_in_condition(spelling).name == name


def test_a_condition_has_one_name_and_counts_its_narrower_ones(store, labelled):
    assert {found.name: found.reviews for found in list_conditions(store).items} == {
        "ADHD": 5,
        "Depression": 5,
        "High Blood Pressure": 4,
        "Major Depressive Disorder": 3,
        "Migraine": 2,
        "Moon sickness": 1,
    }
    assert [total(store, name) for name in ("hypertension", "depression", "mdd", "headache", "unknown")] == [
        4,
        5,
        3,
        2,
        1,
    ]
    assert rank.VIEW.ask(store, "adhd").items[0].reviews == 5
    assert rank.VIEW.ask(store, "Reason for taking:ADHD").conditions == ["ADHD"]


def test_a_sources_label_is_kept_and_selects_its_own_reviews(store, labelled):
    label = "Attention Deficit Disorder with Hyperactivity"
    assert [r.condition for r in list_reviews(store, "x", Filters(condition=label.lower())).items] == [
        label
    ] * 4


def test_groups_add_up_and_lead_to_their_own_reviews(store, labelled):
    groups = breakdown.VIEW.ask(store, "x", by="condition").groups
    assert sum(group.reviews for group in groups) == sum(LABELS.values())
    assert [list_reviews(store, "x", Filters(**g.filters)).total for g in groups] == [
        g.reviews for g in groups
    ]


def test_a_misspelling_gets_suggestions_and_a_part_is_no_match(store, labelled):
    with pytest.raises(NotFoundError, match="Did you mean: High Blood Pressure"):
        total(store, "hypertention")
    assert total(store, "gout") == 0
    assert list_conditions(store, "migrane").suggestions == ["Migraine"]
    part = list_conditions(store, "blood")
    assert ([found.name for found in part.items], part.match) == (["High Blood Pressure"], None)


def test_a_correction_moves_reviews_at_once_and_can_be_undone(store, labelled):
    assert correct_condition(store, "moon sickness", "migraines").condition == "Migraine"
    assert total(store, "migraine") == total(store, "headache") == 3
    correct_condition(store, "hypertension", "hypertension")
    assert (total(store, "High Blood Pressure"), total(store, "hypertension")) == (3, 1)
    undo_condition_correction(store, "Moon Sickness")
    assert total(store, "migraine") == 2


def test_a_clipped_label_joins_its_whole_one_even_if_the_table_lacks_both(store, load):
    load([{"drug": "x", "text": c, "satisfaction": 4, "condition": c} for c in ("Moon Feve", "Moon Fever")])
    assert [(found.name, found.reviews) for found in list_conditions(store).items] == [("Moon Fever", 2)]
