"""Leaving no deleted byte in SQLite's files."""

from contextlib import closing

from sqlalchemy import Engine


def compact(engine: Engine) -> bool:
    """False if a long reader kept the old pages alive. Postgres has no files in the data folder."""
    if engine.dialect.name != "sqlite":
        return True
    with closing(engine.raw_connection()) as connection, closing(connection.cursor()) as cursor:
        # `secure_delete` is not enough: it leaves the copies that rebalancing a tree made, and older ones.
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return all(not busy for busy, _, _ in cursor.fetchall())
