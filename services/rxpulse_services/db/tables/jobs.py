"""Jobs and their schedules."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import UtcDateTime, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("params", JSON, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("step", Text),
    Column("attempt", Integer, nullable=False),
    Column("lease_until", UtcDateTime),
    Column("singleton", Text, unique=True),  # set while unfinished, so the same work waits only once
    Column("private_to", Text),  # a key's id
    Column("result", JSON(none_as_null=True)),
    Column("error", Text),
    Column("created_at", UtcDateTime, nullable=False, index=True),
    Column("started_at", UtcDateTime),
    Column("finished_at", UtcDateTime),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key", Text, primary_key=True),  # with the id of the caller's API key before it
    Column("request_hash", Text, nullable=False),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE")),
)

heartbeats = Table(
    "heartbeats",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", UtcDateTime, nullable=False),
)

tracked_drugs = Table(
    "tracked_drugs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("drug", Text, nullable=False, unique=True),
    Column("schedule", Text, nullable=False),
    Column("next_run_at", UtcDateTime, nullable=False),
    Column("last_success_at", UtcDateTime),
    Column("last_error", Text),
    Column("last_warnings", JSON, nullable=False),
    sqlite_autoincrement=True,  # a removal that is repeated must not meet another drug under the same id
)

retraining = Table(
    "retraining",
    metadata,
    Column("schedule", Text, primary_key=True),
    Column("next_run_at", UtcDateTime, nullable=False),
    Column("last_review_id", BigInteger, nullable=False),  # the newest review at the last run
)
