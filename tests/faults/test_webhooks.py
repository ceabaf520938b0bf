from tests.support.programs import wait_until
from tests.support.reviews import invented_rows, write_csv


def test_an_event_outlives_the_worker_that_was_killed_while_sending_it(receiver, cluster, tmp_path):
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
    receiver.replies = [503]
    cluster.start("worker")
    wait_until(lambda: logged()["state"] == "delivered")
    assert [attempt["status"] for attempt in logged()["attempts"]] == [503, 204]
    assert [event["data"]["id"] for event in receiver.events(hook["secret"])] == [job["id"]] * 3
    assert {one.headers["webhook-id"] for one in receiver.received} == {logged()["id"]}
    assert (
        hook["id"] in (log := cluster.log.read_text()) and "hidden" not in log and hook["secret"] not in log
    )
