"""Whether a service is running on this store."""

from datetime import timedelta

from sqlalchemy import inspect, select

from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import heartbeats

TICK = "tick"


def note_alive(store: Store, name: str = TICK) -> None:
    with store.write() as connection:
        statement = upsert(connection, heartbeats).values(name=name, at=now())
        connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"at": now()}))


def is_ticking(store: Store, name: str = TICK) -> bool:
    """Whether a tick ran, or else `name` was alive, a moment ago."""
    since = now() - timedelta(seconds=10 + 3 * store.settings.tick_seconds)
    with store.read() as connection:
        if not inspect(connection).has_table(heartbeats.name):  # a restore asks before there is a schema
            return False
        last = connection.scalar(select(heartbeats.c.at).where(heartbeats.c.name == name))
    return last is not None and last > since
