import os

import joblib
from sqlalchemy import func, select

from rxpulse_services.core.settings import Settings
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.db.tables.reviews import blocks
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.tick import queue_scoring
from rxpulse_services.startup import open_store
from rxpulse_worker.child import within_cpu_quota
from tests.support.programs import free_port


def test_scoring_spreads_to_as_many_workers_as_take_it():
    store = open_store(Settings(broker_url=f"redis://127.0.0.1:{free_port()}/0"))
    with store.write() as connection:
        connection.execute(blocks.insert(), [{"number": n, "revision": 0} for n in range(1, 41)])

    def jobs_after_a_tick(*, taken):
        queue_scoring(store)
        for job_id in leases.queued(store, "score-reviews") if taken else ():
            leases.claim(store, job_id)
        with store.read() as connection:
            return connection.scalar(select(func.count()).select_from(jobs))

    assert [jobs_after_a_tick(taken=False) for _ in range(2)] == [1, 1]
    assert [jobs_after_a_tick(taken=True) for _ in range(7)] == [1, 2, 4, 8, 16, 20, 20]


def test_a_jobs_threads_follow_the_cpu_quota_unless_the_operator_chose(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert within_cpu_quota()["OMP_NUM_THREADS"] == "5"
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert within_cpu_quota()["OMP_NUM_THREADS"] == "3"
