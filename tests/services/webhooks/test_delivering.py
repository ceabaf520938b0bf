from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webhooks import deliveries
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.jobs.queue import add_job, cancel_job, end_jobs, get_job
from rxpulse_services.jobs.tick import tick
from rxpulse_services.webhooks import delivering, registry
from rxpulse_services.webhooks.delivering import deliver_due
from rxpulse_services.webhooks.log import KEPT
from rxpulse_services.webhooks.registry import WebhookRequest, add_webhook, list_deliveries
from tests.support.programs import wait_until
from tests.support.receiver import receiving
from tests.support.reviews import rated_rows

WORDS = "It gave me a dry cough."


@pytest.fixture
def hook(receiver, store):
    return add_webhook(store, WebhookRequest(url=receiver.url))


def running_job(store, kind="import"):
    with store.write() as connection:
        job = add_job(connection, kind, {"name": WORDS})
    return leases.claim(store, job.id)


def end_a_job(store):
    leases.fail(store, running_job(store), WORDS)


def change_deliveries(store, **values):
    with store.write() as connection:
        connection.execute(deliveries.update().values(**values))


def test_each_end_of_a_job_is_told_once_and_without_its_words(receiver, store, hook):
    for kind in ("import", "score-reviews"):
        done, failed, cancelled = (running_job(store, kind) for _ in range(3))
        for _ in range(2):
            leases.succeed(store, done, {"rows": [WORDS]})
            leases.fail(store, failed, WORDS)
            cancel_job(store, cancelled.id)
        leases.fail(store, cancelled, WORDS)  # its worker has not noticed yet
    deliver_due(store)
    events = receiver.events(hook.secret)
    assert [(event["type"], event["data"]["kind"]) for event in events] == [
        *((f"job.{state}", "import") for state in ("succeeded", "failed", "cancelled")),
        ("job.failed", "score-reviews"),
    ]
    assert events[-1]["data"]["id"] == failed.id and "cough" not in str(receiver.received)


def test_an_alert_is_told_as_it_is_listed_to_those_who_want_it(receiver, store, hook, load):
    deaf = add_webhook(store, WebhookRequest(url=f"{receiver.url}/jobs", events=["job.failed"]))
    today = datetime.combine(now().date(), datetime.min.time())
    load(rated_rows("Lately", 100, 0, today - timedelta(days=200), "It works well."))
    catch_up(store)
    load(rated_rows("Lately", 0, 20, today - timedelta(days=3), WORDS))
    catch_up(store)
    deliver_due(store)
    raised = [alert.model_dump(mode="json") for alert in reversed(list_alerts(store).items)]
    assert raised and [event["data"] for event in receiver.events(hook.secret)] == raised
    assert "dry" not in str(receiver.received) and list_deliveries(store, deaf.id).items == []


def test_an_event_is_stored_with_its_cause_or_not_at_all(receiver, store, hook):
    job = running_job(store)
    with pytest.raises(RuntimeError), store.write() as connection:
        end_jobs(connection, "failed")
        assert connection.execute(deliveries.select()).all()
        raise RuntimeError
    assert get_job(store, job.id).state == "running" and list_deliveries(store, hook.id).items == []


def test_pauses_grow_until_the_attempts_run_out(receiver, store, hook):
    end_a_job(store)
    receiver.replies, pauses = [500] * 20, []
    while True:
        deliver_due(store)
        deliver_due(store)  # too early for another
        (delivery,) = list_deliveries(store, hook.id).items
        assert len(delivery.attempts) == len(receiver.received) == len(pauses) + 1
        if delivery.state != "pending":
            break
        pauses.append(delivery.next_attempt_at - delivery.attempts[-1].at)
        change_deliveries(store, next_attempt_at=now())
    assert (delivery.state, delivery.next_attempt_at, len(pauses)) == ("failed", None, 9)
    assert all(first < second for first, second in pairwise(pauses))
    assert {(one.headers["webhook-id"], one.body) for one in receiver.received} == {
        (delivery.id, receiver.received[0].body)
    }


def test_the_guard_holds_at_each_attempt_and_a_later_one_can_deliver(receiver, store, hook):
    end_a_job(store)
    deliver_due(strict := Store(Settings(webhook_allowed_networks=())))
    strict.engine.dispose()
    assert receiver.connections == 0
    change_deliveries(store, next_attempt_at=now())
    deliver_due(store)
    (delivery,) = list_deliveries(store, hook.id).items
    assert delivery.state == "delivered" and "not a public address" in delivery.attempts[0].error


def test_a_stuck_receiver_holds_up_neither_the_tick_nor_another(receiver, store, hook):
    receiver.replies = [receiver.hang]
    with receiving() as other:
        add_webhook(store, WebhookRequest(url=other.url))
        for count in (1, 2):
            end_a_job(store)
            wait_until(
                lambda count=count: tick(store) or (len(other.received) == count and receiver.received)
            )
    assert len(receiver.received) == 1
    assert [one.attempts for one in list_deliveries(store, hook.id).items] == [[], []]
    receiver.closing.set()
    wait_until(lambda: all(one.attempts for one in list_deliveries(store, hook.id).items))


def test_several_workers_send_each_event_once(receiver, store, hook):
    for _ in range(12):
        end_a_job(store)
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(deliver_due, [store] * 4))
    logged = [one.id for one in reversed(list_deliveries(store, hook.id).items)]
    assert [one.headers["webhook-id"] for one in receiver.received] == logged and len(logged) == 12


def test_a_lost_lease_is_taken_over_and_its_holder_records_nothing(receiver, store, hook, monkeypatch):
    end_a_job(store)
    receiver.replies = [receiver.hang]
    (stalled,) = delivering.start_deliveries(store)
    wait_until(lambda: receiver.received)
    monkeypatch.setattr(delivering, "now", lambda: now() + timedelta(minutes=2))
    deliver_due(store)
    receiver.closing.set()
    stalled.join()
    (delivery,) = list_deliveries(store, hook.id).items
    assert (delivery.state, [one.status for one in delivery.attempts]) == ("delivered", [204])


def test_old_deliveries_expire_unsent(receiver, store, hook):
    end_a_job(store)
    change_deliveries(store, created_at=now() - KEPT)
    recent = registry.send_test(store, hook.id)
    tick(store)
    assert list_deliveries(store, hook.id).items == [recent] and len(receiver.received) == 1


def test_removing_a_webhook_drops_what_waits(receiver, store, hook):
    end_a_job(store)
    registry.remove_webhook(store, hook.id)
    deliver_due(store)
    assert receiver.connections == 0


def test_an_address_is_added_once_and_webhooks_are_few(receiver, store, hook):
    with pytest.raises(ConflictError, match=hook.id):
        add_webhook(store, WebhookRequest(url=receiver.url))
    for number in range(1, registry.MAX_WEBHOOKS):
        add_webhook(store, WebhookRequest(url=f"{receiver.url}/{number}"))
    with pytest.raises(ConflictError, match="Remove one"):
        add_webhook(store, WebhookRequest(url=f"{receiver.url}/more"))
