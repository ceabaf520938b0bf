import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest

from rxpulse_services.core.settings import Settings
from rxpulse_services.jobs.catching_up import is_behind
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
        self.api, _ = stack.enter_context(serving(self.log, env=self._on("api")))
        self.api.headers["X-API-Key"] = create_key(self.store, "test", "admin")[1]
        self.start("beat", machine="beat")

    def start(self, *command, machine="worker"):
        return self._stack.enter_context(running([RXPULSE, *command], self.log, env=self._on(machine)))

    def _on(self, machine):
        """With a bucket, each machine has a data folder of its own."""
        own = {"RXPULSE_DATA_DIR": str(self._folder / machine)} if self.store.settings.s3_url else {}
        return os.environ | own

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

    @contextmanager
    def locked(self, table, mode):
        """Holds jobs at a known point. Yields a function that counts the waiting."""
        with psycopg.connect(self.postgres.url()) as connection:
            connection.execute(f"LOCK TABLE {table} IN {mode} MODE")
            # For any lock: a job may also wait behind one that this table holds up.
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            yield lambda: connection.execute(waiting).fetchone()[0]

    def settle(self):
        def quiet():
            with self.store.read() as connection:
                return not is_behind(connection) and not self.jobs(finished_at=None)

        wait_until(quiet, 240)
        assert self.jobs(state="failed") == []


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


@pytest.fixture
def calm(tmp_path):
    """A store where the same work meets no fault."""
    return open_store(Settings(data_dir=tmp_path / "calm", database_url=None, broker_url=None, s3_url=None))
