"""Which drugs to check for alerts, once their new reviews have been read."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, exists, select

from rxpulse_services.alerts.detection import FEWEST_EARLIER, WINDOWS
from rxpulse_services.alerts.raising import new_shifts, record_shifts
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.alerts import arrivals, watches
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts, passing_facts

_RECENT_DAYS = max(WINDOWS)


def note_scrape(store: Store, drug: str, *, backfill: bool, scheduled: bool) -> None:
    """What a backfill brought is history, and is never news."""
    newest = select(corpus.c.last_review_id).scalar_subquery()
    with store.write() as connection:
        statement = upsert(connection, watches).values(drug=drug, checked_through=newest, due=False)
        change = {"checked_through": newest, "due": False} if backfill else {"due": watches.c.due | scheduled}
        connection.execute(statement.on_conflict_do_update(index_elements=["drug"], set_=change))


def checks_due(connection: Connection) -> bool:
    arrived = exists().where(
        arrivals.c.id == corpus.c.id, arrivals.c.checked_through < corpus.c.last_review_id
    )
    return bool(connection.scalar(select(arrived | exists().where(watches.c.due))))


def check_watches(store: Store) -> int:
    """Returns how many alerts it raised."""
    with store.read() as connection:
        if not checks_due(connection):
            return 0
        due = connection.execute(select(watches.c.drug, watches.c.checked_through).where(watches.c.due)).all()
        newest = connection.execute(select(corpus.c.last_review_id)).scalar_one()
        checked_through = connection.execute(select(arrivals.c.checked_through)).scalar_one()
    with passing_facts(store):
        facts = current_facts(store)
        scraped = sum(_check_scraped(store, facts, *watch) for watch in due)
        return scraped + _check_arrivals(store, facts, checked_through, newest)


def _check_scraped(store: Store, facts: Facts, drug: str, checked_through: int) -> int:
    if drug not in facts.drugs:  # its listings were filed under another drug meanwhile
        with store.write() as connection:
            connection.execute(watches.delete().where(watches.c.drug == drug))
        return 0
    ids = _dated_reviews(facts, facts.drugs[drug])
    if _unread(facts, ids).any():
        return 0  # more arrived after the analysis; the next one checks
    days = facts["day"].take(ids)
    fresh = (ids > checked_through) & facts["scraped"].take(ids) & (days > days.max(initial=0) - _RECENT_DAYS)
    shifts = new_shifts(facts, ids, fresh)
    same = watches.c.drug == drug, watches.c.checked_through == checked_through, watches.c.due
    done = {"checked_through": int(ids.max(initial=checked_through)), "due": False}
    with store.write() as connection:
        first = connection.execute(watches.update().where(*same).values(done)).rowcount
        return record_shifts(connection, facts, drug, shifts) if first else 0


def _check_arrivals(store: Store, facts: Facts, checked_through: int, newest: int) -> int:
    """Imported and pushed reviews are news only if they were written lately."""
    ids, drugs = facts.counted
    recent = (ids > checked_through) & (facts["day"].take(ids) > now().toordinal() - _RECENT_DAYS)
    recent &= ~facts["scraped"].take(ids)
    newest = int(ids[recent & _unread(facts, ids)].min(initial=newest + 1)) - 1  # the rest wait to be read
    recent &= ids <= newest
    names, fresh, shifts = list(facts.drugs), facts.mask(ids[recent]), {}
    for code in np.unique(drugs[recent & (np.bincount(drugs) > FEWEST_EARLIER).take(drugs)]):
        own = _dated_reviews(facts, code)
        own = own[own <= newest]
        shifts[names[code]] = new_shifts(facts, own, fresh.take(own))
    same = arrivals.c.checked_through == checked_through
    with store.write() as connection:
        if not connection.execute(arrivals.update().where(same).values(checked_through=newest)).rowcount:
            return 0  # another worker was quicker
        return sum(record_shifts(connection, facts, drug, found) for drug, found in shifts.items())


def _dated_reviews(facts: Facts, drug: int) -> Ids:
    ids, drugs = facts.counted
    ids = ids[drugs == drug]
    return np.asarray(ids[facts["day"].take(ids) != 0])


def _unread(facts: Facts, ids: Ids) -> NDArray[np.bool_]:
    return np.asarray(facts["status"].take(ids).astype(bool) & ~facts["read"].take(ids))
