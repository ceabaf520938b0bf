"""A tracked drug's id is never given to another."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":  # a Postgres sequence never goes back
        with op.batch_alter_table(
            "tracked_drugs", recreate="always", table_kwargs={"sqlite_autoincrement": True}
        ):
            pass
