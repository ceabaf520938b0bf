"""Leaving no erased byte in the database's own files, which takes rewriting them."""

import logging
import sqlite3
from contextlib import closing
from datetime import timedelta
from time import monotonic

from sqlalchemy import ColumnElement, Engine, select
from sqlalchemy.exc import OperationalError

from rxpulse_services.db.claims import claim
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.reviews import corpus

# Others wait while it runs. So a slow or failed one is followed by a pause, and erasures share the next.
_QUICK_SECONDS = 1
_PAUSE_FOR_EACH_SECOND = timedelta(seconds=100)
_WAIT_MILLISECONDS = 1000  # for a long reader, such as a backup; others queue behind this wait
_HOLDING_WORDS = ("reviews", "review_versions", "word_postings", "packed_blocks", "jobs")

log = logging.getLogger(__name__)


def compaction_is_due() -> ColumnElement[bool]:
    rested = corpus.c.compact_after.is_(None) | (corpus.c.compact_after <= now())
    return (corpus.c.uncompacted > 0) & rested


def compact(store: Store) -> None:
    """Does nothing unless it is due. What a long reader, a writer or a full disk prevents stays owed."""
    if (claimed := claim(store, "compacting")) is None:
        return
    with claimed:
        with store.read() as connection:
            owed = connection.scalar(select(corpus.c.uncompacted).where(compaction_is_due()))
        if not owed:
            return
        started, rewrite = monotonic(), _REWRITERS[store.engine.dialect.name]
        try:
            done = rewrite(store.engine)
        except (sqlite3.OperationalError, OperationalError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            log.warning("Erased text is still in the database's free space, until the next try: %s.", cause)
            done = False
        seconds = monotonic() - started
        after = None if done and seconds < _QUICK_SECONDS else now() + seconds * _PAUSE_FOR_EACH_SECOND
        with store.write() as connection:
            left = corpus.c.uncompacted - (owed if done else 0)
            connection.execute(corpus.update().values(uncompacted=left, compact_after=after))


def _rewrite_sqlite(engine: Engine) -> bool:
    with closing(engine.raw_connection()) as connection, closing(connection.cursor()) as cursor:
        # `secure_delete` would leave the copies that rebalancing a tree has made, and all older ones.
        cursor.execute("VACUUM")
        connection.detach()  # so that no other use gets the shorter wait
        cursor.execute(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return all(not busy for busy, _, _ in cursor.fetchall())


def _rewrite_postgres(engine: Engine) -> bool:
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        purge = connection.exec_driver_sql("SELECT xmin::text FROM corpus").scalar_one()
        connection.detach()
        connection.exec_driver_sql(f"SET lock_timeout = {_WAIT_MILLISECONDS}")
        # A plain VACUUM only marks the space as free.
        connection.exec_driver_sql(f"VACUUM FULL {', '.join(_HOLDING_WORDS)}")
        # Rows that an older transaction could still see were copied along, and hold the frozen id back.
        return bool(
            connection.exec_driver_sql(
                "SELECT max(age(relfrozenxid)) < age(%s::xid) FROM pg_class WHERE oid = ANY(%s::regclass[])",
                (purge, list(_HOLDING_WORDS)),
            ).scalar_one()
        )


_REWRITERS = {"sqlite": _rewrite_sqlite, "postgresql": _rewrite_postgres}
