"""Imports with their rows, versions of reviews, erasures, and kept columns.

What is stored already becomes one import for each source. Its texts are repaired when the store is opened.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_NAME = "source || CASE WHEN site_id IS NULL THEN ' files' ELSE ' pages' END"


def upgrade() -> None:
    for name in ("last_earlier_id", "repaired_through"):
        op.add_column("corpus", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("reviews", sa.Column("fields", sa.Text()))
    op.drop_index("ix_reviews_site_id", "reviews")
    _index_site_ids("reviews")
    _create_versions()
    _create_erasures()
    _create_imports()
    _record_what_is_stored()
    op.create_index("ix_import_rows_review_id", "import_rows", ["review_id"])


def _review_id() -> sa.Column[Any]:
    return sa.Column("review_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False)


def _integers(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Integer(), nullable=False) for name in names]


def _index_site_ids(table: str) -> None:
    known = sa.text("site_id IS NOT NULL")
    op.create_index(
        f"ix_{table}_site_id", table, ["site_id", "source"], sqlite_where=known, postgresql_where=known
    )


def _create_versions() -> None:
    ratings = ("scale", "satisfaction", "effectiveness", "ease_of_use")
    labels = ("site_id", "age", "sex", "role", "time_on_drug", "condition", "fields")
    op.create_table(
        "review_versions",
        _review_id(),
        *_integers("number"),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("day", sa.Date()),
        sa.Column("posted_at", sa.DateTime(), index=True),
        *(sa.Column(name, sa.SmallInteger()) for name in ratings),
        *(sa.Column(name, sa.Text()) for name in labels),
        sa.Column("helpful_votes", sa.Integer()),
        sa.Column("text_hash", sa.BigInteger()),
        sa.Column("match_key", sa.BigInteger(), nullable=False, index=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("review_id", "number", name="pk_review_versions"),
    )
    _index_site_ids("review_versions")


def _create_erasures() -> None:
    (key := _review_id()).autoincrement = False
    op.create_table(
        "erasures",
        key,
        sa.Column("purged", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("review_id", name="pk_erasures"),
    )
    op.create_table(
        "erased_texts",
        sa.Column("hash", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        _review_id(),
        sa.PrimaryKeyConstraint("hash", "kind", "review_id", name="pk_erased_texts"),
    )


def _create_imports() -> None:
    op.create_table(
        "imports",
        *_integers("id", "added", "already_known", "updated", "rejected"),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name", "state")),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("content", sa.Text(), index=True),
        sa.Column("own_ids", sa.Boolean(), nullable=False),
        sa.Column("dataset_id", sa.Integer()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_imports"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "import_rows",
        *_integers("import_id", "position", "listing_id", "version"),
        _review_id(),
        sa.PrimaryKeyConstraint("import_id", "position", name="pk_import_rows"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "import_listings",
        *_integers("import_id", "listing_id"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", "listing_id", name="pk_import_listings"),
    )
    op.create_index("ix_import_listings_listing_id", "import_listings", ["listing_id"])


def _record_what_is_stored() -> None:
    op.execute("UPDATE corpus SET last_earlier_id = last_review_id")
    op.execute(
        sa.text(
            "INSERT INTO imports"
            " (kind, name, state, options, own_ids, added, already_known, updated, rejected, created_at)"
            f" SELECT 'earlier', {_NAME}, 'finished', '{{}}', count(site_id) > 0, count(*), 0, 0, 0, :now"
            " FROM reviews GROUP BY 2 ORDER BY min(id)"
        ).bindparams(sa.bindparam("now", datetime.now(UTC).replace(tzinfo=None), sa.DateTime()))
    )
    op.execute(
        "INSERT INTO import_rows (import_id, position, review_id, listing_id, version)"
        " SELECT imports.id, row_number() OVER (ORDER BY review_id, listing_id), review_id, listing_id, 0"
        " FROM review_listings JOIN reviews ON reviews.id = review_id"
        f" JOIN imports ON imports.name = {_NAME}"
    )
    op.execute(
        "INSERT INTO import_listings (import_id, listing_id, name)"
        " SELECT DISTINCT import_id, listing_id, name"
        " FROM import_rows JOIN listings ON listings.id = listing_id"
    )
