"""The sources that a push key may write to."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("sources", sa.JSON(), nullable=False, server_default="[]"))
