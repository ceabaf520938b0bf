import json
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.tracking import track
from rxpulse_services.reviews.analysis import analyse_reviews
from tests.end_to_end.journey import finished
from tests.support.reviews import rated_rows
from tests.support.servers import serving


def samples(api):
    families = text_string_to_metric_families(api.get("/metrics").text)
    return {
        (s.name, *(s.labels[name] for name in sorted(s.labels))): s.value for f in families for s in f.samples
    }


def test_the_stores_state_is_measured(api, store, load):
    load(rated_rows("X", 0, 5, text="Horrible, it made me so sick."))
    analyse_reviews(store)
    track(store, "veltrazine")
    api.post("/v1/scrapes", json={"drug": "other"})
    with store.write() as connection:
        connection.execute(jobs.update().values(created_at=now() - timedelta(hours=1)))
    found = samples(api)
    assert found["rxpulse_queue_age_seconds", "scrape"] == pytest.approx(3600, abs=100)
    assert (found["rxpulse_jobs_queued", "scrape"], found["rxpulse_queue_age_seconds", "train"]) == (1, 0)
    assert found["rxpulse_scrape_age_seconds", "veltrazine"] == float("inf")
    assert (
        found["rxpulse_prediction_drift", "negative"] > 0.5
        and found["rxpulse_prediction_drift", "positive"] < -0.4
    )


def test_processes_count_together_and_logs_tie_a_job_to_its_request(tmp_path):
    log, good = tmp_path / "log", {"text": "It works wonderfully."}
    with serving(log) as (first, _):
        for _ in range(2):  # a restart loses no count
            with serving(log) as (second, _):
                second.post("/v1/classify", json=good)
                first.post("/v1/batch-score", json={"items": [{"id": 1, **good}, {"id": 2, "text": ""}]})
                second.get("/v1/drugs/private words/sentiment")
        started = first.post(
            "/v1/batch-score/files", files={"file": b"text\nfine\n"}, headers={"X-Request-ID": "abc-1"}
        )
        finished(first, started)
        found, version = samples(first), first.get("/v1/models/production").json()["version"]
    assert [found["rxpulse_predictions_total", label, version] for label in ("positive", "refused")] == [4, 2]
    assert found["rxpulse_request_seconds_count", "POST", "/v1/classify", "200"] == 2
    assert found["rxpulse_request_seconds_bucket", "+Inf", "GET", "/v1/drugs/{name}/sentiment", "404"] == 2
    assert len(list((tmp_path / "data" / "metrics").glob("*.lock"))) == 2
    lines = [
        json.loads(line) for line in log.read_text().splitlines() if not line.startswith("RxPulse is at")
    ]
    of_job = [line for line in lines if line.get("job_id") == started.json()["id"]]
    assert (
        [line["request_id"] for line in of_job if "request_id" in line]
        == [started.headers["X-Request-ID"]]
        == ["abc-1"]
    )
    assert any("succeeded" in line["message"] for line in of_job) and "private" not in log.read_text()
