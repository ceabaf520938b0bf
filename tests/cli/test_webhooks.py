import pytest

import rxpulse as library
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.jobs.queue import add_job, cancel_job
from rxpulse_services.startup import open_store
from tests.cli.test_commands import rxpulse  # noqa: F401
from tests.released.test_released import client


def cancel_a_job():
    with (store := open_store()).write() as connection:
        job = add_job(connection, "train", {})
    cancel_job(store, job.id)


def test_webhooks_by_command(receiver, rxpulse):  # noqa: F811
    assert "job.failed" in rxpulse("webhooks", "add", receiver.url, "--event", "job.lost", code=1)
    secret = rxpulse("webhooks", "add", receiver.url, "--event", "job.cancelled").split()[0]
    (hook,) = rxpulse("webhooks", "--json")["items"]
    receiver.replies = [404]
    assert "Failed. The receiver answered 404." in rxpulse("webhooks", "test", hook["id"], code=1)
    assert f"webhook {hook['id']}" in rxpulse("doctor", code=1)
    assert "Delivered." in rxpulse("webhooks", "test", hook["id"])
    cancel_a_job()
    assert "Not tried yet." in rxpulse("webhooks", "deliveries", hook["id"])
    assert "answered 204" in (listed := rxpulse("webhooks", "send")) and secret not in listed
    assert [event["type"] for event in receiver.events(secret)][1:] == ["webhook.test", "job.cancelled"]
    rxpulse("webhooks", "remove", hook["id"])
    assert "There is no webhook" in rxpulse("webhooks", "test", hook["id"], code=1)


def test_webhooks_in_python(receiver):
    store = library.open()
    with pytest.raises(InvalidInputError, match="events="):
        store.add_webhook(receiver.url, ["job.lost"])
    hook = store.add_webhook(receiver.url)
    assert store.test_webhook(hook.id).state == "delivered"
    cancel_a_job()
    store.send_webhooks()
    assert store.deliveries(hook.id).to_dict()["event"] == ["job.cancelled", "webhook.test"]
    assert len(receiver.events(hook.secret)) == 2 and store.webhooks()[0]["url"] == receiver.url
    store.remove_webhook(hook.id)
    assert len(store.webhooks()) == 0


@pytest.mark.parametrize("interface", ["command", "python", "/v1", "/operate"])
def test_a_restored_webhook_waits_until_it_is_resumed(receiver, rxpulse, monkeypatch, tmp_path, interface):  # noqa: F811
    hook = rxpulse("webhooks", "add", receiver.url, "--json")
    cancel_a_job()
    rxpulse("backup", "-o", "all.zip")
    monkeypatch.setenv("RXPULSE_DATA_DIR", str(tmp_path / "copy"))
    assert "Webhooks are paused" in rxpulse("restore", "all.zip")
    cancel_a_job()
    assert "Paused" in rxpulse("webhooks", "send") and receiver.connections == 0
    if interface == "command":
        assert f"webhooks resume {hook['id']}" in rxpulse("doctor", code=1)
        rxpulse("webhooks", "resume", hook["id"])
    elif interface == "python":
        library.open().resume_webhook(hook["id"])
    else:
        api, resume = client(open_store(), origin="http://127.0.0.1"), f"/webhooks/{hook['id']}/resume"
        assert resume in api.get("/operate/webhooks").text and api.post(interface + resume).is_success
    rxpulse("webhooks", "send")
    assert [event["type"] for event in receiver.events(hook["secret"])] == ["job.cancelled"] * 2


def test_a_store_with_a_webhook_is_in_use(receiver, rxpulse, monkeypatch, tmp_path):  # noqa: F811
    rxpulse("backup", "-o", "all.zip")
    monkeypatch.setenv("RXPULSE_DATA_DIR", str(tmp_path / "used"))
    rxpulse("webhooks", "add", receiver.url)
    assert "in use (webhooks)" in rxpulse("restore", "all.zip", code=1)
