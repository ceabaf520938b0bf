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
from rxpulse_services.db.tables.base import Id, metadata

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

packed_blocks = Table(
    "packed_blocks",
    metadata,
    Column("model_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("layout", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
