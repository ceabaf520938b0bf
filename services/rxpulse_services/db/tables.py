"""The schema as queries see it. Only a migration changes the database; a test keeps the two equal."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    text,
)

from rxpulse_ml.labels import ASPECTS, LABELS


class UtcDateTime(TypeDecorator[datetime]):
    """Stored without a zone, because SQLite would drop it without converting."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


# In SQLite only INTEGER keys are the row's own address, and they hold 64 bits anyway.
Id = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

# One row. Whoever writes reviews or scores locks it, so review ids rise in commit order.
corpus = Table(
    "corpus",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_review_id", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False, server_default="0"),  # rises when a statistic may change
    Column("aggregate_model_id", ForeignKey("models.id")),
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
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
    Column("verdict", Text),  # an admin's: advert, genuine or erased
    Index(
        "ix_reviews_site_id",
        "site_id",
        "source",
        unique=True,
        sqlite_where=text("site_id IS NOT NULL"),
        postgresql_where=text("site_id IS NOT NULL"),
    ),
)

# A name that reviews appeared under: a product of a drug or, without a drug, a data set.
listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("drug", Text, index=True),
    Column("stated_drug", Text),  # what its name or page said, before `brands` had a say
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

# Brands whose ingredient a WebMD page has stated.
brands = Table(
    "brands",
    metadata,
    Column("name", Text, primary_key=True),
    Column("drug", Text, nullable=False),
)

# Names from the FDA's product file, and an admin's corrections.
drug_names = Table(
    "drug_names",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("drug", Text, nullable=False),
)

collections = Table(
    "collections",
    metadata,
    Column("name", Text, primary_key=True),
    Column("drugs", JSON, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("version", Text, nullable=False, unique=True),
    Column("manifest", JSON, nullable=False),
    Column("shipped", Boolean, nullable=False),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("model_id", ForeignKey("models.id"), nullable=False),
    Column("follows_package", Boolean, nullable=False),  # until someone moves it
    Column("previous_version", Text),
)

PROBABILITIES = [f"{aspect}_{label}" for aspect in ASPECTS for label in LABELS]

# A text that the model refused has a row without probabilities.
scores = Table(
    "scores",
    metadata,
    Column("model_id", Integer, primary_key=True),
    Column("review_id", Id, primary_key=True),
    Column("trained_on", Boolean, nullable=False),
    *(Column(name, REAL) for name in PROBABILITIES),
    sqlite_with_rowid=False,
)

# The side effects that a review's writer had.
findings = Table(
    "findings",
    metadata,
    Column("review_id", Id, primary_key=True, autoincrement=False),
    Column("extractor", Text, nullable=False),
    Column("mentions", Text, nullable=False),  # JSON: [[start, end, concept], …]
)

# Runs of review ids; see `facts.blocks`.
blocks = Table(
    "blocks",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),  # the corpus's, at the block's last change
    Column("analysed_by", Text),  # the model and extractor that have read all of it since
)

packed_blocks = Table(
    "packed_blocks",
    metadata,
    Column("model_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("layout", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# How far each scraped drug has been checked for alerts.
watches = Table(
    "watches",
    metadata,
    Column("drug", Text, primary_key=True),
    Column("checked_through", BigInteger, nullable=False),  # a review id
    Column("due", Boolean, nullable=False),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("drug", Text, nullable=False, index=True),
    Column("side_effect", Text),  # null for a fall in sentiment
    Column("since", Date, nullable=False),
    Column("until", Date, nullable=False),
    Column("evidence", JSON, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
)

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
)

retraining = Table(
    "retraining",
    metadata,
    Column("schedule", Text, primary_key=True),
    Column("next_run_at", UtcDateTime, nullable=False),
    Column("last_review_id", BigInteger, nullable=False),  # the newest review at the last run
)

# How far each review page has been collected.
webmd_pages = Table(
    "webmd_pages",
    metadata,
    Column("listing_id", ForeignKey("listings.id"), primary_key=True),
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

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("revoked_at", UtcDateTime),
)

sessions = Table(
    "sessions",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("key_id", ForeignKey("api_keys.id"), nullable=False),
    Column("expires_at", UtcDateTime, nullable=False),
)
