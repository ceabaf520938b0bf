from datetime import date

import numpy as np
import pytest
from scipy.stats import binomtest

from rxpulse_ml.model import load_model
from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.drugs.directory import list_drugs
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.names import collections
from rxpulse_services.names.ingredients import drug_name, known_names
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.examples import stored_examples
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.statistics.shares import share_of
from tests.support.reviews import invented_rows


@pytest.mark.parametrize(
    ("product", "drug"),
    [
        ("Zoloft oral", "sertraline"),
        ("SERTRALINE HCL 50 mg tablet", "sertraline"),
        ("Wegovy", "semaglutide"),
        ("Ｌｙｒｉｃａ.", "pregabalin"),
        ("Lexapro", "escitalopram"),
        ("Diovan HCT Oral", "valsartan-hydrochlorothiazide"),
        ("Acetaminophen/Tramadol HCl", "tramadol-acetaminophen"),
        ("Tylenol #3", "acetaminophen-codeine"),
        ("Tylenol Sinus", "tylenol sinus"),
        ("magnesium sulfate IV", "magnesium sulfate"),
        ("Monistat 1 Vagl", "monistat 1"),
        ("Veltrazine XR Oral", "veltrazine"),
    ],
)
def test_drug_names(product, drug):
    assert drug_name(product) == drug


def test_every_built_in_name_leads_to_its_own_drug():
    assert {name: drug_name(name) for name in known_names()} == known_names()


@pytest.mark.parametrize(("count", "n"), [(0, 1), (3, 3), (7, 20), (480, 1000)])
def test_star_intervals_are_wilsons(count, n):
    share, wilson = share_of(count, n), binomtest(count, n).proportion_ci(method="wilson")
    assert (share.share, share.low, share.high) == pytest.approx((count / n, *wilson))


def test_the_models_error_does_not_shrink_with_more_reviews():
    assert share_of(5e8, 10**9, 0.03).high == pytest.approx(0.5 + 1.96 * 0.03, abs=1e-4)


def test_stars_and_text_stand_side_by_side(store, load):
    rows = invented_rows(60)
    rows[0]["text"], rows[1]["text"], rows[2]["ease_of_use"] = "", "10/10", ""
    load(rows + invented_rows(9, 1, "Veltrazinol"))
    before = drug_sentiment(store, "VELTRAZINE")
    assert (before.unscored, before.text["satisfaction"].positive.share) == (59, None)
    analyse_reviews(store)
    found = drug_sentiment(store, "veltrazine")
    assert (found.reviews, found.scored, found.unscored, found.textless, found.refused) == (60, 58, 0, 1, 1)
    assert found.ratings["ease_of_use"].n == 59
    for shares, counted in ((found.ratings, rows), (found.scored_ratings, rows[2:])):
        assert shares["satisfaction"].positive.share == np.mean([row["satisfaction"] > 3 for row in counted])
    chances = load_model().classifier.probabilities([row["text"] for row in rows[2:]])
    text = found.text["effectiveness"].negative
    assert text.share == pytest.approx(chances[:, 1, 0].mean(), abs=1e-6)
    assert text.high > share_of(text.share * 58, 58).high + 0.005


def test_two_scales_share_one_aggregate(store, load):
    load([{"drug": "X", "rating": stars, "text": f"t{stars}"} for stars in (4, 5, 7, 10)])
    load([{"drug": "X", "stars": stars, "text": f"t{stars}"} for stars in (4, 5)])
    shares = drug_sentiment(store, "x").ratings["satisfaction"]
    assert [round(s.share * shares.n) for s in (shares.negative, shares.neutral, shares.positive)] == [
        1,
        1,
        4,
    ]


FILTERS = [
    ({}, lambda row: True),
    ({"condition": "MIGRAINE"}, lambda row: row["condition"] == "Migraine"),
    ({"age": "75+", "sex": "male"}, lambda row: (row["age"], row["sex"]) == ("75 or over", "Male")),
    ({"sex": "unknown"}, lambda row: not row["sex"]),
    (
        {"since": "2020-01-15", "until": "2020-01-20"},
        lambda row: row["date"] and 15 <= row["date"].day <= 20 and row["date"].month == 1,
    ),
    ({"source": "webmd", "product": "zoloft"}, lambda row: row["drug"] == "Zoloft Oral"),
    ({"source": "elsewhere"}, lambda row: False),
    ({"condition": "%' OR 1=1 --"}, lambda row: False),
]


def test_filters_count_and_list_the_same_reviews(store, load):
    rows = invented_rows(70, 0, "Zoloft Oral") + invented_rows(30, 1, "sertraline HCL")
    rows[5]["date"] = rows[6]["date"] = ""
    load([*rows, *({**row, "drug": "Zoloft Concentrate"} for row in rows[10:30])])
    for given, keeps in FILTERS:
        expected, filters = sorted(row["text"] for row in rows if keeps(row)), Filters(**given)
        listed, cursor = [], None
        while True:
            page = list_reviews(store, "sertraline", filters, 9, cursor)
            listed += page.items
            if not (cursor := page.next_cursor):
                break
        assert sorted(review.text for review in listed) == expected, given
        assert drug_sentiment(store, "sertraline", filters).reviews == len(expected)
        days = [review.date or date.min for review in listed]
        assert days == sorted(days, reverse=True)


def test_names_match_whole_and_near_misses_are_suggested(store, load):
    load(invented_rows(3, 0, "Lexapro") + invented_rows(2, 1, "Lisinopril-HCTZ"))
    for name, suggestion in (
        ("escitalopam", "escitalopram"),
        ("lexapor", "lexapro"),
        ("lisinopril", "lisinopril-hydrochlorothiazide"),
    ):
        with pytest.raises(NotFoundError) as caught:
            drug_sentiment(store, name)
        assert suggestion in caught.value.suggestions
    assert [(drug.name, drug.reviews) for drug in list_drugs(store, "ZESTOR").items] == [
        ("lisinopril-hydrochlorothiazide", 2)
    ]
    assert list_drugs(store, "%").items == []
    first = list_drugs(store, limit=1)
    assert list_drugs(store, cursor=first.next_cursor).items[0].name.startswith("lisinopril")


def test_collections_serve_as_data_sets(store, load):
    load(invented_rows(20, 0, "Zoloft") + invented_rows(9, 1, "Zestril") + invented_rows(5, 2))
    built_in = {found.name: found.drugs for found in collections.list_collections(store)}
    assert list(built_in) == ["cancer", "common", "depression", "diabetes", "hypertension"]
    assert len(built_in["common"]) == 93
    assert {drug for drugs in built_in.values() for drug in drugs} <= set(known_names().values())
    collections.save_collection(store, "Mine", ["Prinivil", "veltrazine"])
    sizes = [len(stored_examples(store, name)) for name in ("depression", "common", "mine", "zoloft")]
    assert sizes == [20, 29, 14, 20]
    with pytest.raises(ConflictError, match="built in"):
        collections.delete_collection(store, "cancer")
    collections.delete_collection(store, "mine")
    with pytest.raises(NotFoundError):
        stored_examples(store, "collection:mine")
