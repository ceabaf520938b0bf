import logging
import re

import pytest
from sqlalchemy import select

from rxpulse_services.core.logs import configure_logging
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.keys import api_keys
from rxpulse_services.keys import create_key, revoke_key
from rxpulse_services.startup import open_store
from tests.support.programs import free_port

READ_POSTS = {
    "/v1/analyse",
    "/v1/classify",
    "/v1/batch-score",
    "/v1/batch-score/files",
    "/v1/jobs/x/cancel",
    "/v1/side-effects/extract",
}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "a@localhost"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "127.0.0.1"}, 401),
        ({"Forwarded": "for=127.0.0.1"}, 401),
        ({"X-Real-IP": "127.0.0.1"}, 401),
    ],
)
def test_keyless_access_is_for_this_machine_alone(connect, headers, status):
    assert connect().get("/v1/drugs", headers=headers).status_code == status


def test_every_other_way_of_running_needs_a_key(connect):
    production = open_store(Settings(broker_url=f"redis://127.0.0.1:{free_port()}"))
    for api in (connect(bound="0.0.0.0"), connect(peer="192.0.2.1"), connect(production)):
        assert api.get("/v1/drugs").status_code == 401
        for path in ("/healthz", "/docs", "/openapi.json", "/docs/assets/swagger-ui.css"):
            assert api.get(path).status_code == 200
    assert api.get("/readyz").json()["checks"] == {"database": True, "model": True, "broker": False}


def test_every_route_needs_its_scope(api, store):
    read, push, admin = (bearer(create_key(store, "x", scope)[1]) for scope in ("read", "push", "admin"))
    paths = api.get("/openapi.json").json()["paths"]
    calls = [
        (method, re.sub(r"\{.*?\}", "x", path)) for path in paths for method in paths[path] if "/v1" in path
    ]
    assert len(calls) > 25
    for method, path in calls:
        statuses = [
            api.request(method, path, headers=key).status_code
            for key in ({}, bearer("no"), read, admin, push)
        ]
        assert statuses[:2] == [401, 401], path
        guarded = (method != "get" and path not in READ_POSTS) or path.startswith("/v1/webhooks")
        assert (statuses[2] == 403) == guarded, path
        assert (statuses[4] == 403) == (guarded and not path.startswith("/v1/sources/")), path
        assert statuses[3] not in (401, 403, 500), path


def test_keys_are_hashed_and_revoking_the_last_does_not_open_the_door(api, store):
    key, secret = create_key(store, "analyst", "read")
    with store.read() as connection:
        assert secret not in str(connection.execute(select(api_keys)).all())
    assert api.get("/v1/drugs", headers={"X-API-Key": secret}).status_code == 200
    revoke_key(store, key.id)
    assert [api.get("/v1/drugs", headers=h).status_code for h in (bearer(secret), {})] == [401, 401]


def test_a_read_key_sees_and_cancels_only_its_own_file(api, store):
    one, other, admin = (bearer(create_key(store, "k", scope)[1]) for scope in ("read", "read", "admin"))
    job = api.post("/v1/batch-score/files", files={"file": b"text\nfine\n"}, headers=one).headers["Location"]
    scrape = api.post("/v1/scrapes", json={"drug": "veltrazine"}, headers=admin).headers["Location"]
    assert [api.get(job, headers=key).status_code for key in (one, other, admin)] == [200, 404, 200]
    assert len(api.get("/v1/jobs", headers=other).json()["items"]) == 1
    cancels = ((job, other), (scrape, one), (job, one))
    assert [api.post(f"{path}/cancel", headers=key).status_code for path, key in cancels] == [404, 403, 200]


def test_a_logged_crash_holds_no_text(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging(logging.root.level)
    review = "my private story"
    try:
        int(review)
    except ValueError:
        logging.getLogger("any").exception("It broke.")
    logged = capsys.readouterr().err
    assert "ValueError" in logged and "test_access.py" in logged and review not in logged
