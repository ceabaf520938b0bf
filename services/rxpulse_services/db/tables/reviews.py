"""Reviews, and the listings that they appeared under."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    SmallInteger,
    Table,
    Text,
    text,
)

from rxpulse_ml.labels import ASPECTS
from rxpulse_services.db.tables.base import Id, UtcDateTime, metadata
from rxpulse_services.db.tables.models import models
from rxpulse_services.db.tables.names import listings

# One row. Whoever writes reviews or scores locks it, so review ids rise in commit order.
corpus = Table(
    "corpus",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_review_id", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False, server_default="0"),  # rises when a statistic may change
    Column("aggregate_model_id", ForeignKey(models.c.id)),
    # The last review stored before imports were recorded, and how far those have been repaired.
    Column("last_earlier_id", BigInteger, nullable=False, server_default="0"),
    Column("repaired_through", BigInteger, nullable=False, server_default="0"),
    # How many purges wait for the database's files to be rewritten, and when that may next be done.
    Column("uncompacted", Integer, nullable=False, server_default="0"),
    Column("compact_after", UtcDateTime),
)


def _review_columns() -> list[Column[Any]]:
    return [
        Column("source", Text, nullable=False),
        Column("site_id", Text),
        Column("day", Date),
        Column("posted_at", DateTime, index=True),  # as the site gives it; the zone is unknown
        Column("scale", SmallInteger),
        *(Column(aspect, SmallInteger) for aspect in ASPECTS),
        Column("age", Text),
        Column("sex", Text),
        Column("role", Text),
        Column("time_on_drug", Text),
        Column("condition", Text),
        Column("helpful_votes", Integer),
        Column("text_hash", BigInteger),
        Column("match_key", BigInteger, nullable=False, index=True),
        Column("text", Text, nullable=False),
        Column("fields", Text),  # JSON: the columns that the user chose to keep
    ]


def _site_id_index(table: str) -> Index:
    """Not unique: two files that name no source may both number their reviews from 1."""
    known = text("site_id IS NOT NULL")
    return Index(f"ix_{table}_site_id", "site_id", "source", sqlite_where=known, postgresql_where=known)


reviews = Table(
    "reviews",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    *_review_columns(),
    Column("verdict", Text),  # an admin's: advert, genuine or erased
    _site_id_index("reviews"),
)

# Each different thing that imports have said of a review. A review on which they all agree has no rows here.
review_versions = Table(
    "review_versions",
    metadata,
    Column("review_id", Id, primary_key=True, autoincrement=False),
    Column("number", Integer, primary_key=True, autoincrement=False),
    *_review_columns(),
    _site_id_index("review_versions"),
)

erasures = Table(
    "erasures",
    metadata,
    Column("review_id", Id, primary_key=True, autoincrement=False),
    Column("purged", Boolean, nullable=False),  # from job results and files
)

# The hashes by which an erased text is recognised.
erased_texts = Table(
    "erased_texts",
    metadata,
    Column("hash", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, primary_key=True),  # see `reviews.fingerprints`
    Column("review_id", Id, primary_key=True, autoincrement=False),
)

# This table, `scores` and `findings` have no foreign keys, whose checks cost more than the rows themselves.
# They are written only under the corpus lock, and whoever deletes a listing or model deletes its rows too.
review_listings = Table(
    "review_listings",
    metadata,
    Column("listing_id", Integer, primary_key=True),
    Column("review_id", Id, primary_key=True, index=True),
    sqlite_with_rowid=False,
)
links_with_listings = review_listings.join(listings, listings.c.id == review_listings.c.listing_id)

# Runs of review ids; see `facts.blocks`.
blocks = Table(
    "blocks",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),  # the corpus's, at the block's last change
    Column("analysed_by", Text),  # the model and extractor that have read all of it since
)
