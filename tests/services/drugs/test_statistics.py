from datetime import date, datetime, timedelta

import numpy as np
import pytest
from scipy import stats

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.drugs import breakdown, compare, rank, trend
from rxpulse_services.drugs.directory import list_conditions
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.startup import open_store
from rxpulse_services.statistics.differences import adjusted_difference, difference_of
from rxpulse_services.statistics.shares import share_of
from tests.support.reviews import invented_rows, rated_rows


def assert_drills_down(store, drug, counted):
    filters = Filters(**counted.filters)
    assert list_reviews(store, drug, filters).total == counted.reviews
    positive = list_reviews(store, drug, filters.but(rating="positive"), 1000).items
    shares = counted.ratings["satisfaction"]
    assert len(positive) == round((shares.positive.share or 0) * shares.n)
    assert all(review.ratings["satisfaction"] > 3 for review in positive)


def test_groups_add_up_and_each_leads_to_its_reviews(store, load):
    rows = (
        invented_rows(60, 0, "Timolol Opht")
        + invented_rows(40, 1, "Timolol Oral")
        + invented_rows(5, 2, "Timolol")
    )
    rows[0]["date"], rows[1]["condition"], rows[2]["condition"] = "", "", "MIGRAINE"
    load([*rows, *({**row, "drug": "Timolol Oral"} for row in rows[50:60]), {**rows[40], "drug": "Timolol"}])

    def sizes(by):
        found = breakdown.VIEW.ask(store, "timolol", by=by)
        assert sum(group.reviews for group in found.groups) == found.reviews == 105
        for group in found.groups:
            assert_drills_down(store, "timolol", group)
        return {"/".join(group.group.values()): group.reviews for group in found.groups}

    assert sizes("product") == {"several products": 11, "Timolol": 5, "Timolol Opht": 49, "Timolol Oral": 40}
    assert sizes("route") == {"eye": 50, "oral": 40, "several routes": 10, "unknown": 5}
    assert sizes("year") == {"2020": 104, "unknown": 1}
    assert [name.lower() for name in sizes("condition")] == ["high blood pressure", "migraine", "unknown"]
    assert list(sizes("age,sex"))[:3] == ["25-34/Female", "25-34/Male", "25-34/unknown"]
    assert sizes("time-on-drug") == {"unknown": 105}
    assert drug_sentiment(store, "timolol").drug.routes == ["eye", "oral"]
    assert breakdown.VIEW.ask(store, "timolol", by="product,age", source="none").groups == []


def test_an_answer_is_never_stale_even_in_another_process(store, load, across_blocks):
    other = open_store()
    for total in (40, 80):
        load(invented_rows(40, total))
        assert drug_sentiment(other, "veltrazine").reviews == total


def test_periods_outside_the_coverage_are_missing_and_quiet_ones_are_empty(store, load):
    load(rated_rows("X", 30, 5, datetime(2020, 2, 10)) + rated_rows("X", 10, 25, datetime(2020, 4, 20)))
    found = trend.VIEW.ask(store, "x", interval="month", since="2020-01-15", until="2020-05-20")
    assert [(p.period, p.covered, p.reviews) for p in found.points] == [
        ("2020-01", False, None),
        ("2020-02", True, 35),
        ("2020-03", True, 0),
        ("2020-04", True, 35),
        ("2020-05", False, None),
    ]
    assert found.points[2].ratings["satisfaction"].positive.share is None
    assert_drills_down(store, "x", found.points[3])
    reviews = list_reviews(store, "x").items
    years, good = (
        [r.date.toordinal() / 365.25 for r in reviews],
        [r.ratings["satisfaction"] > 3 for r in reviews],
    )
    line = stats.linregress(years, good)
    assert (found.test.direction, found.test.change_per_year) == ("falling", pytest.approx(line.slope))
    assert found.test.p_value == pytest.approx(stats.chi2.sf(70 * line.rvalue**2, 1))
    assert [p.period for p in trend.VIEW.ask(store, "x", interval="quarter").points] == [
        "2020-Q1",
        "2020-Q2",
    ]
    assert [p.covered for p in trend.VIEW.ask(store, "x", until="1999-01-01").points] == [False]
    with pytest.raises(InvalidInputError, match="periods"):
        trend.VIEW.ask(store, "x", interval="month", since="0001-01-01")


def test_a_comparison_uses_the_shared_period_and_sees_through_the_mix_of_conditions(store, load):
    start = datetime(2020, 1, 1)
    # A is rated lower for each condition, but is mostly taken for the one that gets good ratings.
    load(
        rated_rows("A", 70, 30, start, condition="Acne")
        + rated_rows("A", 2, 18, start, condition="Gout")
        + rated_rows("B", 16, 4, start, condition="Acne")
        + rated_rows("B", 20, 80, start, condition="Gout")
        + rated_rows("A", 0, 50, start - timedelta(days=400), condition="Acne")
    )
    found = compare.VIEW.ask(store, drugs="a,b", by="condition")
    assert (found.period.since, [drug.reviews for drug in found.drugs]) == (date(2020, 1, 1), [120, 120])
    [contrast] = found.differences
    assert contrast.ratings["satisfaction"].difference == pytest.approx(0.3)
    assert contrast.adjusted["satisfaction"].difference == pytest.approx(-0.1)
    assert [g.differences[0].ratings["satisfaction"].difference for g in found.groups] == pytest.approx(
        [-0.1, -0.1]
    )
    for side in (*found.drugs, *found.groups[1].drugs):
        assert_drills_down(store, side.drug, side)
    assert compare.VIEW.ask(store, drugs=["a", "b"], shared_period=False).drugs[0].reviews == 170
    for request, message in (
        ({"drugs": "a,A oral"}, "different drugs"),
        ({"drugs": "a,b", "until": "2019-12-01"}, "share no period"),
    ):
        with pytest.raises(InvalidInputError, match=message):
            compare.VIEW.ask(store, **request)


def test_the_interval_of_a_difference_is_newcombes():
    found = difference_of(share_of(56, 70), share_of(48, 80))  # the first example of his 1998 paper
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("sizes", [[200, 50, 30], [3] * 40, [4]])
def test_the_adjusted_interval_covers_the_truth(sizes):
    random, covered = np.random.default_rng(0), []
    rates = np.linspace(0.3, 0.8, len(sizes))
    for _ in range(1000):
        sides = []
        for n, shift in ((np.array(sizes), 0.1), (np.array(sizes[::-1]), 0)):
            good = random.binomial(n, rates + shift)
            sides.append(np.stack([n - good, 0 * n, good], axis=1))
        found = adjusted_difference(*sides)
        covered.append(found.low <= 0.1 <= found.high)
    assert 0.93 < np.mean(covered) < 0.995


def test_three_glowing_reviews_do_not_come_first(store, load):
    drugs = {"Tiny": (3, 0), "Good": (150, 50), "Fair": (110, 90), "Poor": (30, 70)}
    load([row for drug, counts in drugs.items() for row in rated_rows(drug, *counts, condition="Gout")])
    load(rated_rows("Elsewhere", 90, 0, condition="Acne"))
    first = rank.VIEW.ask(store, "GOUT", limit=2)
    ranked = first.items + rank.VIEW.ask(store, "gout", cursor=first.next_cursor).items
    assert [(drug.rank, drug.drug) for drug in ranked] == [(1, "good"), (2, "fair"), (3, "tiny"), (4, "poor")]
    assert first.prior.share < ranked[2].shrunk.share < 0.75
    for drug in ranked:
        assert_drills_down(store, drug.drug, drug)
    assert rank.VIEW.ask(store, "gout", sex="other").items == []
    assert [(c.name, c.reviews) for c in list_conditions(store).items] == [("Acne", 90), ("Gout", 503)]
    with pytest.raises(NotFoundError, match="gout"):
        rank.VIEW.ask(store, "gaut")


def test_reviews_are_found_by_whole_words(store, load):
    texts = ["A dry COUGH at night", "Coughing, and a dry mouth", "100% hiccough_free", "Très bien, no cough"]
    load([{"drug": "X", "text": text} for text in texts])
    for words, expected in {
        "cough": [0, 3],
        "cough*": [0, 1, 3],
        "dry cough*": [0, 1],
        '"dry cough"': [0],
        "100%": [2],
        "très": [3],
        "(dry) .*": [0, 1],
    }.items():
        assert (
            sorted(texts.index(r.text) for r in list_reviews(store, "x", Filters(q=words)).items) == expected
        ), words
    with pytest.raises(InvalidInputError, match="no word"):
        list_reviews(store, "x", Filters(q="%"))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"q": "helped"}, {"a": 1, "b": 1}),
        ({"route": "eye"}, {"a": 1}),
        ({"product": "a oral"}, {"a": 2}),
        ({"only_product": "b oral"}, {"b": 1}),
        ({"flagged": "advert"}, {}),
    ],
)
def test_rankings_take_every_filter(store, load, filters, expected):
    rows = [
        ("a oral", "It helped."),
        ("a oral", "No use."),
        ("a ophthalmic", "It stings."),
        ("b oral", "Helped a bit."),
    ]
    load([{"drug": drug, "text": text, "satisfaction": 4, "condition": "Gout"} for drug, text in rows])
    ranked = rank.VIEW.ask(store, "gout", **filters).items
    assert {entry.drug: entry.reviews for entry in ranked} == expected
    assert {e.drug: list_reviews(store, e.drug, Filters(**e.filters)).total for e in ranked} == expected
