"""Listings, and the names that lead to a drug."""

from sqlalchemy import (
    JSON,
    Column,
    Integer,
    Table,
    Text,
)

from rxpulse_services.db.tables.base import metadata

# A name that reviews appeared under: a product of a drug or, without a drug, a data set.
listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("drug", Text, index=True),
    Column("stated_drug", Text),  # what its name or page said, before `brands` had a say
    Column("names_version", Text),  # of the built-in tables that `stated_drug` was read with
)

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
