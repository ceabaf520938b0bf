"""A webhook that a restore has paused."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("webhooks", sa.Column("paused", sa.Boolean(), nullable=False, server_default=sa.false()))
