"""Alerts, and how far each drug has been checked."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Integer,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import UtcDateTime, metadata

# How far each scraped drug has been checked for alerts.
watches = Table(
    "watches",
    metadata,
    Column("drug", Text, primary_key=True),
    Column("checked_through", BigInteger, nullable=False),  # a review id
    Column("due", Boolean, nullable=False),
)

# One row: how far imported and pushed reviews have been checked.
arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("checked_through", BigInteger, nullable=False),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("drug", Text, nullable=False, index=True),
    Column(
        "listing_id", Integer
    ),  # the listing that it follows to another drug; set at its drug's first move
    Column("kind", Text, nullable=False, server_default="sentiment"),
    Column("side_effect", Text),
    Column("since", Date, nullable=False),
    Column("until", Date, nullable=False),
    Column("evidence", JSON, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
)
