"""The commands of docker-compose.yml, run on this machine against real Postgres and Redis."""

import json
import os
import re
import subprocess
from contextlib import ExitStack

import httpx
import pytest
import yaml

from rxpulse_services.core.settings import Settings
from tests.end_to_end.journey import aggregate, assert_nothing_private, finished, track_train_promote
from tests.support.programs import BIN, ROOT, RXPULSE, free_port, listening, program, running, wait_until
from tests.support.webmd import Reply, site_reviews


def compose_config(*options):
    command = [program("docker-compose"), "--file", ROOT / "docker-compose.yml", *options, "config"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def deployment(tmp_path):
    """The services as Compose resolves them with fresh secrets, and the first key."""
    key = json.loads(subprocess.check_output([RXPULSE, "secrets", "-o", tmp_path / "env", "--json"]))["key"]
    config = compose_config("--env-file", tmp_path / "env")
    assert config.returncode == 0, config.stderr
    return yaml.safe_load(config.stdout)["services"], key


def test_compose_is_safe_by_default(deployment, tmp_path):
    services, _ = deployment
    assert set(services) == {"postgres", "redis", "migrate", "api", "worker", "beat"}
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert "127.0.0.1" in str(services["api"]["ports"])
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]
    assert [name for name, service in services.items() if "volumes" not in service] == ["redis"]
    assert "\nUSER rxpulse\n" in (ROOT / "Dockerfile").read_text()
    (tmp_path / "empty").touch()
    without_secrets = compose_config("--env-file", tmp_path / "empty")
    assert without_secrets.returncode != 0 and "make secrets" in without_secrets.stderr


def test_compose_passes_every_setting_that_the_manual_offers(monkeypatch):
    offered = set(
        re.findall(r"^\| `(RXPULSE_\w+)`", (ROOT / "docs" / "cli.md").read_text("utf-8"), re.MULTILINE)
    )
    assert offered >= {f"RXPULSE_{name.upper()}" for name in Settings.model_fields}
    chosen = {name: str(9000 + number) for number, name in enumerate(sorted(offered))}
    for name, value in (chosen | {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b"}).items():
        monkeypatch.setenv(name, value)
    services = yaml.safe_load(compose_config().stdout)["services"]
    assert chosen.pop("RXPULSE_HTTP_PORT") in str(services["api"]["ports"])
    for name in ("DATA_DIR", "DATABASE_URL", "BROKER_URL"):  # which Compose sets itself
        del chosen[f"RXPULSE_{name}"]
    for role in ("migrate", "api", "worker", "beat"):
        assert {name: services[role]["environment"].get(name) for name in chosen} == chosen


def test_the_main_job_and_the_loss_of_a_worker_and_redis(deployment, postgres, webmd, tmp_path):
    services, key = deployment
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    postgres.execute(f"CREATE ROLE rxpulse LOGIN PASSWORD '{password}'")
    postgres.execute("CREATE DATABASE rxpulse OWNER rxpulse")
    redis_port, api_port, log = free_port(), free_port(), tmp_path / "log"
    env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "RXPULSE_HTTP_PORT": str(api_port)}
    for name, value in services["api"]["environment"].items():
        here = value.replace("@postgres:5432", f"@127.0.0.1:{postgres.port}")
        env[name] = here.replace("@redis:6379", f"@127.0.0.1:{redis_port}")
    env["RXPULSE_JOB_LEASE_SECONDS"] = "4"
    assert env["RXPULSE_WEBMD_BASE_URL"] == webmd.url

    def healthy(name):
        return (
            subprocess.run(services[name]["healthcheck"]["test"][1:], env=env, capture_output=True).returncode
            == 0
        )

    with ExitStack() as stack:

        def start(name):
            return stack.enter_context(running(services[name]["command"], log, env=env))

        def start_redis():
            here = ["--bind", "127.0.0.1", "--port", str(redis_port)]
            command = [program("redis-server"), *services["redis"]["command"][1:], *here]
            process = servers.enter_context(running(command, cwd=tmp_path))
            wait_until(lambda: listening(redis_port))
            return process

        servers = stack.enter_context(ExitStack())  # so that Redis outlives its clients
        redis = start_redis()
        assert start("migrate").wait() == 0
        assert not healthy("beat")
        _, worker, _ = map(start, ("api", "worker", "beat"))
        for name in ("api", "worker", "beat"):
            wait_until(lambda name=name: healthy(name))
        api = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{api_port}", timeout=60))
        assert api.get("/v1/drugs").status_code == 401
        api.headers["Authorization"] = f"Bearer {key}"
        track_train_promote(api, webmd)
        assert_nothing_private(log)
        assert subprocess.run([RXPULSE, "doctor"], env=env).returncode == 0

        webmd.faults[2] = [Reply(429, headers={"Retry-After": "3"})]
        started = api.post("/v1/scrapes", json={"drug": webmd.add("second-page", site_reviews(50, 1))})
        wait_until(lambda: not webmd.faults[2])
        for victim in (worker, redis):
            victim.kill()
            victim.wait()
        assert api.post("/v1/classify", json={"text": "Still works"}).is_success
        assert api.get("/readyz").status_code == 503
        start_redis()
        worker = start("worker")
        assert finished(api, started)["added"] == 50  # by both attempts
        aggregate(api, reviews=380, scored=380)
        worker.terminate()
        assert worker.wait(30) == 0
