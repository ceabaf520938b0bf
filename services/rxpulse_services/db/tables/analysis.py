"""What has been read from the reviews."""

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from rxpulse_ml.labels import ASPECTS, LABELS
from rxpulse_services.db.tables.base import Id, UtcDateTime, metadata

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

reader_versions = Table(
    "reader_versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("kinds", Text, nullable=False),  # what it looks for, with spaces between
    Column("in_use", Boolean, nullable=False),  # answers come from one version of each reader
)

findings = Table(
    "findings",
    metadata,
    Column("reader_id", Integer, primary_key=True),
    Column("review_id", Id, primary_key=True),
    Column("context", Integer),  # a checksum of the drugs and the condition that it was read for
    # JSON: [[start, end, value, place of its kind, confidence in percent, detail], …], of three cells or more
    Column("found", Text, nullable=False),
    sqlite_with_rowid=False,
)

# Findings that an admin has marked as wrong. They name no span or version, so they hold for every reading.
corrections = Table(
    "corrections",
    metadata,
    Column("review_id", Id, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    Column("created_at", UtcDateTime, nullable=False),
)

# Someone has asked about these while their reviews waited, so they are read before the rest.
asked_listings = Table(
    "asked_listings", metadata, Column("listing_id", Integer, primary_key=True, autoincrement=False)
)

packed_blocks = Table(
    "packed_blocks",
    metadata,
    Column("model_id", Integer, primary_key=True),
    Column("readers", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("layout", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
