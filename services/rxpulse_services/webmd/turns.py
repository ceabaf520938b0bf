"""Tracked names that lead to one page, such as a brand and its ingredient, fetch it once between them."""

from dataclasses import dataclass
from datetime import datetime

from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webmd import webmd_visits


class AlreadyFetchedError(Exception):
    """Other tracked names have fetched each of the target's pages."""


@dataclass(frozen=True)
class Turn:
    """One scheduled run of a tracked name."""

    store: Store
    target: str
    since: datetime  # a page that another name has fetched since then is current

    def claim(self, path: str) -> bool:
        visit = {"target": self.target, "visited_at": now()}
        free = (webmd_visits.c.target == self.target) | (webmd_visits.c.visited_at < self.since)
        with self.store.write() as connection:
            statement = upsert(connection, webmd_visits).values(path=path, **visit)
            statement = statement.on_conflict_do_update(index_elements=["path"], set_=visit, where=free)
            return connection.execute(statement.returning(webmd_visits.c.path)).first() is not None

    def give_up(self) -> None:
        """After a failure, so that no other name relies on this run."""
        with self.store.write() as connection:
            connection.execute(webmd_visits.delete().where(webmd_visits.c.target == self.target))
