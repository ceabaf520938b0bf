"""Taking, holding and ending a job. The attempt number fences off a worker that lost its lease."""

from datetime import timedelta
from typing import Any

from sqlalchemy import select

from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.queue import Job, Kind, end_jobs

MAX_ATTEMPTS = 3


def queued(store: Store, kind: Kind) -> list[str]:
    """The ids of the first few jobs in line."""
    query = select(jobs.c.id).where(jobs.c.state == "queued", jobs.c.kind == kind)
    with store.read() as connection:
        return list(connection.scalars(query.order_by(jobs.c.created_at).limit(10)))


def claim(store: Store, job_id: str) -> Job | None:
    """Exactly one of any number of callers gets the job."""
    taken = {"state": "running", "attempt": jobs.c.attempt + 1, "started_at": now(), **_lease(store)}
    statement = jobs.update().where(jobs.c.id == job_id, jobs.c.state == "queued").values(taken)
    with store.write() as connection:
        row = connection.execute(statement.returning(jobs)).mappings().first()
    return Job(**row) if row else None


def heartbeat(store: Store, job: Job) -> bool:
    """Extend the lease. False means that the job was cancelled or given to another worker."""
    return _update_own(store, job, _lease(store))


def report(store: Store, job: Job, done: float, step: str) -> None:
    _update_own(store, job, {"progress": done, "step": step})


def succeed(store: Store, job: Job, result: dict[str, Any]) -> None:
    from rxpulse_services.reviews.purging import without_erased  # the table formats are slow to import

    with store.write() as connection:
        lock_corpus(connection)  # or an erasure could pass between the check and the commit
        end_jobs(connection, "succeeded", *_own(job), result=without_erased(connection, result), progress=1)


def fail(store: Store, job: Job, error: str) -> None:
    with store.write() as connection:
        end_jobs(connection, "failed", *_own(job), error=error)


def retry(store: Store, job: Job) -> None:
    """After a crash: back into the queue, unless the job keeps crashing."""
    if job.attempt < MAX_ATTEMPTS:
        _update_own(store, job, {"state": "queued", "lease_until": None})
    else:
        fail(store, job, f"The job's process died {job.attempt} times. Check the worker's log and memory.")


def hand_back(store: Store, job: Job) -> None:
    """When a worker shuts down in order, the attempt does not count."""
    _update_own(store, job, {"state": "queued", "lease_until": None, "attempt": job.attempt - 1})


def recover_expired(store: Store) -> None:
    """Retry the jobs whose worker has stopped sending heartbeats."""
    with store.read() as connection:
        rows = connection.execute(select(jobs).where(jobs.c.state == "running", jobs.c.lease_until < now()))
        expired = [Job(**row) for row in rows.mappings()]
    for job in expired:
        retry(store, job)


def _lease(store: Store) -> dict[str, Any]:
    return {"lease_until": now() + timedelta(seconds=store.settings.job_lease_seconds)}


def _own(job: Job) -> tuple[Any, ...]:
    return jobs.c.id == job.id, jobs.c.state == "running", jobs.c.attempt == job.attempt


def _update_own(store: Store, job: Job, values: dict[str, Any]) -> bool:
    with store.write() as connection:
        return bool(connection.execute(jobs.update().where(*_own(job)).values(values)).rowcount)
