"""Checking a drug after its scheduled scrape, once the new reviews have been read."""

from datetime import date, timedelta

import numpy as np
from sqlalchemy import Connection, Row, select

from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.alerts.detection import SENTIMENT, WINDOWS, History, Shift, find_shifts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.alerts import alerts, watches
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.drugs.side_effects import concept_counts
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.reviews.selection import Selection, select_subject

# A shift stays inside the longest window for this long, and is reported once.
_QUIET = timedelta(days=max(WINDOWS))


def note_scrape(store: Store, drug: str, *, backfill: bool, scheduled: bool) -> None:
    """What a backfill brought is history, and is never news."""
    newest = select(corpus.c.last_review_id).scalar_subquery()
    with store.write() as connection:
        statement = upsert(connection, watches).values(drug=drug, checked_through=newest, due=False)
        change = {"checked_through": newest, "due": False} if backfill else {"due": watches.c.due | scheduled}
        connection.execute(statement.on_conflict_do_update(index_elements=["drug"], set_=change))


def due_watches(connection: Connection) -> list[Row[str, int]]:
    return list(connection.execute(select(watches.c.drug, watches.c.checked_through).where(watches.c.due)))


def check_watches(store: Store) -> int:
    """Returns how many alerts it raised."""
    with store.read() as connection:
        due = due_watches(connection)
    raised = 0
    for drug, checked_through in due:
        try:
            found = select_subject(store, drug)
        except NotFoundError:  # its listings were filed under another drug meanwhile
            with store.write() as connection:
                connection.execute(watches.delete().where(watches.c.drug == drug))
            continue
        ids = found.but(dated=True).ids
        if (found.facts["status"].take(ids).astype(bool) & ~found.facts["read"].take(ids)).any():
            continue  # more arrived after the analysis; the next one checks
        shifts = _new_shifts(found, ids, checked_through)
        same = watches.c.drug == drug, watches.c.checked_through == checked_through, watches.c.due
        done = {"checked_through": int(ids.max(initial=checked_through)), "due": False}
        with store.write() as connection:
            if connection.execute(watches.update().where(*same).values(done)).rowcount:
                raised += sum(_record(connection, found.subject.name, shift) for shift in shifts)
    return raised


def history_of(facts: Facts, ids: Ids, norms: np.ndarray) -> History:
    """`ids` are dated, and rising."""
    order = facts["day"].take(ids).argsort(kind="stable")
    reporting, codes = facts.mentions_in(ids)
    places = order.argsort()[ids.searchsorted(reporting)]
    by_place = places.argsort(kind="stable")
    columns = (facts[name].take(ids[order]) for name in ("day", "satisfaction", "read"))
    days, labels, read = columns
    return History(days, labels, read, places[by_place], codes[by_place], norms)


def _new_shifts(found: Selection, ids: Ids, checked_through: int) -> list[Shift]:
    """Those that hold with the newly scraped reviews, and did not hold without them."""
    facts, others = found.facts, found.background(status="read")
    days = facts["day"].take(ids)
    fresh = (ids > checked_through) & facts["scraped"].take(ids) & (days > days.max(initial=0) - max(WINDOWS))
    if not fresh.any():
        return []
    norms = concept_counts(facts, others) / max(len(others), 1)
    before = find_shifts(history_of(facts, ids[~fresh], norms))
    return [
        shift
        for subject, shift in find_shifts(history_of(facts, ids, norms)).items()
        if subject not in before
    ]


def _record(connection: Connection, drug: str, shift: Shift) -> bool:
    concept = None if shift.subject == SENTIMENT else list(concepts())[shift.subject]
    since, until = date.fromordinal(shift.since), date.fromordinal(shift.until)
    same = (
        alerts.c.drug == drug,
        alerts.c.side_effect.is_not_distinct_from(concept),
        alerts.c.until > until - _QUIET,
    )
    if connection.scalar(select(alerts.c.id).where(*same).limit(1)):
        return False
    evidence = shift._asdict() | {"earlier_since": date.fromordinal(shift.earlier_since).isoformat()}
    kept = {name: value for name, value in evidence.items() if name not in ("subject", "since", "until")}
    connection.execute(
        alerts.insert().values(
            drug=drug, side_effect=concept, since=since, until=until, evidence=kept, created_at=now()
        )
    )
    return True
