import asyncio
import json

import httpx
import pytest

from rxpulse_api import admission
from rxpulse_api.app import create_app
from rxpulse_services.core.settings import Settings
from rxpulse_services.keys import create_key
from rxpulse_services.startup import open_store

JSON = {"Content-Type": "application/json"}


def test_a_key_has_a_rate_of_its_own(connect, monkeypatch):
    store = open_store(Settings(requests_per_second=3))
    keys = [{"X-API-Key": create_key(store, "k", "read")[1]} for _ in range(2)]
    api = connect(store)
    monkeypatch.setattr(admission, "time", type("Clock", (), {"monotonic": lambda: 5}))
    answers = [api.get("/v1/jobs", headers=key) for key in [keys[0]] * 4 + [keys[1]]]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200]
    assert answers[3].headers["Retry-After"] == "1" and api.get("/healthz").status_code == 200
    admission.time.monotonic = lambda: 6
    assert api.get("/v1/jobs", headers=keys[0]).status_code == 200


def test_a_batch_of_countless_tiny_values_is_refused_before_it_is_parsed(connect):
    answer = connect().post(
        "/v1/batch-score", content=b'{"items": [' + b"{}," * 600_000 + b"{}]}", headers=JSON
    )
    assert (answer.status_code, "commas and brackets" in answer.text) == (413, True)


@pytest.mark.parametrize(
    ("limit", "value", "start"),
    [("MAX_IN_FLIGHT", 2, b""), ("MAX_BYTES_IN_FLIGHT", 5 * 2**20, b" " * 2**21)],
    ids=["requests", "bytes"],
)
def test_overload_is_shed_and_a_stalled_request_gives_up_its_place(monkeypatch, limit, value, start):
    monkeypatch.setattr(admission, limit, value)
    app = create_app(open_store(Settings(request_seconds=2)), "127.0.0.1")
    whole = start + json.dumps({"items": []}).encode()

    async def scenario():
        arrived = asyncio.Semaphore(0)

        async def stalling():
            yield start + b" "
            arrived.release()
            await asyncio.Event().wait()

        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://127.0.0.1", headers=JSON
        ) as api:
            await api.post("/v1/batch-score", content=whole)  # loads the model
            stalled = [asyncio.create_task(api.post("/v1/batch-score", content=stalling())) for _ in range(2)]
            for _ in stalled:
                await arrived.acquire()
            answers = [
                await api.post("/v1/batch-score", content=whole),
                await api.post("/v1/classify", json={"text": "fine"}),
            ]
            answers += [*await asyncio.gather(*stalled), await api.post("/v1/batch-score", content=whole)]
        return [answer.status_code for answer in answers]

    assert asyncio.run(scenario()) == [429, 200, 503, 503, 200]
