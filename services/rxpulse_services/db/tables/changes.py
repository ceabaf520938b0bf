"""The order in which reviews last changed. Written only under the corpus lock."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table, Text

from rxpulse_services.db.tables.base import Id, metadata

# Reviews that changed together. Each stands in one row only, so the table grows with the store alone.
changes = Table(
    "changes",
    metadata,
    Column("position", Id, primary_key=True, autoincrement=False),  # rises in commit order
    Column("first_id", BigInteger, nullable=False, index=True),
    Column("last_id", BigInteger, nullable=False),
    Column("offsets", LargeBinary, nullable=False),  # of the ids from `first_id`: rising, 16 bits each
)

# A restore begins a new history, since it hands out positions again that a follower may have seen.
histories = Table(
    "histories",
    metadata,
    Column("token", Text, primary_key=True),
    Column("last_position", BigInteger),  # null for the present one
)
