"""Every addition, change and removal of a review passes through here. All of it needs the corpus lock."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection

from rxpulse_services.db.blocks import touch
from rxpulse_services.db.bulk import insert_rows, is_one_of
from rxpulse_services.db.changes import note_changes, sharing_text, written_later
from rxpulse_services.db.forgetting import forget_analysis
from rxpulse_services.db.tables.imports import import_rows
from rxpulse_services.db.tables.reviews import review_listings, review_versions, reviews
from rxpulse_services.records.review import values_of
from rxpulse_services.reviews.identity import Place, Record, Stored
from rxpulse_services.reviews.loading import RECORD_COLUMNS

Addition = tuple[int, Record, set[int]]  # a review's id, and its listings last


class Saved(NamedTuple):
    """A review as the database has it."""

    current: Record
    versions: tuple[Record, ...]
    places: tuple[Place, ...]


def as_saved(loaded: Iterable[Stored]) -> dict[int, Saved]:
    return {stored.id: Saved(stored.current, stored.versions, stored.places) for stored in loaded}


def save(
    connection: Connection,
    before: Mapping[int, Saved],
    after: Mapping[int, Stored],
    plain: Sequence[Addition] = (),
) -> None:
    """Write whatever differs between the two, and the `plain` new reviews, which one row each has made."""
    added, changed, versioned, relinked, reread, recounted = [], [], [], [], [], []
    for id_, stored in after.items():
        if (old := before.get(id_)) is None:
            added.append(stored)
            if len(stored.versions) > 1:
                versioned.append(stored)
            continue
        if stored.versions != old.versions:
            versioned.append(stored)
        if stored.places != old.places and set(stored.places) != set(old.places):
            relinked.append(stored)
        if stored.current is not old.current and stored.current != old.current:
            changed.append(stored)
            was, now = old.current.review, stored.current.review
            if now.text != was.text:
                reread.append(id_)
            # Votes change all the time, and no statistic counts them.
            if replace(now, helpful_votes=was.helpful_votes) != was:
                recounted.append(id_)

    remove(connection, before.keys() - after.keys())
    new = [*plain, *((s.id, s.current, {place.listing_id for place in s.places}) for s in added)]
    new.sort(key=itemgetter(0))
    # The feed shows votes, and the flags that these writes may turn on other reviews.
    displaced = [*sharing_text(connection, reread), *written_later(connection, _first_days(new))]
    note_changes(connection, [*displaced, *(stored.id for stored in changed)])
    insert_rows(connection, reviews, ("id", *RECORD_COLUMNS), [_cells(record, id_) for id_, record, _ in new])
    _rewrite(connection, changed)
    _delete(connection, review_versions.c.review_id, [stored.id for stored in versioned])
    versions = [
        (stored.id, *_cells(version, number))
        for stored in versioned
        if len(stored.versions) > 1
        for number, version in enumerate(stored.versions)
    ]
    insert_rows(connection, review_versions, ("review_id", "number", *RECORD_COLUMNS), versions)
    _delete(connection, review_listings.c.review_id, [stored.id for stored in relinked])
    links = [(listing_id, id_) for id_, _, listing_ids in new for listing_id in listing_ids]
    links += [(place.listing_id, stored.id) for stored in relinked for place in stored.places]
    insert_rows(connection, review_listings, ("listing_id", "review_id"), sorted(links))
    forget_analysis(connection, reread)
    touch(connection, [*recounted, *(stored.id for stored in relinked)], [id_ for id_, _, _ in new])


def remove(connection: Connection, ids: Collection[int]) -> None:
    """Without a trace, unlike an erasure: the same reviews can be imported again."""
    touch(connection, ids)  # while their texts still lead to their reposts
    for table in (review_versions, review_listings, import_rows):
        _delete(connection, table.c.review_id, ids)
    _delete(connection, reviews.c.id, ids)
    forget_analysis(connection, ids, gone=True)


def _rewrite(connection: Connection, changed: Sequence[Stored]) -> None:
    """Deleting and inserting in bulk is several times quicker than an UPDATE for each."""
    if changed:
        old = reviews.delete().where(is_one_of(connection, reviews.c.id, [stored.id for stored in changed]))
        verdicts = dict(connection.execute(old.returning(reviews.c.id, reviews.c.verdict)).all())
        rows = [(*_cells(stored.current, stored.id), verdicts[stored.id]) for stored in changed]
        insert_rows(connection, reviews, ("id", *RECORD_COLUMNS, "verdict"), rows)


def _first_days(new: Sequence[Addition]) -> dict[int, date]:
    """By the hash of each long text."""
    days: dict[int, date] = {}
    for _, record, _ in new:
        if (day := record.review.day) and (key := record.match_key) == record.text_hash:
            days[key] = min(day, days[key]) if key in days else day
    return days


def _delete(connection: Connection, column: Any, ids: Collection[int]) -> None:
    if ids:
        connection.execute(column.table.delete().where(is_one_of(connection, column, ids)))


def _cells(record: Record, first: int) -> tuple[Any, ...]:
    values = values_of(record.review)
    if (kept := values[-1]) is not None:
        values = (*values[:-1], json.dumps(kept, ensure_ascii=False, sort_keys=True))
    return first, record.text_hash, record.match_key, *values
