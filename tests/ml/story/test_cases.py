"""Invented sentences that hand-weighted rules got wrong. None of them is trained on."""

import csv
from pathlib import Path

import pytest

from rxpulse_ml.story.reader import read_stories

# The shipped weights still miss this. docs/side-effects.md lists it under its limits.
MISSED = "I was diagnosed with"
SENTENCES = [
    ("", "Metformin lowered my blood sugar but gave me diarrhea.", {"diarrhea": "experienced"}),
    ("", "Lyrica eased my nerve pain but made me gain weight.", {"weight gain": "experienced"}),
    (
        "omeprazole",
        "This medicine did its job nicely. "
        "My only side effect was heartburn for two days that only bothered me at night.",
        {"heartburn": "experienced"},
    ),
    ("sertraline", "My depression got much worse after starting it.", {"depression": "experienced"}),
    (
        "modafinil",
        "I take it for the fatigue that comes with MS, and the brain fog has lifted.",
        {"brain fog": "relieved"},
    ),
    ("modafinil", "I have ADHD and mild sleep apnea, and this keeps me going.", {"sleep apnea": "condition"}),
    ("paragard", "I gained 25 pounds on the shot, so I got this instead.", {"weight gain": "other_drug"}),
    ("paragard", "I didn't feel anything when it went in.", {}),
    (
        "mirena",
        "It perforated my uterus and later I had an ectopic pregnancy.",
        {"perforation": "experienced", "ectopic pregnancy": "experienced"},
    ),
    ("varenicline", "I ended up in the ER after trying to kill myself.", {"suicide attempt": "experienced"}),
    ("ozempic", "I was diagnosed with gastroparesis after four months.", {"gastroparesis": "experienced"}),
    ("venlafaxine", "Miss one dose and the brain zaps begin.", {"brain zaps": "withdrawal"}),
    ("ciprofloxacin", "By day four both Achilles felt ready to snap.", {"tendon problems": "experienced"}),
    (
        "lisinopril",
        "My tongue and throat swelled shut; the ER called it angioedema.",
        {"angioedema": "experienced"},
    ),
]


def statuses(text, drug):
    return {one.concept: one.status for one in read_stories([text], [[drug] if drug else []])[0].mentions}


def side_effects(found):
    return {concept for concept, status in found.items() if status == "experienced"}


@pytest.mark.parametrize(("drug", "text", "expected"), SENTENCES)
def test_sentences(drug, text, expected, request):
    request.applymarker(pytest.mark.xfail(text.startswith(MISSED), reason="a known miss"))
    found = statuses(text, drug)
    assert found.items() >= expected.items()
    # Two of the writers went to the ER, which may be counted as well.
    assert side_effects(found) - {"emergency visit"} == side_effects(expected)


@pytest.mark.parametrize(
    ("row", "expected"), [*enumerate([{"dizziness"}, set(), set(), set(), {"dry mouth"}])]
)
def test_a_symptom_answered_with_no_is_not_counted(row, expected):
    with Path(__file__).with_name("label-then-no.csv").open(newline="") as file:
        review = list(csv.DictReader(file))[row]
    assert side_effects(statuses(review["review"], review["drug"])) == expected
