"""The lock that orders all writers of reviews and scores."""

from sqlalchemy import Connection, select

from rxpulse_services.db.tables.reviews import corpus


def lock_corpus(connection: Connection) -> int:
    """Wait for every other writer of reviews or scores. Returns the highest review id."""
    if connection.dialect.name == "postgresql":
        # Writers only look rows up by key. Statistics lag behind a growing table, and would have each
        # batch scan all of it.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    return int(connection.execute(select(corpus.c.last_review_id).with_for_update()).scalar_one())
