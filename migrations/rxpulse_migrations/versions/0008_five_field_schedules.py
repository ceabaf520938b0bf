"""Schedules of six fields are now refused. A stored one loses its first, the seconds, and runs as it did."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    tracked = sa.table("tracked_drugs", sa.column("id"), sa.column("schedule"))
    for row in op.get_bind().execute(tracked.select()).all():
        if len(fields := row.schedule.split()) == 6:
            op.execute(tracked.update().where(tracked.c.id == row.id).values(schedule=" ".join(fields[1:])))
