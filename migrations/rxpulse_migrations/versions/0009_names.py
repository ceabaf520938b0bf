"""The version of the names that filed each listing, alerts that follow a listing, and visits to pages."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("listings", sa.Column("names_version", sa.Text()))
    op.add_column("alerts", sa.Column("listing_id", sa.Integer()))
    op.create_table(
        "webmd_visits",
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("visited_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_webmd_visits"),
    )
