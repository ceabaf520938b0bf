import pytest
from fastapi.testclient import TestClient

from rxpulse_api.app import create_app
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.work import perform
from rxpulse_services.startup import open_store


@pytest.fixture
def connect(webmd):
    def connect(store=None, bound="127.0.0.1", peer="127.0.0.1"):
        app = create_app(store or open_store(), bound)
        return TestClient(app, "http://127.0.0.1:8000", client=(peer, 50000), raise_server_exceptions=False)

    return connect


@pytest.fixture
def api(connect, store):
    return connect(store)


@pytest.fixture
def finish(api, store):
    """Run a started job in this process, and return its address."""

    def finish(response):
        assert response.status_code == 202, response.text
        job = leases.claim(store, response.json()["id"])
        leases.succeed(store, job, perform(store, job, lambda *_: None))
        return response.headers["Location"]

    return finish
