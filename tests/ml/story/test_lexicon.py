import re

import pytest

from rxpulse_ml.story.lexicon.drugs import reviewed_drug
from rxpulse_ml.story.lexicon.entries import concepts, entries
from rxpulse_ml.story.lexicon.matcher import matcher
from rxpulse_ml.story.lexicon.words import pieces_of, words_of


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("couldn't sleep", ["insomnia"]),
        ("having a hard time staying asleep", ["insomnia"]),
        ("packed on 20 lbs", ["weight gain"]),
        ("put on about twelve pounds", ["weight gain"]),
        ("dropped 7.5 kg", ["weight loss"]),
        ("felt like a zombie", ["feeling like a zombie"]),
        ("a DRY COUGH", ["cough"]),
        ("muscle aches", ["muscle pain"]),
        ("sore muscles", ["muscle pain"]),
        ("my muscles started to really hurt", ["muscle pain"]),
        ("sick to my stomache", ["nausea"]),
        ("diarhea and dizzyness", ["diarrhea", "dizziness"]),
        ("both ankles were swollen", ["leg swelling"]),
        ("swelling of the tongue", ["angioedema"]),
        ("puffy eyes", ["facial swelling"]),
        ("passing large blood clots", ["menstrual clots"]),
        ("a clot in my lung", ["blood clots"]),
        ("muscle and joint pain", ["muscle pain", "joint pain"]),
        ("pain in my neck and my legs", ["neck pain", "leg pain"]),
        ("hair loss weight gain", ["hair loss", "weight gain"]),
        ("no taste", ["loss of taste"]),
        ("no bad taste", ["altered taste"]),
        ("my pain pills and cough syrup", []),
        ("I'll sleep on it", []),
        ("my back. Pain", ["pain"]),
    ],
)
def test_wordings_map_to_concepts(wording, expected):
    assert [concept for _, _, concept in matcher().find(words_of(pieces_of(wording)))] == expected


def test_a_drug_is_known_by_its_ingredient_and_other_brands():
    drug = reviewed_drug(frozenset(["Zoloft Oral"]))
    assert (drug.given, drug.ingredients) == ({"zoloft"}, ("sertraline",))
    assert "zoloft" in reviewed_drug(frozenset(["sertraline HCl"])).own
    assert "paxil" not in drug.own


def test_indications_name_only_known_concepts():
    lists = [value for _, _, value in entries("indications.txt")]
    assert {name.strip() for names in lists for name in re.split("[,|]", names)} - {""} <= concepts().keys()
