from threading import Event

from rxpulse_services.core.settings import Settings
from rxpulse_services.jobs.queue import add_job, cancel_job
from rxpulse_services.startup import open_store
from rxpulse_services.webhooks import delivering
from rxpulse_services.webhooks.registry import WebhookRequest, add_webhook, list_deliveries
from tests.support.postgres import postgres_server
from tests.support.programs import wait_until
from tests.support.reviews import invented_rows, write_csv


def test_an_event_outlives_a_killed_worker_a_restarted_redis_and_a_failing_receiver(
    receiver, cluster, tmp_path
):
    api, receiver.replies = cluster.api, [receiver.hang]
    hook = api.post("/v1/webhooks", json={"url": f"{receiver.url}?token=hidden"}).json()
    worker = cluster.start("worker")
    rows = write_csv(tmp_path / "rows.csv", invented_rows(5))
    job = api.post("/v1/imports", files={"file": rows.read_bytes()}).json()
    wait_until(lambda: receiver.received)
    worker.kill()
    worker.wait()

    def logged():
        (delivery,) = api.get(f"/v1/webhooks/{hook['id']}/deliveries").json()["items"]
        return delivery

    assert logged()["state"] == "pending"
    cluster.redis.kill()
    cluster.redis.wait()
    cluster.start_redis()
    receiver.replies = [503]
    cluster.start("worker")
    wait_until(lambda: logged()["state"] == "delivered")
    assert [attempt["status"] for attempt in logged()["attempts"]] == [503, 204]
    assert [event["data"]["id"] for event in receiver.events(hook["secret"])] == [job["id"]] * 3
    assert {one.headers["webhook-id"] for one in receiver.received} == {logged()["id"]}
    assert (
        hook["id"] in (log := cluster.log.read_text()) and "hidden" not in log and hook["secret"] not in log
    )


def test_an_event_is_sent_again_if_postgres_crashes_before_its_delivery_is_logged(receiver, monkeypatch):
    monkeypatch.setattr(delivering, "TIMEOUT_SECONDS", 0)  # with the next, for a short lease
    with postgres_server() as postgres:
        store = open_store(Settings(database_url=postgres.url(), job_lease_seconds=2))
        hook, answer = add_webhook(store, WebhookRequest(url=receiver.url)), Event()
        with store.write() as connection:
            job = add_job(connection, "train", {})
        cancel_job(store, job.id)
        receiver.replies = [lambda out: answer.wait(60) and out.write(b"HTTP/1.1 204 No Content\r\n\r\n")]
        (sender,) = delivering.start_deliveries(store)
        wait_until(lambda: receiver.received)
        with postgres.down():
            answer.set()
            sender.join()
        wait_until(lambda: delivering.deliver_due(store) or len(receiver.received) == 2)
        (delivery,) = list_deliveries(store, hook.id).items
        store.engine.dispose()
    assert (delivery.state, len(delivery.attempts)) == ("delivered", 1)
    assert {one.headers["webhook-id"] for one in receiver.received} == {delivery.id}
