"""Adding, reading and cancelling jobs."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Select, and_, or_, select, true, tuple_

from rxpulse_services.core.errors import ConflictError, ForbiddenError, NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, TimeAndId, page_of, read_cursor
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.events import record_end
from rxpulse_services.keys import ApiKey

Kind = Literal["scrape", "import", "train", "evaluate", "compare", "score-reviews", "score-file"]
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

KINDS: tuple[Kind, ...] = get_args(Kind)
UNFINISHED = jobs.c.state.in_(("queued", "running"))
# New reviews are read after every import and scrape, which is news only if it fails.
_ROUTINE = and_(jobs.c.kind == "score-reviews", jobs.c.state == "succeeded")


class ListedJob(BaseModel):
    id: str
    kind: Kind
    params: dict[str, Any]
    state: State
    progress: float = Field(description="From 0 to 1.")
    step: str | None
    attempt: int
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Job(ListedJob):
    result: dict[str, Any] | None


def new_job_id() -> str:
    return uuid.uuid4().hex


def add_job(
    connection: Connection,
    kind: Kind,
    params: dict[str, Any],
    *,
    job_id: str | None = None,
    singleton: str | None = None,
    private_to: str | None = None,
) -> Job:
    """Queue a job. If an unfinished one has the same `singleton`, that one is returned instead."""
    statement = upsert(connection, jobs).values(
        id=job_id or new_job_id(),
        kind=kind,
        params=params,
        state="queued",
        progress=0,
        attempt=0,
        singleton=singleton,
        private_to=private_to,
        created_at=now(),
    )
    statement = statement.on_conflict_do_update(index_elements=["singleton"], set_={"singleton": singleton})
    return Job(**connection.execute(statement.returning(jobs)).mappings().one())


def end_jobs(connection: Connection, state: State, *where: ColumnElement[bool], **more: Any) -> None:
    """The one way in which a job ends, so that webhooks hear of each. `more` sets further columns."""
    ended = jobs.update().values(state=state, finished_at=now(), lease_until=None, singleton=None, step=None)
    for job in connection.execute(ended.values(**more).where(UNFINISHED, *where).returning(jobs)).all():
        record_end(connection, job)


def get_job(store: Store, job_id: str, viewer: ApiKey | None = None) -> Job:
    with store.read() as connection:
        row = (
            connection.execute(select(jobs).where(jobs.c.id == job_id, _visible_to(viewer)))
            .mappings()
            .first()
        )
    if row is None:
        raise NotFoundError(f"There is no job {job_id!r}.")
    return Job(**row)


def succeeded_job(store: Store, job_id: str, viewer: ApiKey | None = None) -> Job:
    job = get_job(store, job_id, viewer)
    if job.state != "succeeded":
        raise ConflictError(f"The job has no result: its state is {job.state}. {job.error or ''}".strip())
    return job


def list_jobs(
    store: Store,
    state: State | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
    viewer: ApiKey | None = None,
) -> Page[ListedJob]:
    """Newest first."""
    return _page(store, jobs.c.state == state if state else true(), limit, cursor, viewer)


def ended_jobs(
    store: Store,
    viewer: ApiKey | None,
    limit: int,
    cursor: str | None = None,
    kinds: Sequence[Kind] = KINDS,
    *,
    routine: bool = False,
) -> Page[ListedJob]:
    """Newest first."""
    wanted = and_(~UNFINISHED, jobs.c.kind.in_(kinds), true() if routine else ~_ROUTINE)
    return _page(store, wanted, limit, cursor, viewer)


def unfinished_jobs(store: Store, viewer: ApiKey | None, kinds: Sequence[Kind] = KINDS) -> list[ListedJob]:
    """The running ones, and then the queued in their order."""
    query = _listed(viewer).where(UNFINISHED, jobs.c.kind.in_(kinds))
    with store.read() as connection:
        rows = connection.execute(query.order_by(jobs.c.state == "queued", jobs.c.created_at)).mappings()
        return [ListedJob(**row) for row in rows]


def _listed(viewer: ApiKey | None) -> Select[*tuple[Any, ...]]:
    return select(*(jobs.c[name] for name in ListedJob.model_fields)).where(_visible_to(viewer))


def _page(
    store: Store, wanted: ColumnElement[bool], limit: int, cursor: str | None, viewer: ApiKey | None
) -> Page[ListedJob]:
    query = _listed(viewer).where(wanted).order_by(jobs.c.created_at.desc(), jobs.c.id.desc())
    if cursor:
        query = query.where(tuple_(jobs.c.created_at, jobs.c.id) < tuple(read_cursor(cursor, TimeAndId)))
    with store.read() as connection:
        items = [ListedJob(**row) for row in connection.execute(query.limit(limit + 1)).mappings()]
    return page_of(items, limit, lambda job: (job.created_at, job.id))


def cancel_job(store: Store, job_id: str, viewer: ApiKey | None = None) -> Job:
    """A running job is stopped at its next heartbeat. Reviews that it has stored stay."""
    with store.write() as connection:
        own = jobs.c.private_to == viewer.id if viewer and viewer.scope != "admin" else true()
        end_jobs(connection, "cancelled", jobs.c.id == job_id, own)
    job = get_job(store, job_id, viewer)
    if job.state in ("queued", "running"):
        raise ForbiddenError("Cancelling this job needs an admin key.")
    if job.state != "cancelled":
        raise ConflictError(f"The job has already {job.state}.")
    return job


def _visible_to(viewer: ApiKey | None) -> Any:
    """A file that one read key sent is hidden from the others."""
    if viewer is None or viewer.scope == "admin":
        return true()
    return or_(jobs.c.private_to.is_(None), jobs.c.private_to == viewer.id)
