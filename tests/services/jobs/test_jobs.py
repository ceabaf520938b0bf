import io
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import BusyError, ScrapeError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs, tracked_drugs
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.jobs import leases, submit, tracking
from rxpulse_services.jobs.files import input_name
from rxpulse_services.jobs.housekeeping import tidy
from rxpulse_services.jobs.queue import add_job, cancel_job, get_job, list_jobs
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.jobs.tick import tick
from rxpulse_services.startup import open_store
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_worker.lanes import Lanes
from tests.support.programs import free_port, wait_until
from tests.support.reviews import invented_rows
from tests.support.webmd import Reply, site_reviews

CSV = b"drug,satisfaction,text\nVeltrazine,5,It works\n"


def backdate(store, column):
    with store.write() as connection:
        connection.execute(column.table.update().values({column: now() - timedelta(days=3)}))


def test_exactly_one_worker_gets_a_job(store):
    job = Submitter(store).scrape("Veltrazine")
    assert Submitter(store).scrape(" VELTRAZINE ").id == job.id
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda _: leases.claim(store, job.id), range(8)))) == 1


def test_a_lost_lease_is_retried_fenced_off_and_finally_failed(store):
    job_id = Submitter(store).scrape("veltrazine").id
    lost = None
    for expected in ("queued", "queued", "failed"):
        claimed = leases.claim(store, job_id)
        if lost:
            leases.succeed(store, lost, {})
            assert not leases.heartbeat(store, lost)
        tick(store)
        assert get_job(store, job_id).state == "running"
        backdate(store, jobs.c.lease_until)
        tick(store)
        assert get_job(store, job_id).state == expected
        lost = claimed
    assert "died 3 times" in get_job(store, job_id).error


def test_nothing_is_scraped_until_tracked_and_each_slot_fires_once(store):
    tick(store)
    assert list_jobs(store).items == []
    assert tracking.track(store, "Veltrazine").schedule == "0 3 * * *"
    for count in (1, 2):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(tick, [store] * 3))
        [job] = list_jobs(store, "queued").items
        cancel_job(store, job.id)
        tick(store)
        assert len(list_jobs(store).items) == count
        assert tracking.list_tracked(store)[0].next_run_at.hour == 3
        backdate(store, tracked_drugs.c.next_run_at)
    tracking.untrack(store, "veltrazine")
    tick(store)
    first = list_jobs(store, limit=1)
    assert [job.state for job in first.items + list_jobs(store, cursor=first.next_cursor).items] == [
        "cancelled"
    ] * 2
    with pytest.raises(InvalidInputError, match="not a cron schedule"):
        tracking.track(store, "veltrazine", "0 3 31 2 *")


def test_a_tracked_drug_shows_its_trouble_beside_its_last_success(store, webmd):
    url = webmd.add("veltrazine", site_reviews(3))
    tracking.track(store, url)
    tracking.scrape_and_record(store, url)
    webmd.faults[1] = [Reply(403)]
    with pytest.raises(ScrapeError):
        tracking.scrape_and_record(store, url)
    [entry] = tracking.list_tracked(store)
    assert entry.last_success_at and "blocked" in entry.last_error


def test_new_reviews_get_one_scoring_job(store, load):
    load(invented_rows(3))
    tick(store)
    tick(store)
    assert [job.kind for job in list_jobs(store).items] == ["score-reviews"]


def test_uploads_go_when_their_job_ends_and_results_when_they_are_old(store):
    waiting, ended = (Submitter(store).import_file(io.BytesIO(CSV), ImportOptions()) for _ in range(2))
    cancel_job(store, ended.id)
    for name in ("new", "old"):
        (store.job_files / name).touch()
    for old in ("old", input_name(waiting.id)):
        os.utime(store.job_files / old, (0, 0))
    tick(store)
    assert store.files.ages().keys() == {input_name(waiting.id), "new"}


def test_a_full_queue_refuses_and_a_dead_broker_does_not(monkeypatch):
    monkeypatch.setattr(submit, "MAX_QUEUED_JOBS", 1)
    store = open_store(Settings(broker_url=f"redis://127.0.0.1:{free_port()}/0"))
    assert Submitter(store).scrape("a").state == "queued"
    with pytest.raises(BusyError):
        Submitter(store).scrape("b")


def test_a_long_job_holds_up_no_other_and_can_be_handed_back_or_cancelled(store, webmd):
    webmd.faults[1] = [Reply(429, headers={"Retry-After": "600"})]
    slow = Submitter(store).scrape(webmd.add("veltrazine", site_reviews(3)))
    quick = Submitter(store).import_file(io.BytesIO(CSV), ImportOptions())
    doomed = Submitter(store).train(TrainingRequest(recipe="linear"))
    lanes = Lanes(store)
    try:
        for kind in ("scrape", "import", "train"):
            lanes.wake(kind)
        wait_until(lambda: get_job(store, quick.id).finished_at and get_job(store, doomed.id).finished_at)
        assert [get_job(store, job.id).state for job in (slow, quick, doomed)] == [
            "running",
            "succeeded",
            "failed",
        ]
        assert "review" in get_job(store, doomed.id).error
        wait_until(lambda: 1 in webmd.pages_asked())
    finally:
        lanes.stop()
    assert (get_job(store, slow.id).state, get_job(store, slow.id).attempt) == ("queued", 0)

    lanes = Lanes(store)
    try:
        following = Submitter(store).scrape("another")
        lanes.wake("scrape")
        wait_until(lambda: get_job(store, slow.id).state == "running")
        cancel_job(store, slow.id)
        wait_until(lambda: get_job(store, following.id).state == "running")
    finally:
        lanes.stop()
    assert get_job(store, slow.id).state == "cancelled"


def test_old_routine_jobs_and_leftovers_are_tidied_away(store):
    with store.write() as connection:
        ids = [add_job(connection, kind, {}).id for kind in ("scrape", "evaluate", "score-reviews")]
        long_ago = now() - timedelta(days=40)
        connection.execute(jobs.update().values(created_at=long_ago))
        connection.execute(
            jobs.update().where(jobs.c.id != ids[2]).values(state="succeeded", finished_at=long_ago)
        )
    store.checkpoints.mkdir()
    old, new, staged = (
        store.checkpoints / "old",
        store.checkpoints / "new",
        store.model_folder(".staging") / "x",
    )
    old.touch(), new.touch(), staged.mkdir()
    for path in (old, staged):
        os.utime(path, (0, 0))
    tidy(store)
    assert {job.id for job in list_jobs(store).items} == set(ids[1:])
    assert [path.exists() for path in (old, new, staged)] == [False, True, False]
