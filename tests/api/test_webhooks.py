import pytest

from rxpulse_services.keys import create_key
from tests.support.programs import wait_until
from tests.support.receiver import receiving


def test_a_webhook_is_added_tested_read_and_removed(receiver, api):
    added = api.post("/v1/webhooks", json={"url": receiver.url, "events": ["job.failed"]})
    assert added.status_code == 201
    secret, own = added.json()["secret"], f"/v1/webhooks/{added.json()['id']}"
    receiver.replies = [500]
    failed, delivered = (api.post(f"{own}/test").json() for _ in range(2))
    assert (failed["state"], failed["next_attempt_at"], delivered["state"]) == ("failed", None, "delivered")
    assert receiver.events(secret) == [failed["event"], delivered["event"]]
    first = api.get(f"{own}/deliveries", params={"limit": 1}).json()
    rest = api.get(f"{own}/deliveries", params={"cursor": first["next_cursor"]}).json()
    assert first["items"] + rest["items"] == [delivered, failed]
    assert api.get("/v1/webhooks").json()["items"] == [api.get(own).json()]
    assert api.get(own).json()["last_delivery"] == delivered
    for path in ("/v1/webhooks", own, f"{own}/deliveries"):
        for shown in (api.get(path), api.get(path.replace("/v1", "/operate").removesuffix("/deliveries"))):
            assert shown.status_code == 200 and secret[6:] not in shown.text
    assert [api.delete(own).status_code for _ in range(2)] == [204, 404]


def test_a_read_key_learns_nothing_of_webhooks(receiver, api, store):
    own = api.post("/v1/webhooks", json={"url": receiver.url}).json()["id"]
    admin, read = ({"X-API-Key": create_key(store, scope, scope)[1]} for scope in ("admin", "read"))
    calls = [
        *(("GET", f"{root}/webhooks{rest}") for root in ("/v1", "/operate") for rest in ("", f"/{own}")),
        *(
            ("POST", f"{root}/webhooks{rest}")
            for root in ("/v1", "/operate")
            for rest in ("", f"/{own}/test")
        ),
        ("GET", f"/v1/webhooks/{own}/deliveries"),
        ("DELETE", f"/v1/webhooks/{own}"),
        ("POST", f"/operate/webhooks/{own}/remove"),
    ]
    wait_until(lambda: api.get("/v1/webhooks").status_code == 401)
    assert {api.request(*call, headers=read).status_code for call in calls} == {403}
    assert api.get(f"/v1/webhooks/{own}", headers=admin).status_code == 200 and receiver.connections == 0


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_loopback_is_refused_by_default_and_so_is_nonsense(api):
    with receiving() as receiver:
        refused = api.post("/v1/webhooks", json={"url": receiver.url})
        assert refused.status_code == 422 and "RXPULSE_WEBHOOK_ALLOWED_NETWORKS" in refused.json()["detail"]
        assert receiver.connections == 0
    for body in ({"url": "a.test"}, {"url": "http://a.test", "events": []}, {"url": "x" * 3000}):
        assert api.post("/v1/webhooks", json=body).status_code == 422
    assert api.get("/v1/webhooks").json()["items"] == []
