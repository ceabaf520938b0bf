"""When the database's files are next rewritten, and no samples of texts in Postgres's statistics."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_WORDS = {"reviews": ("text", "fields"), "review_versions": ("text", "fields"), "word_postings": ("words",)}


def upgrade() -> None:
    op.add_column("corpus", sa.Column("uncompacted", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("corpus", sa.Column("compact_after", sa.DateTime()))
    if op.get_bind().dialect.name == "postgresql":
        for table, columns in _WORDS.items():
            for column in columns:
                # Naming the same type drops the samples taken so far, and rewrites nothing.
                op.execute(f"ALTER TABLE {table} ALTER {column} TYPE text, ALTER {column} SET STATISTICS 0")
