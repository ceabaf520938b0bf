from contextlib import ExitStack
from pathlib import Path

import pytest

from rxpulse_services.keys import create_key
from rxpulse_services.startup import open_store
from tests.support.postgres import postgres_server
from tests.support.programs import RXPULSE, free_port, listening, program, running, wait_until
from tests.support.servers import serving


class Cluster:
    """An API process, a beat, Redis and Postgres. Tests add workers, and break any of them."""

    def __init__(self, stack, folder, postgres, redis_port):
        self._stack, self._folder, self._redis_port = stack, folder, redis_port
        self._redis_stack = stack.enter_context(ExitStack())  # so that Redis outlives its clients
        self.postgres, self.log, self.store = postgres, folder / "log", open_store()
        self.start_redis()
        self.api, _ = stack.enter_context(serving(self.log))
        self.api.headers["X-API-Key"] = create_key(self.store, "test", "admin")[1]
        self.start("beat")

    def start(self, role):
        return self._stack.enter_context(running([RXPULSE, role], self.log))

    def start_redis(self):
        command = [
            program("redis-server"),
            "--save",
            "",
            "--bind",
            "127.0.0.1",
            "--port",
            str(self._redis_port),
        ]
        self.redis = self._redis_stack.enter_context(running(command, cwd=self._folder))
        wait_until(lambda: listening(self._redis_port))

    def jobs(self, **wanted):
        found = self.api.get("/v1/jobs?limit=1000").json()["items"]
        return [job for job in found if wanted.items() <= job.items()]


@pytest.fixture
def cluster(webmd, monkeypatch, tmp_path):
    if not Path("/proc/thread-self/children").exists():
        pytest.skip("needs Linux's process tree")
    with ExitStack() as stack:
        postgres, redis_port = stack.enter_context(postgres_server()), free_port()
        monkeypatch.setenv("RXPULSE_DATABASE_URL", postgres.url())
        monkeypatch.setenv("RXPULSE_BROKER_URL", f"redis://127.0.0.1:{redis_port}")
        monkeypatch.setenv("RXPULSE_JOB_LEASE_SECONDS", "4")
        monkeypatch.setenv("RXPULSE_REQUEST_SECONDS", "15")
        yield Cluster(stack, tmp_path, postgres, redis_port)
