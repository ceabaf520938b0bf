"""Locks between all processes of a store. Each ends with its holder, however that dies.

Postgres holds them itself. SQLite has none to offer, but its processes share a machine and the data folder.
"""

from contextlib import AbstractContextManager, ExitStack, suppress
from hashlib import sha256

from sqlalchemy import BigInteger, func, literal, select
from sqlalchemy.exc import DBAPIError

from rxpulse_services.core import locks
from rxpulse_services.db.store import Store

CLAIM_SECONDS = 300


def lock(store: Store, name: str) -> AbstractContextManager[object]:
    """Held from now until the block ends."""
    if store.engine.dialect.name == "sqlite":
        return locks.lock(store.settings.data_dir / f"{name}.lock")
    held = _advisory_lock(store, name, wait=True)
    assert held is not None
    return held


def claim(store: Store, name: str | int) -> AbstractContextManager[object] | None:
    """Like `lock`, but None if another holds it.

    Only for sparing work done twice: on Postgres it runs out, so that a frozen worker holds up nobody.
    """
    if store.engine.dialect.name == "sqlite":
        return locks.claim(store.settings.data_dir / "claims" / str(name))
    return _advisory_lock(store, f"claims/{name}", wait=False)


def _advisory_lock(store: Store, name: str, *, wait: bool) -> ExitStack | None:
    key = literal(int.from_bytes(sha256(f"rxpulse {name}".encode()).digest()[:8], signed=True), BigInteger)
    connection = store.read()

    def release() -> None:
        with connection, suppress(DBAPIError):  # the server has ended it already
            connection.rollback()

    with ExitStack() as held:
        held.callback(release)
        if wait:
            connection.execute(select(func.pg_advisory_xact_lock(key)))
        elif not connection.scalar(select(func.pg_try_advisory_xact_lock(key))):
            return None
        milliseconds = 0 if wait else round(CLAIM_SECONDS * 1000)
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}")
        return held.pop_all()
