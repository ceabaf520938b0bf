from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

from rxpulse_services.alerts.detection import SENTIMENT, History, find_shifts
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.alerts.watch import check_watches
from rxpulse_services.drugs import side_effects
from rxpulse_services.jobs.tracking import scrape_and_record
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.statistics.disproportionality import disproportionality, excess_p
from tests.support.reviews import rated_rows
from tests.support.webmd import site_reviews

COUGH, PLAIN = "Fine at first. Then it gave me a dry cough. I stopped.", "It works, and I have no cough."


def test_a_drugs_side_effects(store, load, across_blocks):
    load(
        rated_rows("A", 5, 25, text=COUGH, condition="Gout")
        + rated_rows("A", 50, 10, text=PLAIN, condition="Gout")
        + rated_rows("A", 5, 5, text="It made me dizzy.", condition="Gout")
        + rated_rows("A", 20, 0, condition="Gout")
        + rated_rows("B", 100, 0, text="It made me dizzy.", condition="Acne")
        + rated_rows("B", 0, 2, text=COUGH, condition="Acne")
        + rated_rows("C", 10, 10, text=COUGH, condition="Gout")
    )
    assert side_effects.VIEW.ask(store, "a").waiting == 100
    analyse_reviews(store)
    found = side_effects.VIEW.ask(store, "a")
    cough, dizziness = found.items
    assert (found.reviews, found.waiting, found.background.reviews) == (100, 0, 122)
    assert (cough.concept, cough.share.share, cough.share_of_negative.share) == ("cough", 0.3, 25 / 40)
    assert cough.satisfaction_change.difference == pytest.approx(5 / 30 - 55 / 70)
    assert cough.impact == pytest.approx(60 / 100 - 55 / 70)
    assert cough.disproportionality.prr.value == pytest.approx(0.3 / (22 / 122))
    assert not dizziness.disproportionality.signal
    assert [(q.text, q.text[q.start : q.end][-5:]) for q in cough.quotations] == [
        ("Then it gave me a dry cough.", "cough")
    ]  # thirty reviews say it in the same words
    assert {review.text for review in list_reviews(store, "a", Filters(**cough.filters)).items} == {COUGH}
    assert list_reviews(store, "a", Filters(**found.filters)).total == 100
    assert list_reviews(store, "a", Filters(without_side_effect="Cough")).total == 70

    same = side_effects.VIEW.ask(store, "a", against="condition")
    assert (same.background.description, same.background.reviews) == ("Other drugs for Gout", 20)
    assert same.items[0].disproportionality.prr.value == pytest.approx(0.3, abs=0.02)
    alone = side_effects.VIEW.ask(store, "b", against="condition", sort="impact")
    assert [(effect.concept, effect.disproportionality) for effect in alone.items] == [
        ("cough", None),
        ("dizziness", None),
    ]


def test_disproportionality_agrees_with_scipy():
    strong, weak, absent = disproportionality(np.array([30, 2, 0]), 100, np.array([50, 10, 0]), 1000)
    table = [[30, 70], [50, 950]]
    risk, odds = (
        stats.contingency.relative_risk(30, 100, 50, 1000),
        stats.contingency.odds_ratio(table, kind="sample"),
    )
    assert tuple(dict(strong.prr).values()) == pytest.approx(
        (risk.relative_risk, *risk.confidence_interval())
    )
    assert tuple(dict(strong.ror).values()) == pytest.approx((odds.statistic, *odds.confidence_interval()))
    assert strong.p_value == pytest.approx(stats.fisher_exact(table, "greater").pvalue)
    assert strong.q_value == pytest.approx(3 * strong.p_value)
    assert strong.ic025 == pytest.approx(np.log2(stats.gamma(30.5, scale=1 / (80 / 11 + 0.5)).ppf(0.025)))
    assert [found.signal for found in (strong, weak, absent)] == [True, False, False]


@pytest.mark.parametrize(("n", "other_n"), [(1, 1), (7, 30), (400, 25), (3000, 130_000), (50_000, 1_300_000)])
def test_p_values_are_those_of_fishers_one_sided_test(n, other_n):
    random = np.random.default_rng(n)
    rates = np.array([0, 1, *random.random(60) ** 4])
    counts, others = (
        random.binomial(n, (rates * random.choice([0.3, 1, 1, 1.1, 3], 62)).clip(max=1)),
        random.binomial(other_n, rates),
    )
    tables = ([[a, n - a], [b, other_n - b]] for a, b in zip(counts, others, strict=True))
    expected = [stats.fisher_exact(table, alternative="greater").pvalue for table in tables]
    assert excess_p(counts, n, others, other_n) == pytest.approx(expected, rel=1e-6, abs=1e-250)


def on_site(count, seed, days, **fields):
    return [
        {**review, "date": review["date"] + timedelta(days=days), **fields}
        for review in site_reviews(count, seed)
    ]


@pytest.fixture
def scraped(store, webmd):
    def scraped(reviews, slug="veltrazine", scheduled=True):
        scrape_and_record(store, webmd.add(slug, reviews), scheduled=scheduled)
        analyse_reviews(store)
        check_watches(store)
        return list_alerts(store).items

    return scraped


def test_planted_shifts_alert_once_after_a_scheduled_scrape(store, scraped):
    calm = on_site(100, 0, 0, satisfaction=5, text=PLAIN)
    worse = on_site(20, 1, 200, satisfaction=1, text=COUGH) + calm
    assert scraped(calm) == scraped(worse, scheduled=False) == []
    raised = scraped(worse)
    assert {(alert.kind, alert.side_effect) for alert in raised} == {
        ("sentiment", None),
        ("side_effect", "cough"),
        ("stopping", None),
    }
    for window in (raised[0].recent, raised[0].earlier, raised[1].recent):
        assert list_reviews(store, "veltrazine", Filters(**window.filters)).total == window.reviews
    assert "fell from 100% to 0% in 20 reviews" in " ".join(alert.message for alert in raised)
    assert scraped(on_site(5, 2, 210, satisfaction=1, text=COUGH) + worse) == raised
    assert (len(list_alerts(store, "Veltrix").items), list_alerts(store, "other").items) == (3, [])


def test_a_backfill_never_alerts_not_even_a_day_later(scraped):
    history = on_site(20, 1, 200, satisfaction=1, text=COUGH) + on_site(100, 0, 0, satisfaction=5, text=PLAIN)
    assert scraped(history) == []
    assert scraped(on_site(1, 2, 207, satisfaction=1, text=COUGH) + history) == []
    assert scraped(on_site(40, 3, 600, satisfaction=1, text="It made me dizzy."), "second-product") == []


def test_daily_checks_of_a_steady_drug_stay_quiet():
    random, size = np.random.default_rng(0), 3000
    days, nothing = np.sort(random.integers(1, 3 * 365, size)), np.zeros(50)
    places, concepts = np.nonzero(random.random((size, 50)) < np.geomspace(0.002, 0.2, 50))
    history = History(days, random.choice([0, 2], size), np.ones(size, bool), places, concepts, nothing)
    assert not any(find_shifts(history, end) for end in np.flatnonzero(np.diff(days)) + 1)
    fallen = np.where((days > days[-1] - 120) & (random.random(size) < 0.4), 0, history.labels)
    assert list(find_shifts(replace(history, labels=fallen))) == [SENTIMENT]


@pytest.mark.parametrize(
    "filters", [{}, {"q": "cough"}, {"route": "oral"}, {"condition": "gout"}, {"sex": "female"}]
)
def test_drugs_with_the_same_reviews_give_no_signal_under_any_filter(store, load, filters):
    kinds = [(COUGH, "oral", "Gout", "Female")] * 12 + [("It works well.", "topical", "Acne", "Male")] * 100
    load(
        [
            {"drug": f"{drug} {form}", "text": text, "satisfaction": 3, "condition": condition, "sex": sex}
            for drug in "ab"
            for text, form, condition, sex in kinds
        ]
    )
    analyse_reviews(store)
    found = side_effects.VIEW.ask(store, "a", **filters)
    assert found.background.reviews == found.reviews > 0
    assert {(e.disproportionality.prr.value, e.disproportionality.signal) for e in found.items} == {
        (1, False)
    }
