"""Registered models and their aliases."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import metadata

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
