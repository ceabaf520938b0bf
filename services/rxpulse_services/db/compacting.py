"""Leaving no deleted byte in SQLite's files."""

import logging
import sqlite3
from contextlib import closing

from sqlalchemy import Engine

log = logging.getLogger(__name__)


def compact(engine: Engine) -> bool:
    """False if a long reader, a writer or a full disk was in the way."""
    if engine.dialect.name != "sqlite":
        return True  # it has no files in the data folder
    with closing(engine.raw_connection()) as connection, closing(connection.cursor()) as cursor:
        try:
            # `secure_delete` would leave the copies that rebalancing a tree has made, and all older ones.
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError as error:
            log.warning("Erased text is still in the database's free space, until the next try: %s.", error)
            return False
        return all(not busy for busy, _, _ in cursor.fetchall())
