import csv
import gzip
import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from rxpulse_ml.evaluation.evaluate import evaluate
from rxpulse_ml.model import load_model
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_ml.text.language import is_foreign
from rxpulse_ml.text.repair import clean_text
from rxpulse_ml.training.metrics import binary_accuracy
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.files.importing import import_file
from rxpulse_services.names.conditions import built_in_condition, is_scrap
from rxpulse_services.names.ingredients import drug_name, known_names
from rxpulse_services.reviews.examples import file_examples, stored_examples
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.moderation import list_flagged
from rxpulse_services.startup import open_store
from rxpulse_services.webmd.naming import drug_of
from rxpulse_services.webmd.parser import parse_page


def test_the_saved_page(data):
    html = (data / "pages" / "webmd-praluent-page1-2025-05.html").read_text("utf-8")
    page = parse_page(html)
    assert (drug_of(page), page.total, len(page.reviews)) == ("alirocumab", 51, 20)
    # The JSON and the cards are two independent records of the same reviews.
    from_cards = parse_page(html.replace("__INITIAL_STATE__", "renamed")).reviews
    assert [replace(review, site_id=None, posted_at=None) for review in page.reviews] == from_cards
    assert [review.site_id for review in page.reviews] == [
        json.loads(i) for i in re.findall(r'"userReviewId":("\d+")', html)
    ]
    assert Counter((review.sex, review.role) for review in page.reviews) == {
        ("Female", "Patient"): 13,
        ("Male", "Patient"): 7,
    }
    assert not re.search(r"Reviewer\d|Read More", repr(page))


def test_files_as_people_hold_them(data, store):
    expected = {
        "venlafaxine-listed-under-several-names.csv.gz": 4177,
        "medinify-citalopram.csv": 1193,
        "kaggle-webmd.csv": 594,
        "uci-drugscom.tsv": 300,
    }
    for name, distinct in expected.items():
        first, again = (import_file(store, data / "files" / name) for _ in range(2))
        assert (first.added, first.rejected, again.added) == (distinct, 0, 0)


def test_the_corpus_and_the_shipped_model(data):
    store, path = open_store(), data / "webmd" / "reviews.csv.gz"
    import_file(store, path)
    with gzip.open(path, "rt", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for drug, names in (
        ("lisinopril", "lisinopril |prinivil|zestril"),
        ("escitalopram", "escitalopram|lexapro"),
    ):
        stars = {row["date"]: row["satisfaction"] for row in rows if re.match(names, row["drug"] + " ", re.I)}
        # Those that count, with the adverts and reposts, are all there are.
        parts = [
            drug_sentiment(store, drug, Filters(flagged=f)).ratings["satisfaction"]
            for f in (None, "advert", "repost")
        ]
        assert sum(shares.n for shares in parts) == len(stars) < 1.01 * parts[0].n
        positive = sum(round(shares.n * (shares.positive.share or 0)) for shares in parts)
        assert positive == sum(value in "45" for value in stars.values())
    assert np.mean([drug_name(row["drug"]) in known_names() for row in rows]) > 0.95

    model, examples = load_model(), stored_examples(store)
    test = examples.part("test")
    assert examples.fingerprint() == model.manifest.data.fingerprint
    assert not model.was_trained_on(test.hashes).any()
    accuracy = binary_accuracy(test.labels[:, 0], model.classifier.probabilities(test.texts)[:, 0])
    assert accuracy == pytest.approx(model.manifest.metrics["satisfaction"]["binary_accuracy"], abs=2e-4)
    assert accuracy >= 0.89
    assert sum(map(is_foreign, examples.texts)) < 0.001 * len(examples)
    assert 36 <= list_flagged(store).total < 0.0005 * len(rows)


def test_the_svm_learns_from_a_small_set_with_its_own_vectors(data):
    plan = EvaluationPlan(recipe="svm", classes=2, hold_out=True)
    found = evaluate(file_examples(data / "paper" / "cancer.csv")[0], plan)
    assert found.metrics["kappa"].mean > 0.25


def test_the_brand_table_agrees_with_the_fda(data):
    ingredients = {}
    with (data / "reference" / "fda-products.txt").open(encoding="latin-1", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            ingredients.setdefault(row["DrugName"].lower(), set()).add(row["ActiveIngredient"].lower())
    checked = ingredients.keys() & known_names().keys()
    assert len(checked) > 1100

    def agrees(drug, listed):
        stems = [part.split()[0] for part in drug.split("-")]
        parts = re.sub(r"\(.*\)", "", listed).split(";") if ";" in listed else [listed]
        return all(stem in listed for stem in stems) and all(any(s in part for s in stems) for part in parts)

    differing = {
        name for name in checked if not any(agrees(known_names()[name], i) for i in ingredients[name])
    }
    # The FDA gives a chemical synonym for these, and calls one combination plain "hydrocodone".
    named_otherwise = {"iron dextran", "infed", "venofer", "ferrlecit", "trilipix", "fenofibric acid"}
    named_otherwise |= {"depacon", "myfortic", "mycophenolic acid", "hydrocodone"}
    # It lists each electrolyte of these.
    bowel_preparations = {"colyte", "golytely", "halflytely", "moviprep", "nulytely", "plenvu", "trilyte"}
    assert differing == named_otherwise | bowel_preparations


@pytest.mark.parametrize(("file", "least"), [("webmd/reviews.csv.gz", 0.98), ("drugscom/reviews.csv", 0.99)])
def test_nearly_every_stated_condition_has_a_name(data, file, least):
    with (gzip.open if file.endswith(".gz") else open)(data / file, "rt", encoding="utf-8") as rows:
        labels = Counter(row["condition"] for row in csv.DictReader(rows))
    found = {label: built_in_condition(clean_text(label)) for label in labels if not is_scrap(label)}
    stated = [label for label, condition in found.items() if not (condition and condition.name == "Other")]
    assert sum(labels[label] for label in stated if found[label]) >= least * sum(map(labels.get, stated))
