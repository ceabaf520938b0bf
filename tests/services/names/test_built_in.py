from collections import Counter

import pytest

from rxpulse_services.names.built_in import CURATED, entries
from rxpulse_services.names.classes import classes_of, find_class
from rxpulse_services.names.ingredients import drug_name, known_names


@pytest.mark.parametrize(
    ("name", "drug"),
    [
        ("catapres tts 3 patch transdermal weekly", "clonidine"),
        ("Dilt-XR Oral", "diltiazem"),
        ("paragoric oral", "paregoric"),
        ("Junel Fe 1 / 20", "ethinyl estradiol-norethindrone"),
        ("olmesartan medoxomil", "olmesartan"),
        ("Praluent (alirocumab)", "alirocumab"),
        ("Zantac 360", "famotidine"),
        ("Panto-250", "pantothenic acid"),
        ("copper gluconate", "copper gluconate"),
        ("Monistat 1", "monistat 1"),
        ("Aspirin (Tylenol)", "aspirin (tylenol)"),
    ],
)
def test_a_name_is_merged_only_where_it_is_certain(name, drug):
    assert drug_name(name) == drug


def test_no_curated_name_has_two_drugs():
    names = Counter(
        name for entry in entries(CURATED) for name in (entry.name, *entry.members, *entry.synonyms)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_everyday_classes_hold_known_drugs_and_answer_to_each_of_their_names():
    known = {part for drug in known_names().values() for part in (drug, *drug.split("-"))}
    for name, members, synonyms in entries("classes.txt"):
        assert {m.lstrip("!").removesuffix(" alone") for m in members if m[0] != "@"} <= known
        assert {find_class(other).name for other in (name, *synonyms)} == {name}


@pytest.mark.parametrize(
    ("drug", "main", "outside"),
    [
        ("sertraline", "SSRIs", "SNRIs"),
        ("trazodone", "atypical antidepressants", "SSRIs"),
        ("tirzepatide", "GLP-1 agonists", "insulins"),
        ("hydrocodone-acetaminophen", "opioids", "NSAIDs"),
        ("levofloxacin", "fluoroquinolones", "penicillins"),
        ("estradiol-norethindrone", "progestins", "birth control"),
        ("nystatin", "antifungals", "statins"),
    ],
)
def test_a_drugs_classes(drug, main, outside):
    assert classes_of(drug)[0].name == main
    assert find_class(outside) not in classes_of(drug)
