"""What webhooks are told of a job that has ended."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row

from rxpulse_services.webhooks.events import EventType, record_event

_EVENTS: dict[str, EventType] = {
    "succeeded": "job.succeeded",
    "failed": "job.failed",
    "cancelled": "job.cancelled",
}


class EndedJob(BaseModel):
    """Without its parameters, result or error, any of which may quote a review."""

    id: str
    kind: str
    state: str
    attempt: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime


def record_end(connection: Connection, job: Row[Any]) -> None:
    if job.kind != "score-reviews" or job.state == "failed":  # reading new reviews is routine
        record_event(connection, _EVENTS[job.state], EndedJob.model_validate(job, from_attributes=True))
