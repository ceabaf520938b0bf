"""Side effects, verdicts, drug names, alerts, and analysis by blocks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.drop_column("corpus", "text_edits")
    op.drop_column("models", "scored_through")
    op.add_column("corpus", sa.Column("revision", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("reviews", sa.Column("verdict", sa.Text()))
    op.add_column("listings", sa.Column("stated_drug", sa.Text()))
    op.execute("UPDATE listings SET stated_drug = drug")
    op.create_table(
        "drug_names",
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("drug", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("origin", "name", name="pk_drug_names"),
    )
    op.create_table(
        "findings",
        sa.Column("review_id", ID, nullable=False, autoincrement=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("mentions", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("review_id", name="pk_findings"),
    )
    op.create_table(
        "blocks",
        sa.Column("number", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("analysed_by", sa.Text()),
        sa.PrimaryKeyConstraint("number", name="pk_blocks"),
    )
    op.execute("INSERT INTO blocks (number, revision) SELECT DISTINCT id / 4096, 0 FROM reviews")
    op.create_table(
        "packed_blocks",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model_id", "number", name="pk_packed_blocks"),
    )
    op.create_table(
        "watches",
        sa.Column("drug", sa.Text(), nullable=False),
        sa.Column("checked_through", sa.BigInteger(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("drug", name="pk_watches"),
    )
    op.create_table(
        "alerts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("drug", sa.Text(), nullable=False),
        sa.Column("side_effect", sa.Text()),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("until", sa.Date(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_alerts"),
    )
    op.create_index("ix_alerts_drug", "alerts", ["drug"])
