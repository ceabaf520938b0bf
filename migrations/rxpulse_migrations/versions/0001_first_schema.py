"""Reviews, models, scores, jobs, tracking and keys."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("hash", name="uq_api_keys_hash"),
    )
    op.create_table(
        "brands",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("drug", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_brands"),
    )
    op.create_table(
        "collections",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("drugs", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_collections"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("step", sa.Text(), nullable=True),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.DateTime(), nullable=True),
        sa.Column("singleton", sa.Text(), nullable=True),
        sa.Column("private_to", sa.Text(), nullable=True),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("singleton", name="uq_jobs_singleton"),
    )
    op.create_index("ix_jobs_created_at", "jobs", ["created_at"], unique=False)
    op.create_index("ix_jobs_state", "jobs", ["state"], unique=False)
    op.create_table(
        "listings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("drug", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_listings"),
        sa.UniqueConstraint("key", name="uq_listings_key"),
    )
    op.create_index("ix_listings_drug", "listings", ["drug"], unique=False)
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("manifest", sa.JSON(), nullable=False),
        sa.Column("shipped", sa.Boolean(), nullable=False),
        sa.Column("scored_through", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
        sa.UniqueConstraint("version", name="uq_models_version"),
    )
    op.create_table(
        "reviews",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("site_id", sa.Text(), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("posted_at", sa.DateTime(), nullable=True),
        sa.Column("scale", sa.SmallInteger(), nullable=True),
        sa.Column("satisfaction", sa.SmallInteger(), nullable=True),
        sa.Column("effectiveness", sa.SmallInteger(), nullable=True),
        sa.Column("ease_of_use", sa.SmallInteger(), nullable=True),
        sa.Column("age", sa.Text(), nullable=True),
        sa.Column("sex", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("time_on_drug", sa.Text(), nullable=True),
        sa.Column("condition", sa.Text(), nullable=True),
        sa.Column("helpful_votes", sa.Integer(), nullable=True),
        sa.Column("text_hash", sa.BigInteger(), nullable=True),
        sa.Column("match_key", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_reviews"),
    )
    op.create_index("ix_reviews_match_key", "reviews", ["match_key"], unique=False)
    op.create_index("ix_reviews_posted_at", "reviews", ["posted_at"], unique=False)
    op.create_index(
        "ix_reviews_site_id",
        "reviews",
        ["site_id", "source"],
        unique=True,
        sqlite_where=sa.text("site_id IS NOT NULL"),
        postgresql_where=sa.text("site_id IS NOT NULL"),
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_idempotency_keys_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_idempotency_keys"),
    )
    op.create_table(
        "retraining",
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("next_run_at", sa.DateTime(), nullable=False),
        sa.Column("last_review_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("schedule", name="pk_retraining"),
    )
    op.create_table(
        "tracked_drugs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("drug", sa.Text(), nullable=False),
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("next_run_at", sa.DateTime(), nullable=False),
        sa.Column("last_success_at", sa.DateTime(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_warnings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tracked_drugs"),
        sa.UniqueConstraint("drug", name="uq_tracked_drugs_drug"),
    )
    op.create_table(
        "webmd_addresses",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", "path", name="pk_webmd_addresses"),
    )
    op.create_table(
        "webmd_throttle",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("next_request_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_webmd_throttle"),
    )
    op.create_table(
        "aliases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("follows_package", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_aliases_model_id"),
        sa.PrimaryKeyConstraint("name", name="pk_aliases"),
    )
    op.create_table(
        "corpus",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last_review_id", sa.BigInteger(), nullable=False),
        sa.Column("text_edits", sa.BigInteger(), nullable=False),
        sa.Column("aggregate_model_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["aggregate_model_id"], ["models.id"], name="fk_corpus_aggregate_model_id"),
        sa.PrimaryKeyConstraint("id", name="pk_corpus"),
    )
    op.create_table(
        "review_listings",
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("review_id", ID, nullable=False),
        sa.PrimaryKeyConstraint("listing_id", "review_id", name="pk_review_listings"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_review_listings_review_id", "review_listings", ["review_id"], unique=False)
    op.create_table(
        "scores",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("review_id", ID, nullable=False),
        sa.Column("trained_on", sa.Boolean(), nullable=False),
        sa.Column("satisfaction_negative", sa.REAL(), nullable=True),
        sa.Column("satisfaction_neutral", sa.REAL(), nullable=True),
        sa.Column("satisfaction_positive", sa.REAL(), nullable=True),
        sa.Column("effectiveness_negative", sa.REAL(), nullable=True),
        sa.Column("effectiveness_neutral", sa.REAL(), nullable=True),
        sa.Column("effectiveness_positive", sa.REAL(), nullable=True),
        sa.Column("ease_of_use_negative", sa.REAL(), nullable=True),
        sa.Column("ease_of_use_neutral", sa.REAL(), nullable=True),
        sa.Column("ease_of_use_positive", sa.REAL(), nullable=True),
        sa.PrimaryKeyConstraint("model_id", "review_id", name="pk_scores"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "webmd_pages",
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("newest_day", sa.Date(), nullable=True),
        sa.Column("backfill_page", sa.Integer(), nullable=True),
        sa.Column("shortfall", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_webmd_pages_listing_id"),
        sa.PrimaryKeyConstraint("listing_id", name="pk_webmd_pages"),
    )

    op.execute("INSERT INTO corpus (id, last_review_id, text_edits) VALUES (1, 0, 0)")
    op.execute("INSERT INTO webmd_throttle (id, next_request_at) VALUES (1, 0)")
