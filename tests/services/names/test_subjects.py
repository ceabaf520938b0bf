from datetime import datetime
from urllib.parse import unquote

import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.drugs import breakdown, compare, side_effects
from rxpulse_services.drugs.classes import list_classes
from rxpulse_services.drugs.directory import suggest_names
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.names.brands import brand_of
from rxpulse_services.names.collections import save_collection
from rxpulse_services.names.ingredients import drug_name
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from tests.support.reviews import rated_rows

LISTED = {
    "Ozempic Subq": 1,
    "Wegovy, Wegovy HD (semaglutide)": 2,
    "semaglutide": 4,
    "Mounjaro": 8,
    "Effexor Oral": 16,
    "Effexor XR 75 mg Capsule": 32,
    "Lipitor": 3,
    "Vytorin 10-20": 5,
    "Inspra": 7,
}
LONG = "I have taken this for eleven weeks now, and each one was a little easier than the week before it."


@pytest.fixture
def stocked(store, load):
    load([row for name, count in LISTED.items() for row in rated_rows(name, count, 0)])
    return store


def test_what_you_name_is_what_you_get(stocked):
    save_collection(stocked, "Mine", ["ozempic", "statins", "venlafaxine", "nothing stored"])
    save_collection(stocked, "lipitor", ["inspra"])
    expected = {
        "OZEMPIC 2 mg": ("brand", "ozempic", 1),
        "wegovy": ("brand", "wegovy", 2),
        "Wegovy HD": ("brand", "wegovy hd", 2),
        "semaglutide injection": ("ingredient", "semaglutide", 7),
        "ingredient:wegovy": ("ingredient", "semaglutide", 7),
        "rybelsus": ("ingredient", "semaglutide", 7),
        "effexor": ("brand", "effexor", 48),
        "Effexor-XR": ("brand", "effexor-xr", 32),
        "eplerenone": ("ingredient", "eplerenone", 7),
        "GLP-1": ("class", "GLP-1 agonists", 15),
        "glp1s": ("class", "GLP-1 agonists", 15),
        "Statin drugs": ("class", "statins", 8),
        "HMG-CoA reductase inhibitors": ("class", "statins", 8),
        "mine": ("class", "mine", 57),
        "lipitor": ("brand", "lipitor", 3),
        "collection:lipitor": ("class", "collection:lipitor", 7),
    }
    for name, answer in expected.items():
        found = drug_sentiment(stocked, name)
        assert (found.subject.kind, found.subject.name, found.reviews) == answer
        assert (found.subject.note is not None) == (name == "rybelsus")
        assert list_reviews(stocked, unquote(found.reviews_url.split("/")[3])).total == found.reviews


def test_a_name_falls_back_to_a_broader_brand_only_of_the_same_drug(store, load):
    load([*rated_rows("Monistat 1", 1, 0), *rated_rows("Monistat 7", 2, 0), *rated_rows("Effexor", 4, 0)])
    assert drug_sentiment(store, "Monistat 1 Vagl").reviews == 1
    found = drug_sentiment(store, "effexor xr").subject
    assert (found.name, found.note) == (
        "effexor",
        "No review is listed under effexor xr, so this answers for effexor.",
    )


def test_each_answer_leads_to_the_others(stocked):
    save_collection(stocked, "diabetes drugs", ["inspra"])
    found = drug_sentiment(stocked, "wegovy")
    assert found.drug.name == "semaglutide"
    assert [(one.kind, one.name) for one in found.subject.related] == [
        ("ingredient", "semaglutide"),
        ("brand", "ozempic"),
        ("class", "GLP-1 agonists"),
        ("class", "class:diabetes drugs"),
    ]
    for one in found.subject.related:
        reached = drug_sentiment(stocked, one.name).subject
        assert (reached.kind, reached.name) == (one.kind, one.name)


@pytest.mark.parametrize(
    ("name", "by", "groups"),
    [
        ("glp-1", "drug", {"semaglutide": 7, "tirzepatide": 8}),
        ("glp-1", "brand", {"mounjaro": 8, "ozempic": 1, "wegovy": 2, "unknown": 4}),
        ("venlafaxine", "brand", {"effexor": 48}),
    ],
)
def test_a_breakdown_by_member_adds_up_and_lists_its_reviews(stocked, name, by, groups):
    found = breakdown.VIEW.ask(stocked, name, by=by)
    assert {group.group[by]: group.reviews for group in found.groups} == groups
    for group in found.groups:
        assert list_reviews(stocked, name, Filters(**group.filters)).total == group.reviews


def test_brands_compare_with_each_other_and_with_their_ingredient(stocked):
    found = compare.VIEW.ask(stocked, drugs=["wegovy", "ozempic", "semaglutide"])
    assert [(one.drug, one.reviews) for one in found.drugs] == [
        ("wegovy", 2),
        ("ozempic", 1),
        ("semaglutide", 7),
    ]


def test_a_text_counts_once_in_each_subject(store, load):
    days = {"Ozempic": 1, "Wegovy": 2, "Mounjaro": 3}
    rows = [rated_rows(name, 1, 0, datetime(2024, 1, day), LONG)[0] for name, day in days.items()]
    both = rated_rows("Ozempic", 0, 1, text="Listed under two drugs.")[0]
    load([*rows, *rated_rows("Wegovy", 1, 0, datetime(2024, 2, 1), LONG), both, both | {"drug": "Mounjaro"}])
    counts = {}
    for name in ("ozempic", "wegovy", "semaglutide", "tirzepatide", "glp-1"):
        found = drug_sentiment(store, name)
        counts[name] = found.reviews, found.left_out["repost"]
    assert counts == {
        "ozempic": (2, 0),
        "wegovy": (1, 1),
        "semaglutide": (2, 2),
        "tirzepatide": (2, 0),
        "glp-1": (2, 3),
    }
    groups = breakdown.VIEW.ask(store, "glp-1", by="drug").groups
    assert {group.group["drug"]: group.reviews for group in groups} == {"semaglutide": 1, "several drugs": 1}


def test_side_effects_against_a_class_and_outside_it(store, load):
    sizes = {"Wegovy": 1, "Ozempic": 2, "Mounjaro": 4, "metformin": 8, "Lipitor": 16, "Veltrazine": 32}
    load([row for name, n in sizes.items() for row in rated_rows(name, n, 0, text="It gave me nausea.")])
    analyse_reviews(store)

    def others(name, **options):
        return side_effects.VIEW.ask(store, name, **options).background.reviews

    assert others("wegovy") == 60
    assert others("wegovy", against="class") == 4
    assert others("semaglutide", against="outside_class") == others("glp-1", against="outside_class") == 56
    assert others("wegovy", against="class", drug_class="diabetes drugs") == 12
    assert others("glp-1", against="class", drug_class="diabetes drugs") == 8
    assert others("wegovy", against="outside_class", drug_class="diabetes drugs") == 48
    for name, options in (
        ("veltrazine", {"against": "class"}),
        ("wegovy", {"against": "class", "drug_class": "lipitor"}),
        ("wegovy", {"drug_class": "statins"}),
    ):
        with pytest.raises(InvalidInputError):
            others(name, **options)


def test_another_medicine_is_never_offered_as_a_spelling(stocked):
    expected = {
        "victoza": [],
        "desvenlafaxine": [],
        "liraglutid": [],
        "survodutide": [],
        "amphetamine": [],
        "ozempik": ["ozempic"],
        "eplerinone": ["eplerenone"],
        "statns": ["statins"],
        "simvastatin": ["ezetimibe-simvastatin"],
    }
    for name, suggestions in expected.items():
        with pytest.raises(NotFoundError) as caught:
            drug_sentiment(stocked, name)
        assert caught.value.suggestions == suggestions, name
    with pytest.raises(NotFoundError, match="No drug of the class SSRIs"):
        drug_sentiment(stocked, "ssri")


@pytest.mark.parametrize(
    ("listing", "brand"),
    [
        ("Wellbutrin XL Oral", "wellbutrin"),
        ("Toprol-XL", "toprol"),
        ("Plan B One-Step", "plan b"),
        ("Advil PM", "advil pm"),
        ("Sertraline (Zoloft)", "zoloft"),
        ("Metformin (Glucophage, Glumetza, and others)", "glucophage, glumetza"),
        ("Paracetamol 500 mg", None),
        ("Hydrocodone / acetaminophen", None),
        ("Methotrexate (Anti-Rheumatic) Oral", None),
        ("Prenatal Mix (Iron, Zinc)", None),
    ],
)
def test_the_brand_of_a_listing(listing, brand):
    assert brand_of(listing, drug_name(listing.replace(" (Iron, Zinc)", ""))) == brand


def test_classes_are_listed_with_their_stored_members(stocked):
    save_collection(stocked, "statins", ["lipitor"])
    save_collection(stocked, "empty", ["zoloft"])
    assert {one.name: one.drugs for one in list_classes(stocked, "statin").items} == {
        "class:statins": ["atorvastatin", "ezetimibe-simvastatin"],
        "statins": ["atorvastatin"],
        "cholesterol drugs": ["atorvastatin", "ezetimibe-simvastatin"],
        "dietary cholesterol absorption inhibitor": ["ezetimibe-simvastatin"],
    }
    assert [one.name for one in list_classes(stocked, "glp1").items] == ["GLP-1 agonists"]
    for one in list_classes(stocked).items:
        assert [related.name for related in drug_sentiment(stocked, one.name).subject.related] == one.drugs


@pytest.mark.parametrize(
    ("typed", "first"),
    [("epler", "eplerenone"), ("insp", "inspra"), ("glp", "GLP-1 agonists"), ("weg", "wegovy")],
)
def test_the_search_box_offers_ingredients_brands_and_classes(stocked, typed, first):
    assert suggest_names(stocked, typed)[0].name == first
