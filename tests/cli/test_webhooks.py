from zipfile import ZipFile

import pytest

import rxpulse as library
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.jobs.queue import add_job, cancel_job
from rxpulse_services.startup import open_store
from tests.cli.test_commands import rxpulse  # noqa: F401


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


def test_a_backup_holds_no_address_or_secret_and_says_so(receiver, rxpulse, monkeypatch, tmp_path):  # noqa: F811
    rxpulse("webhooks", "add", receiver.url)
    cancel_a_job()
    assert "1 webhook" in rxpulse("backup", "-o", "all.zip")
    assert not [name for name in ZipFile("all.zip").namelist() if "webhook" in name]
    monkeypatch.setenv("RXPULSE_DATA_DIR", str(tmp_path / "copy"))
    assert "1 webhook" in rxpulse("restore", "all.zip")
    assert rxpulse("webhooks", "--json")["items"] == []
    monkeypatch.setenv("RXPULSE_DATA_DIR", str(tmp_path / "used"))
    rxpulse("webhooks", "add", receiver.url)
    assert "in use (webhooks)" in rxpulse("restore", "all.zip", code=1)
