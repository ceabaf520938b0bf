"""The change feed, which begins with the reviews that are stored already."""

import secrets
import struct
from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_SPAN = 4096


def upgrade() -> None:
    changes = op.create_table(
        "changes",
        sa.Column(
            "position",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("first_id", sa.BigInteger(), nullable=False),
        sa.Column("last_id", sa.BigInteger(), nullable=False),
        sa.Column("offsets", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("position", name="pk_changes"),
    )
    op.create_index("ix_changes_first_id", "changes", ["first_id"])
    histories = op.create_table(
        "histories",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("last_position", sa.BigInteger()),
        sa.PrimaryKeyConstraint("token", name="pk_histories"),
    )
    op.bulk_insert(histories, [{"token": secrets.token_hex(8)}])
    stored = op.get_bind().scalars(sa.text("SELECT id FROM reviews ORDER BY id")).all()
    runs = (list(run) for _, run in groupby(stored, lambda id_: id_ // _SPAN))
    rows = [
        {
            "position": position,
            "first_id": ids[0],
            "last_id": ids[-1],
            "offsets": struct.pack(f"<{len(ids)}H", *(id_ - ids[0] for id_ in ids)),
        }
        for position, ids in enumerate(runs, 1)
    ]
    op.bulk_insert(changes, rows)
