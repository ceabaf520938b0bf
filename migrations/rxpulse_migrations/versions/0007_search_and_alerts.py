"""The index of words, alerts of more kinds, and alerts for imported reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "word_postings",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("initial", sa.Integer(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number", "initial", name="pk_word_postings"),
    )
    if op.get_bind().dialect.name == "postgresql":  # postings hardly compress, and trying is slow
        op.execute("ALTER TABLE word_postings ALTER COLUMN content SET STORAGE EXTERNAL")
    op.create_table(
        "arrivals",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("checked_through", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_arrivals"),
    )
    op.execute("INSERT INTO arrivals (id, checked_through) SELECT id, last_review_id FROM corpus")
    op.add_column("alerts", sa.Column("kind", sa.Text(), server_default="sentiment", nullable=False))
    op.execute("UPDATE alerts SET kind = 'side_effect' WHERE side_effect IS NOT NULL")
