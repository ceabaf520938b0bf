"""How far WebMD has been collected."""

from sqlalchemy import (
    Column,
    Date,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import UtcDateTime, metadata
from rxpulse_services.db.tables.names import listings

# How far each review page has been collected.
webmd_pages = Table(
    "webmd_pages",
    metadata,
    Column("listing_id", ForeignKey(listings.c.id), primary_key=True),
    Column("newest_day", Date),  # nothing between the backfill and this day is missing
    Column("backfill_page", Integer),  # where an unfinished first walk goes on
    Column("shortfall", Integer, nullable=False),  # the site's total less ours, after the last full run
)

# The pages that a drug name led to.
webmd_addresses = Table(
    "webmd_addresses",
    metadata,
    Column("name", Text, primary_key=True),
    Column("path", Text, primary_key=True),
)

# The tracked name that last fetched each page on its schedule.
webmd_visits = Table(
    "webmd_visits",
    metadata,
    Column("path", Text, primary_key=True),
    Column("target", Text, nullable=False),
    Column("visited_at", UtcDateTime, nullable=False),
)

# One row: the time before which no worker may send a request.
webmd_throttle = Table(
    "webmd_throttle",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("next_request_at", Double, nullable=False),
)
