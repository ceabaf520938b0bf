from pathlib import Path

import pytest

from tests.end_to_end.journey import aggregate, assert_nothing_private, finished, track_train_promote
from tests.support.programs import listening, wait_until
from tests.support.servers import alive, descendants, serving
from tests.support.webmd import Reply, site_reviews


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
        assert finished(api, started)["added"] == 70  # over both attempts
        aggregate(api, reviews=70, scored=70)


def test_sigterm_lets_a_request_in_progress_finish(tmp_path):
    def slowly(server):
        yield b'{"items": [{"id": 1, '
        server.terminate()
        wait_until(lambda: not listening(api.base_url.port))
        yield b'"text": "It works well."}]}'

    with serving(tmp_path / "log") as (api, server):
        api.get("/healthz")
        answer = api.post(
            "/v1/batch-score", content=slowly(server), headers={"Content-Type": "application/json"}
        )
        family = descendants(server.pid)
        assert answer.json()["results"][0]["label"] == "positive"
        server.wait(30)
        wait_until(lambda: not any(map(alive, family)))
