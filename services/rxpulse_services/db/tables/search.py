"""The index of the reviews' words."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from rxpulse_services.db.tables.base import metadata

# A cache: a block's rows go whenever one of its reviews changes, and backups leave them out.
word_postings = Table(
    "word_postings",
    metadata,
    Column("number", Integer, primary_key=True),  # of the block
    Column("initial", Integer, primary_key=True),  # the first three bytes that this row's words share
    Column("words", Text, nullable=False),  # sorted, with spaces between
    Column("content", LargeBinary, nullable=False),  # where each word's postings start and end; then those
)
