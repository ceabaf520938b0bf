"""An admin's say over which condition a label stands for."""

from sqlalchemy import Column, Table, Text

from rxpulse_services.db.tables.base import metadata

condition_corrections = Table(
    "condition_corrections",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("condition", Text, nullable=False),
)
