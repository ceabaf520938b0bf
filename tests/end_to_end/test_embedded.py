import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.end_to_end.journey import aggregate, assert_nothing_private, finished, track_train_promote
from tests.support.programs import RXPULSE, free_port, listening, program, running, wait_until
from tests.support.webmd import Reply, site_reviews


@contextmanager
def serving(log, *options):
    port = free_port()
    with running([RXPULSE, "serve", "--port", str(port), *options], log) as process:
        wait_until(lambda: process.poll() is not None or listening(port))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as api:
            yield api, process


def descendants(pid):
    children = [
        int(c) for path in Path(f"/proc/{pid}/task").glob("*/children") for c in path.read_text().split()
    ]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_the_main_job(webmd, tmp_path):
    with serving(tmp_path / "log") as (api, _):
        track_train_promote(api, webmd)
        evaluation = finished(api, api.post("/v1/evaluations", json={"recipe": "linear", "folds": 2}))
        assert evaluation["metrics"]["accuracy"]["mean"] > 0.9
    assert_nothing_private(tmp_path / "log")


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux's process tree")
def test_a_killed_server_leaves_no_orphan_and_the_next_finishes_its_job(webmd, tmp_path):
    url = webmd.add("veltrazine", site_reviews(70))
    webmd.faults[3] = [Reply(429, headers={"Retry-After": "4"})]
    with serving(tmp_path / "log") as (api, server):
        started = api.post("/v1/scrapes", json={"drug": url})
        wait_until(lambda: not webmd.faults[3])
        family = descendants(server.pid)
        server.kill()
        assert len(family) >= 2
        wait_until(lambda: not any(map(alive, family)))
    with serving(tmp_path / "log") as (api, _):
        assert finished(api, started)["added"] == 30
        aggregate(api, reviews=70, scored=70)


def test_the_demo_and_the_docs_page_work_offline(tmp_path):
    with serving(tmp_path / "log", "--demo") as (api, _):
        assert "invented" in api.get("/v1/drugs/veltrazine/sentiment").json()["notice"]
        assert "//" not in api.get("/docs").text
        command = [
            program("chromium"),
            "--headless",
            "--disable-gpu",
            f"--user-data-dir={tmp_path / 'browser'}",
        ]
        command += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--virtual-time-budget=10000"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = subprocess.run(
            [*command, "--dump-dom", str(api.base_url)], capture_output=True, text=True, timeout=120
        )
    assert 'data-path="/v1/drugs/{name}/sentiment"' in page.stdout
