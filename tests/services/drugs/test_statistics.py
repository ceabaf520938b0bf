from datetime import date, datetime, timedelta

import numpy as np
import pytest
from scipy import stats

from benchmarks.ranking import coverage
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.tables.models import models
from rxpulse_services.drugs import breakdown, compare, rank, trend
from rxpulse_services.drugs.conditions import list_conditions
from rxpulse_services.drugs.contrasts import Side, contrast
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.startup import open_store
from rxpulse_services.statistics.differences import difference_of, overlapping_difference, pooled_difference
from rxpulse_services.statistics.shares import model_errors, share_of
from rxpulse_services.statistics.shrinkage import shrink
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
    assert found.test.change.difference == pytest.approx(10 / 35 - 30 / 35)
    assert "-57.1 points from 2020-02-10 to 2020-04-20" in trend.describe_change(found.test)
    assert [p.period for p in trend.VIEW.ask(store, "x", interval="quarter").points] == [
        "2020-Q1",
        "2020-Q2",
    ]
    assert [p.covered for p in trend.VIEW.ask(store, "x", until="1999-01-01").points] == [False]
    with pytest.raises(InvalidInputError, match="periods"):
        trend.VIEW.ask(store, "x", interval="month", since="0001-01-01")


def test_a_slope_is_yearly_only_where_a_year_was_seen(store, load):
    later = datetime(2020, 4, 1)
    load(rated_rows("Long", 30, 10, datetime(2018, 4, 1)) + rated_rows("Long", 10, 30, later))
    load(rated_rows("Brief", 30, 10) + rated_rows("Brief", 10, 30, later))
    load(rated_rows("Brief", 1, 0, datetime(2018, 4, 1)))  # one stray date makes no year of it
    assert "-25.0 points a year" in trend.VIEW.ask(store, "long").test.movement
    assert "a year" not in trend.VIEW.ask(store, "brief").test.movement


def test_a_comparison_may_use_the_shared_period_and_sees_through_the_mix_of_conditions(store, load):
    start = datetime(2020, 1, 1)
    # A is rated lower for each condition, but is mostly taken for the one that gets good ratings.
    load(
        rated_rows("A", 70, 30, start, condition="Acne")
        + rated_rows("A", 2, 18, start, condition="Gout")
        + rated_rows("B", 16, 4, start, condition="Acne")
        + rated_rows("B", 20, 80, start, condition="Gout")
        + rated_rows("A", 0, 50, start - timedelta(days=400), condition="Acne")
    )
    found = compare.VIEW.ask(store, drugs="a,b", by="condition", shared_period=True)
    assert (found.period.since, [drug.reviews for drug in found.drugs]) == (date(2020, 1, 1), [120, 120])
    [pair] = found.differences
    assert pair.ratings["satisfaction"].difference == pytest.approx(0.3)
    assert pair.adjusted["satisfaction"].difference == pytest.approx(-0.1)
    assert [g.differences[0].ratings["satisfaction"].difference for g in found.groups] == pytest.approx(
        [-0.1, -0.1]
    )
    for side in (*found.drugs, *found.groups[1].drugs):
        assert_drills_down(store, side.drug, side)
    whole = compare.VIEW.ask(store, drugs=["a", "b"])
    adjusted = whole.differences[0].adjusted["satisfaction"]
    assert (whole.period, whole.drugs[0].reviews, whole.warnings) == (None, 170, [])
    assert (adjusted.difference, adjusted.n) == (pytest.approx(-0.1), [120, 120])
    assert (adjusted.held, adjusted.years, adjusted.conditions) == (["year", "condition"], 1, 2)
    for request, message in (
        ({"drugs": "a,A oral"}, "different drugs"),
        ({"drugs": "a,b", "until": "2019-12-01", "shared_period": True}, "share no period"),
    ):
        with pytest.raises(InvalidInputError, match=message):
            compare.VIEW.ask(store, **request)


def test_every_pair_is_tested_with_intervals_widened_for_their_number(store, load):
    load(rated_rows("A", 5, 5) + rated_rows("B", 70, 30) + rated_rows("C", 30, 70))
    found = compare.VIEW.ask(store, drugs="a,b,c")
    pairs = {(pair.drug, pair.against): pair.ratings["satisfaction"] for pair in found.differences}
    assert {pair: gap.clear for pair, gap in pairs.items()} == {
        ("a", "b"): False,
        ("a", "c"): False,
        ("b", "c"): True,
    }
    alone = compare.VIEW.ask(store, drugs="b,c").differences[0].ratings["satisfaction"]
    assert 0 < pairs["b", "c"].low < alone.low - 0.02
    [row] = [r for r in compare.VIEW.rows(found) if (r["drug"], r["aspect"]) == ("c", "satisfaction")]
    assert (row["first_minus_this_stars"], row["second_minus_this_stars"]) == pytest.approx((0.2, 0.4))


def test_a_newcomer_discards_no_reviews_and_is_set_against_its_own_years(store, load):
    late = datetime(2023, 3, 1)
    load(rated_rows("Old", 150, 50) + rated_rows("Old", 10, 20, late) + rated_rows("New", 7, 14, late))
    found = compare.VIEW.ask(store, drugs="old,new")
    [pair] = found.differences
    assert [drug.reviews for drug in found.drugs] == [230, 21]
    assert pair.ratings["satisfaction"].clear
    assert (pair.adjusted["satisfaction"].difference, pair.adjusted["satisfaction"].held) == (0, ["year"])
    assert pair.overlap == pytest.approx(30 / 230)
    assert "old and new barely overlap" in found.warnings[0]


def test_subjects_that_share_reviews_are_not_taken_for_independent(store, load):
    load(rated_rows("Brand", 540, 360) + rated_rows("Rest", 20, 80))
    facts = current_facts(store)
    whole, drugs = facts.counted
    brand = Side("brand", whole[drugs == facts.drugs["brand"]])
    found = contrast(facts, brand, Side("ingredient", whole), 1.96)
    assert found.shared_reviews == 900
    assert not difference_of(share_of(540, 900), share_of(560, 1000)).clear
    for gap in (found.ratings["satisfaction"], found.adjusted["satisfaction"]):
        assert (gap.difference, gap.clear) == (pytest.approx(0.04), True)
    same = contrast(facts, brand, brand, 1.96).ratings["satisfaction"]
    assert (same.low, same.high, same.clear) == (0, 0, False)


@pytest.mark.parametrize("sizes", [(0, 40, 200), (100, 100, 100), (30, 300, 10)])
def test_the_intervals_of_overlapping_sides_cover_the_truth(sizes):
    random, covered = np.random.default_rng(0), []
    for positive in random.binomial(sizes, 0.55, (1000, 3)):
        plain = overlapping_difference(positive, sizes)
        pooled = pooled_difference(positive[:, None], np.array(sizes)[:, None])
        covered.append([not plain.clear, not pooled.clear])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.02)


def test_the_interval_of_a_difference_is_newcombes():
    found = difference_of(share_of(56, 70), share_of(48, 80))  # the first example of his 1998 paper
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert dict(overlapping_difference([56, 48, 0], [70, 80, 0])) == pytest.approx(dict(found))


@pytest.mark.parametrize("sizes", [[200, 50, 30], [3] * 40, [4]])
def test_the_adjusted_interval_covers_the_truth(sizes):
    random, covered = np.random.default_rng(0), []
    rates = np.linspace(0.3, 0.8, len(sizes))
    for _ in range(1000):
        counts = np.array([sizes, sizes[::-1], [0] * len(sizes)])
        found = pooled_difference(random.binomial(counts, [rates + 0.1, rates, rates]), counts)
        covered.append(found.low <= 0.1 <= found.high)
    assert 0.93 < np.mean(covered) < 0.995


@pytest.mark.parametrize("spread", [0, 0.1, 0.2])
@pytest.mark.parametrize("drugs", [1, 3, 10, 70])
def test_the_intervals_of_a_ranking_cover_the_truth(drugs, spread):
    assert coverage(drugs, spread, 2000) >= 0.93


def test_one_review_says_little_and_thousands_speak_for_themselves():
    [alone] = shrink(np.array([1]), np.array([0]))[1]
    assert alone.high - alone.low > 0.7
    _, (_, many) = shrink(np.array([1, 1200]), np.array([0, 2800]))
    assert dict(many) == pytest.approx(dict(share_of(1200, 4000)), abs=0.002)


def test_a_few_reviews_do_not_lead_however_poorly_the_others_are_rated(store, load):
    load(rated_rows("Tiny", 9, 0, condition="Gout") + rated_rows("Poor", 10, 90, condition="Gout"))
    found = rank.VIEW.ask(store, "gout")
    assert [(drug.drug, drug.few) for drug in found.items] == [("poor", False), ("tiny", True)]
    assert found.items[1].shrunk.low > found.items[0].shrunk.high
    assert "order says little" in rank.VIEW.ask(store, "gout", product="tiny").method


def test_an_error_that_could_not_be_measured_widens_the_interval(store, load):
    assert model_errors([0.04, 0.02, 0.05], 10_000) == [0.04, 0.02, 0.05]
    assert min(model_errors([0.005, 0.002, 0.005], 10_000)) >= 0.1  # as when all texts are of one drug
    load(invented_rows(200))
    analyse_reviews(store)

    def width():
        share = drug_sentiment(open_store(), "veltrazine").text["satisfaction"].positive
        return share.high - share.low

    well_tested = width()
    with store.write() as connection:
        for id_, manifest in connection.execute(
            models.select().with_only_columns(models.c.id, models.c.manifest)
        ).all():
            manifest["metrics"]["satisfaction"]["n"], manifest["share_error"]["satisfaction"] = (
                15,
                [0.001] * 3,
            )
            connection.execute(models.update().where(models.c.id == id_).values(manifest=manifest))
    assert width() > 3 * well_tested


def test_three_glowing_reviews_do_not_come_first(store, load):
    drugs = {"Tiny": (3, 0), "Good": (150, 50), "Fair": (110, 90), "Poor": (30, 70)}
    load([row for drug, counts in drugs.items() for row in rated_rows(drug, *counts, condition="Gout")])
    load(rated_rows("Elsewhere", 90, 0, condition="Acne"))
    first = rank.VIEW.ask(store, "GOUT", limit=2)
    ranked = first.items + rank.VIEW.ask(store, "gout", cursor=first.next_cursor).items
    assert [(drug.rank, drug.drug) for drug in ranked] == [(1, "good"), (2, "fair"), (3, "tiny"), (4, "poor")]
    assert first.prior.share < ranked[2].shrunk.share < 0.8
    for drug in ranked:
        assert_drills_down(store, drug.drug, drug)
    assert rank.VIEW.ask(store, "gout", sex="other").items == []
    assert [(c.name, c.reviews) for c in list_conditions(store).items] == [("Acne", 90), ("Gout", 503)]
    with pytest.raises(NotFoundError, match="Did you mean: Gout"):
        rank.VIEW.ask(store, "gaut")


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
