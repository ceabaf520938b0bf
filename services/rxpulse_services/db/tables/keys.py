"""API keys and browser sessions."""

from sqlalchemy import (
    JSON,
    Column,
    ForeignKey,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import UtcDateTime, metadata

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("revoked_at", UtcDateTime),
    Column("sources", JSON, nullable=False, server_default="[]"),  # those that a push key may write to
)

sessions = Table(
    "sessions",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("key_id", ForeignKey("api_keys.id"), nullable=False),
    Column("expires_at", UtcDateTime, nullable=False),
)
