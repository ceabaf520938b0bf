"""Noting which reviews have changed, for the feed. All that writes needs the corpus lock."""

import secrets
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.changes import changes, histories
from rxpulse_services.db.tables.reviews import reviews

_SPAN = 4096  # a row's ids have the same quotient by this

LAST_POSITION = select(func.coalesce(func.max(changes.c.position), 0)).scalar_subquery()


def note_changes(connection: Connection, review_ids: Iterable[int]) -> None:
    """Move these reviews to the end of the feed."""
    runs = [list(run) for _, run in groupby(sorted(set(review_ids)), lambda id_: id_ // _SPAN)]
    if not runs:
        return
    last = connection.execute(select(LAST_POSITION)).scalar_one()
    for ids in runs:
        _take_out(connection, ids)
    rows = [{"position": position, **_cells(ids)} for position, ids in enumerate(runs, last + 1)]
    connection.execute(changes.insert(), rows)


def ids_in(row: Any) -> list[int]:
    """Of a row of `changes`, rising."""
    first = row.first_id
    return [first + offset for offset in struct.unpack(f"<{len(row.offsets) // 2}H", row.offsets)]


def sharing_text(connection: Connection, review_ids: Collection[int]) -> Sequence[int]:
    """All that have the long text of one of these. Which of them is a repost depends on the others."""
    if not review_ids:
        return []
    own = reviews.alias()
    long_text = own.c.match_key == own.c.text_hash
    keys = select(own.c.match_key).where(is_one_of(connection, own.c.id, review_ids), long_text)
    return connection.scalars(select(reviews.c.id).where(reviews.c.match_key.in_(keys))).all()


def written_later(connection: Connection, days: Mapping[int, date]) -> list[int]:
    """Those that become reposts when a review with their long text, by its hash, is added on its day."""
    if not days:
        return []
    later = reviews.c.day.is_(None) | (reviews.c.day > min(days.values()))
    query = select(reviews.c.id, reviews.c.match_key, reviews.c.day)
    found = connection.execute(query.where(is_one_of(connection, reviews.c.match_key, days), later))
    return [id_ for id_, key, day in found if day is None or day > days[key]]


def begin_history(connection: Connection) -> None:
    """After a restore. Only the cursors that the backup had caught up with stay valid."""
    present = histories.c.last_position.is_(None)
    connection.execute(histories.update().where(present).values(last_position=LAST_POSITION))
    connection.execute(histories.insert().values(token=secrets.token_hex(8)))


def _take_out(connection: Connection, ids: list[int]) -> None:
    near = changes.c.first_id.between(ids[0] - ids[0] % _SPAN, ids[-1]), changes.c.last_id >= ids[0]
    moved, emptied, shrunk = set(ids), [], []
    for row in connection.execute(select(changes).where(*near)).all():
        held = ids_in(row)
        if not (left := [id_ for id_ in held if id_ not in moved]):
            emptied.append(row.position)
        elif len(left) < len(held):
            shrunk.append({"at": row.position, **_cells(left)})
    if emptied:
        connection.execute(changes.delete().where(is_one_of(connection, changes.c.position, emptied)))
    if shrunk:
        connection.execute(changes.update().where(changes.c.position == bindparam("at")), shrunk)


def _cells(ids: list[int]) -> dict[str, Any]:
    first = ids[0]
    offsets = struct.pack(f"<{len(ids)}H", *[id_ - first for id_ in ids])
    return {"first_id": first, "last_id": ids[-1], "offsets": offsets}
