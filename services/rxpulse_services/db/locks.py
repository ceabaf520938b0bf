"""The lock that orders all writers of reviews and scores."""

from sqlalchemy import Connection, select

from rxpulse_services.db.tables import corpus


def lock_corpus(connection: Connection) -> int:
    """Wait for every other writer of reviews or scores. Returns the highest review id."""
    return int(connection.execute(select(corpus.c.last_review_id).with_for_update()).scalar_one())
