"""Imports, and what each of them vouches for. Written only under the corpus lock."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table, Text

from rxpulse_services.db.tables.base import Id, UtcDateTime, metadata

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("content", Text, index=True),  # a file's checksum and sheet
    Column("own_ids", Boolean, nullable=False),  # whether its ids are known to be those of a named source
    Column("dataset_id", Integer),  # a listing that all its reviews are linked to
    Column("state", Text, nullable=False),
    *(Column(count, Integer, nullable=False) for count in ("added", "already_known", "updated", "rejected")),
    Column("created_at", UtcDateTime, nullable=False),
    sqlite_autoincrement=True,  # an undo that is repeated must not meet a newer import under the same id
)

import_rows = Table(
    "import_rows",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("review_id", Id, nullable=False, index=True),
    Column("listing_id", Integer, nullable=False),
    Column("version", Integer, nullable=False),  # what the row said; 0 if the review has no other
    sqlite_with_rowid=False,
)

import_listings = Table(
    "import_listings",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("listing_id", Integer, primary_key=True, index=True),
    Column("name", Text, nullable=False),  # as this import spelled it
)
