"""Webhooks, and the events that wait for them or have been sent."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Table, Text, false

from rxpulse_services.db.tables.base import UtcDateTime, metadata

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),  # signing needs the secret itself, so no hash will do
    Column("events", JSON, nullable=False),
    Column("lease_until", UtcDateTime, nullable=False),  # in the future while a worker sends to it
    Column("created_at", UtcDateTime, nullable=False),
    Column("paused", Boolean, nullable=False, server_default=false()),  # since a restore
)

deliveries = Table(
    "webhook_deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("webhook_id", ForeignKey("webhooks.id", ondelete="CASCADE"), nullable=False),
    Column("event", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", JSON, nullable=False),
    Column("next_attempt_at", UtcDateTime, index=True),  # set while it is pending
    Column("created_at", UtcDateTime, nullable=False, index=True),
    Index(None, "webhook_id", "created_at"),
)
