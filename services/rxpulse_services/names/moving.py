"""Moving listings to another drug, with all that is kept under the drug's name."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from rxpulse_services.db.blocks import next_revision, touch_listings
from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.tables.alerts import alerts, watches
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import review_listings


class Move(NamedTuple):
    listing: int
    old: str
    new: str


def move_listings(connection: Connection, moves: Sequence[Move]) -> None:
    """Needs the corpus lock."""
    rows = [move._asdict() for move in moves]
    _anchor_alerts(connection, moves)
    moved = listings.update().where(listings.c.id == bindparam("listing"))
    connection.execute(moved.values(drug=bindparam("new")), rows)
    anchored = alerts.c.listing_id == bindparam("listing"), alerts.c.drug == bindparam("old")
    connection.execute(alerts.update().where(*anchored).values(drug=bindparam("new")), rows)
    _move_watches(connection, moves)
    next_revision(connection)
    touch_listings(connection, [move.listing for move in moves])


def _anchor_alerts(connection: Connection, moves: Sequence[Move]) -> None:
    """An alert goes wherever its drug's largest listing goes, so it also comes back with it."""
    size = select(func.count()).where(review_listings.c.listing_id == listings.c.id).scalar_subquery()
    own = select(listings.c.id).where(listings.c.drug == alerts.c.drug)
    largest = own.order_by(size.desc(), listings.c.id).limit(1).scalar_subquery()
    affected = is_one_of(connection, alerts.c.drug, {name for move in moves for name in (move.old, move.new)})
    connection.execute(
        alerts.update().where(affected, alerts.c.listing_id.is_(None)).values(listing_id=largest)
    )


def _move_watches(connection: Connection, moves: Sequence[Move]) -> None:
    """What either drug had been checked for is history to the two together."""
    known = {row.drug: row for row in connection.execute(select(watches))}
    marks: dict[str, tuple[int, bool]] = {drug: (row.checked_through, row.due) for drug, row in known.items()}
    for _, old, new in moves:
        if old in known:
            through, due = marks.get(new, (0, False))
            through, due = marks[new] = max(through, known[old].checked_through), due or known[old].due
            mark = {"checked_through": through, "due": due}
            statement = upsert(connection, watches).values(drug=new, **mark)
            connection.execute(statement.on_conflict_do_update(index_elements=["drug"], set_=mark))
    connection.execute(
        watches.delete().where(watches.c.drug.not_in(select(listings.c.drug).where(listings.c.drug != "")))
    )
