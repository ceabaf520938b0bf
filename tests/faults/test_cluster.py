"""Real processes are killed, frozen and restarted. The data must end as an undisturbed run's does."""

import os
import signal
from contextlib import suppress
from threading import Event

from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_services.files.importing import import_file
from rxpulse_services.files.scoring import score_file
from rxpulse_services.jobs.leases import MAX_ATTEMPTS
from rxpulse_services.jobs.queue import KINDS
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.training.evaluation import compare_versions, evaluate_stored
from rxpulse_services.training.requests import EvaluationRequest, TrainingRequest
from rxpulse_services.training.train import train
from rxpulse_services.webmd.scraping import scrape
from tests.end_to_end.journey import finished
from tests.support.contents import assert_same, contents
from tests.support.programs import wait_until
from tests.support.reviews import invented_rows, write_csv
from tests.support.servers import alive, descendants, frozen
from tests.support.webmd import site_reviews

GOOD = {"text": "It works well."}


def hold_page(webmd, number):
    """Returns events: the page was asked for, and it may be sent."""
    asked, release = Event(), Event()
    webmd.faults[number] = [lambda: asked.set() or (release.wait(120) and None)]
    return asked, release


def test_a_worker_is_killed_during_every_kind_of_job(cluster, calm, webmd, tmp_path):
    api, plan = cluster.api, {"recipe": "linear", "on": "zoloft"}
    known = write_csv(tmp_path / "known.csv", invented_rows(300, 1, "Zoloft"))
    new = write_csv(tmp_path / "new.csv", invented_rows(50, 2, "Lexapro"))
    url = webmd.add("veltrazine", site_reviews(50))
    import_file(cluster.store, known)
    started = {
        "scrape": api.post("/v1/scrapes", json={"drug": url}),
        "import": api.post("/v1/imports", files={"file": new.read_bytes()}),
        "train": api.post("/v1/trainings", json=plan),
        "evaluate": api.post("/v1/evaluations", json=plan | {"folds": 2, "hold_out": True}),
        "compare": api.post("/v1/comparisons", json={"first": "fast", "on": "zoloft"}),
        "score-file": api.post(
            "/v1/batch-score/files", files={"file": known.read_bytes()}, data={"model": "fast"}
        ),
    }
    # A job is held where it first needs the reviews, or its model: reading a pipe waits for ever.
    manifest = cluster.store.model_folder(api.get("/v1/models/fast").json()["version"]) / "manifest.json"
    manifest.rename(aside := tmp_path / "manifest.json")
    os.mkfifo(manifest)
    with cluster.locked("reviews", "ACCESS EXCLUSIVE") as waiting:
        worker = cluster.start("worker")
        wait_until(lambda: waiting() >= 5 and len(cluster.jobs(state="running")) == len(KINDS))
        family = descendants(worker.pid)
        worker.kill()
        wait_until(lambda: not any(map(alive, family)))
    aside.replace(manifest)
    cluster.start("worker")
    results = {kind: finished(api, response) for kind, response in started.items()}
    cluster.settle()
    assert {job["kind"] for job in cluster.jobs(attempt=2)} == set(KINDS)

    for file in (known, new):
        import_file(calm, file)
    scrape(calm, url)
    train(calm, TrainingRequest(**plan))
    analyse_reviews(calm)
    assert_same(contents(cluster.store), contents(calm))
    evaluation = evaluate_stored(calm, EvaluationRequest(**plan, folds=2, hold_out=True))
    assert results["evaluate"]["metrics"] == evaluation.model_dump(mode="json")["metrics"]
    assert results["compare"] == compare_versions(calm, "fast", "production", "zoloft").model_dump(
        mode="json"
    )
    score_file(load_model(SHIPPED_MODELS["fast"]), known, tmp_path / "scored.csv")
    assert (
        api.get(f"{started['score-file'].headers['Location']}/result").content
        == (tmp_path / "scored.csv").read_bytes()
    )


def test_redis_and_postgres_freeze_and_restart_during_a_scrape(cluster, calm, webmd):
    api, url = cluster.api, webmd.add("veltrazine", site_reviews(70))
    asked, release = hold_page(webmd, 3)
    cluster.start("worker")

    def ready():
        return api.get("/readyz").status_code == 200

    with frozen(cluster.redis):
        started = api.post("/v1/scrapes", json={"drug": url})
        assert api.post("/v1/classify", json=GOOD).is_success
        assert api.get("/readyz").json()["checks"] == {"database": True, "model": True, "broker": False}
    cluster.redis.kill()
    cluster.redis.wait()
    cluster.start_redis()  # empty, so the job's message is gone
    assert asked.wait(120)
    with frozen(cluster.postgres.process):
        assert [api.post("/v1/classify", json=GOOD).status_code for _ in range(3)] == [200] * 3
        assert not ready()
    with cluster.postgres.down():
        release.set()
        assert api.post("/v1/classify", json=GOOD).is_success
        assert (api.get("/v1/drugs").status_code, ready()) == (503, False)
        assert "rxpulse_database_up 0.0" in api.get("/metrics").text
        wait_until(lambda: "was interrupted" in cluster.log.read_text())
    wait_until(ready)
    finished(api, started)
    cluster.settle()
    scrape(calm, url)
    analyse_reviews(calm)
    assert_same(contents(cluster.store), contents(calm))


def test_two_workers_and_two_beats_share_the_work_and_repeat_none(cluster, webmd, tmp_path):
    rows = [{"drug": "Zoloft", "stars": 1 + n % 5, "text": f"fine {n}"} for n in range(3 * 4096)]
    import_file(cluster.store, write_csv(tmp_path / "rows.csv", rows))
    names = ["veltrazine", "somnavera", "calmirex"]
    for seed, name in enumerate(names):
        webmd.add(name, site_reviews(25, seed), name=name.title(), generics=(name,))
        cluster.api.post("/v1/tracked-drugs", json={"drug": name})
    with cluster.locked("corpus", "EXCLUSIVE") as waiting:
        for role in ("worker", "worker", "beat"):
            cluster.start(role)
        wait_until(lambda: waiting() == 4)  # on each worker, a scrape and a block of scores
    wait_until(lambda: len(cluster.jobs(kind="scrape", state="succeeded")) >= 3)
    cluster.settle()
    assert len(cluster.jobs(kind="scrape")) == 3
    pages = [(request.path, request.page) for request in webmd.requests if request.page]
    assert len(pages) == len(set(pages)) == 6
    scored = [
        cluster.api.get(f"/v1/jobs/{job['id']}/result").json()["scored"]
        for job in cluster.jobs(kind="score-reviews", state="succeeded")
    ]
    assert sum(scored) == len(rows) + 75 and sum(n > 4000 for n in scored) >= 2


def test_a_job_that_always_crashes_fails_and_sigterm_hands_one_back(cluster, webmd):
    url, worker = webmd.add("veltrazine", site_reviews(30)), cluster.start("worker")
    job = cluster.api.post("/v1/scrapes", json={"drug": url}).headers["Location"]

    def crash():
        for pid in descendants(worker.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return cluster.api.get(job).json()["finished_at"]

    wait_until(crash)
    assert f"died {MAX_ATTEMPTS} times" in cluster.api.get(job).json()["error"]

    asked, release = hold_page(webmd, 2)
    started = cluster.api.post("/v1/scrapes", json={"drug": url})
    assert asked.wait(120)
    worker.terminate()
    assert worker.wait(30) == 0
    release.set()
    assert [(job["state"], job["attempt"]) for job in cluster.jobs(id=started.json()["id"])] == [
        ("queued", 0)
    ]
    assert cluster.jobs(state="running") == []
    cluster.start("worker")
    assert finished(cluster.api, started)["added"] == 30  # by both attempts
