"""Findings of any kind, by version of their reader, and an admin's corrections of them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "reader_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("in_use", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_reader_versions"),
    )
    # The side effects stored so far answer, as version 0, until a newer reader has read every review.
    op.execute(
        "INSERT INTO reader_versions (name, version, kinds, in_use) "
        "SELECT 'story', 0, 'side_effect', TRUE WHERE EXISTS (SELECT 1 FROM findings)"
    )
    op.execute("CREATE TEMPORARY TABLE old_findings AS SELECT review_id, mentions FROM findings")
    op.drop_table("findings")
    op.create_table(
        "findings",
        sa.Column("reader_id", sa.Integer(), nullable=False),
        sa.Column("review_id", ID, nullable=False),
        sa.Column("context", sa.Integer()),
        sa.Column("found", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("reader_id", "review_id", name="pk_findings"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO findings (reader_id, review_id, found) "
        "SELECT id, review_id, mentions FROM reader_versions, old_findings"
    )
    op.drop_table("old_findings")
    op.create_table(
        "corrections",
        sa.Column("review_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("review_id", "kind", "value", name="pk_corrections"),
    )
    op.drop_table("packed_blocks")
    op.create_table(
        "packed_blocks",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("readers", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("layout", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model_id", "readers", "number", name="pk_packed_blocks"),
    )
