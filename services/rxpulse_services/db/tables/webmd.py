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

from rxpulse_services.db.tables.base import metadata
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

# One row: the time before which no worker may send a request.
webmd_throttle = Table(
    "webmd_throttle",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("next_request_at", Double, nullable=False),
)
