from datetime import datetime, timedelta

import numpy as np

from rxpulse_services.alerts.detection import SENTIMENT, History, Reports, find_shifts
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.alerts.watch import check_watches, checks_due
from rxpulse_services.db.tables.base import now
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from tests.support.reviews import rated_rows

PLAIN, COUGH = "It works well.", "It gave me a dry cough."


def days_ago(days):
    return datetime.combine(now().date() - timedelta(days=days), datetime.min.time())


def test_imported_reviews_alert_when_they_are_recent_and_a_backfill_does_not(store, load):
    for drug, age in (("Lately", 3), ("Long ago", 400)):
        load(rated_rows(drug, 100, 0, days_ago(age + 200), PLAIN))
        catch_up(store)
        load(rated_rows(drug, 0, 20, days_ago(age), COUGH))
        assert check_watches(store) == 0  # they have not been read
        catch_up(store)
    raised = list_alerts(store).items
    assert {(a.drug, a.kind, a.side_effect) for a in raised} == {
        ("lately", "sentiment", None),
        ("lately", "side_effect", "cough"),
    }
    assert [list_reviews(store, a.drug, Filters(**a.filters)).total for a in raised] == [20, 20]
    load(rated_rows("Lately", 0, 5, days_ago(2), COUGH))
    catch_up(store)
    assert list_alerts(store, since=raised[0].created_at.date()).items == raised
    assert list_alerts(store, since=now().date() + timedelta(days=1)).items == []
    with store.read() as connection:
        assert not checks_due(connection)


def history(days, labels, **concerns):
    none, read = np.empty(0, int), np.ones(len(days), bool)
    return History(
        days, labels, read, none, none, np.zeros(1), {n: Reports(read, r) for n, r in concerns.items()}
    )


def test_a_halved_share_in_sixty_reviews_is_found_more_often_than_not():
    random = np.random.default_rng(0)
    days = np.append(np.linspace(0, 1000, 400).astype(int), [1030] * 60)
    chances = np.where(days == 1030, 0.25, 0.5)
    found = [SENTIMENT in find_shifts(history(days, 2 * (random.random(460) < chances))) for _ in range(300)]
    assert np.mean(found) > 0.5


def test_only_the_concern_that_rises_is_found():
    random = np.random.default_rng(0)
    days = np.arange(2000) // 2
    cost, supply = (random.random(2000) < rate for rate in (0.1, np.where(days >= 970, 0.3, 0.02)))
    assert list(find_shifts(history(days, np.zeros(2000), cost=cost, supply=supply))) == ["supply"]


def test_rises_in_stopping_cost_and_supply_alert_and_lead_to_their_reviews(store, load):
    troubles = "I stopped taking it. It is too expensive.", "My pharmacy is out of stock."
    load(rated_rows("X", 100, 0, days_ago(200), PLAIN))
    load(
        [row for n in range(30) for row in rated_rows("X", 1, 0, days_ago(2), f"{troubles[n % 2]} Week {n}.")]
    )
    catch_up(store)
    raised = {alert.kind: alert for alert in list_alerts(store).items}
    assert raised.keys() == {"stopping", "cost", "supply"}
    assert {list_reviews(store, "x", Filters(**alert.filters)).total for alert in raised.values()} == {15}
    assert "Mentions of supply rose from 0% to 50% in 30 reviews" in raised["supply"].message
