"""The change feed: every review once, in the order of its last change, as it is now."""

import zlib
from bisect import bisect
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import Connection, select

from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.paging import DEFAULT_LIMIT, read_cursor, write_cursor
from rxpulse_services.db.changes import LAST_POSITION, ids_in
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.changes import changes, histories
from rxpulse_services.facts.building import LAYOUT
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.models.registry import AGGREGATE_MODEL_ID
from rxpulse_services.readers.versions import label_of, read_rollout
from rxpulse_services.reviews.browse import ListedReview, flags_of, review_dicts

_Number = Annotated[int, Field(ge=0, lt=2**62)]


class Change(BaseModel):
    review_id: int
    review: ListedReview | None = Field(description="Null if it was erased, or its import undone.")


class Changes(BaseModel):
    items: list[Change]
    next_cursor: str = Field(description="Always set. Keep it, and ask again from there.")
    more: bool = Field(description="False once you have caught up.")


class _Cursor(NamedTuple):
    history: str
    seen: _Number  # the newest change that a page may have shown
    edition: _Number
    position: _Number
    review_id: _Number  # the last one given of that position


def list_changes(store: Store, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Changes:
    return Changes.model_validate(_page(store, limit, cursor))


def changes_json(store: Store, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> bytes:
    """The same, without the cost of making models."""
    return to_json(_page(store, limit, cursor))


def _page(store: Store, limit: int, cursor: str | None) -> dict[str, Any]:
    with store.read_one_moment() as connection:
        start = _resumed(connection, cursor)
        found = _after(connection, start, limit + 1)
    given = found[:limit]
    # These are read later, so they are at least as new. Whatever changed meanwhile will be given again.
    ids, present = np.array([id_ for _, id_ in given], dtype=np.int64), {}
    if given:
        facts = current_facts(store)
        present = {review["id"]: review for review in review_dicts(store, facts, ids, flags_of(facts, ids))}
        with store.read() as connection:
            seen = connection.execute(select(LAST_POSITION)).scalar_one()
        start = _Cursor(start.history, seen, start.edition, *given[-1])
    return {
        "items": [{"review_id": id_, "review": present.get(id_)} for _, id_ in given],
        "next_cursor": write_cursor(start),
        "more": len(found) > limit,
    }


def _resumed(connection: Connection, cursor: str | None) -> _Cursor:
    ends = dict(connection.execute(select(histories.c.token, histories.c.last_position)).all())
    history = next(token for token, end in ends.items() if end is None)
    model_id, ends[history] = connection.execute(select(AGGREGATE_MODEL_ID, LAST_POSITION)).one()
    # Another model, reader or set of rules may change any review, so the feed then begins again by itself.
    edition = zlib.crc32(f"{model_id} {label_of(read_rollout(connection).in_use)} {LAYOUT}".encode())
    given: _Cursor = read_cursor(cursor, _Cursor) if cursor else _Cursor(history, 0, edition, 0, 0)
    if given.seen > ends.get(given.history, -1):
        raise ConflictError(
            "The cursor is void: it is of another store, or newer than the backup that this one was restored "
            "from. Empty your copy, and follow the feed from its start, without a cursor."
        )
    place = given[3:] if given.edition == edition else (0, 0)
    return _Cursor(history, given.seen, edition, *place)


def _after(connection: Connection, start: _Cursor, most: int) -> list[tuple[int, int]]:
    """The position and id of each next review."""
    found: list[tuple[int, int]] = []
    first, query, size = start.position, select(changes).order_by(changes.c.position), 2
    while rows := connection.execute(query.where(changes.c.position >= first).limit(size)).all():
        for row in rows:
            position, ids = row.position, ids_in(row)
            done = bisect(ids, start.review_id) if position == start.position else 0
            found += [(position, id_) for id_ in ids[done : done + most - len(found)]]
            if len(found) == most:
                return found
        first, size = rows[-1].position + 1, size * 8  # a row holds one review, or thousands
    return found
