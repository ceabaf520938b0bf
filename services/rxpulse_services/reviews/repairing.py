"""Bringing the reviews from before imports were recorded up to today's rules, once."""

import logging
from dataclasses import replace
from datetime import date
from functools import cache

from sqlalchemy import Connection, func, select

from rxpulse_ml.text.repair import clean_text
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_rows
from rxpulse_services.db.tables.reviews import corpus, reviews
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.records.checks import Checks
from rxpulse_services.records.review import Review
from rxpulse_services.reviews.erasing import erase
from rxpulse_services.reviews.identity import Authority, Matcher, Origin, Record, Stored
from rxpulse_services.reviews.loading import load, neighbours
from rxpulse_services.reviews.merging import merged
from rxpulse_services.reviews.saving import as_saved, save

_BATCH = 16 * BLOCK_SIZE

log = logging.getLogger(__name__)


def repair_earlier_reviews(store: Store) -> None:
    """Each batch is one transaction, and the next opening of the store goes on after a crash."""
    state = select(corpus.c.repaired_through, corpus.c.last_earlier_id)
    with store.read() as connection:
        done, last = connection.execute(state).one()
    while done < last:
        with store.write() as connection:
            lock_corpus(connection)
            done, last = connection.execute(state).one()
            if not done:
                erase(
                    connection,
                    connection.scalars(select(reviews.c.id).where(reviews.c.verdict == "erased")).all(),
                )
            first = done + 1
            done = min((first // _BATCH + 1) * _BATCH - 1, last)
            _repair(connection, _faulty(connection, first, done))
            connection.execute(corpus.update().values(repaired_through=done))
            model_id = aggregate_model(connection).id
        # Else each API process would build them for its first answer, for longer than a request may take.
        pack_blocks(store, model_id, only=range(first // BLOCK_SIZE, done // BLOCK_SIZE + 1))
        if done < last:
            log.warning("Upgrading the stored reviews: %d%%.", 100 * done // last)


def _faulty(connection: Connection, first: int, last: int) -> list[int]:
    query = select(reviews.c.id, reviews.c.text, reviews.c.day).where(reviews.c.id.between(first, last))
    rows = connection.execute(query)
    return [id_ for id_, text, day in rows if clean_text(text) != text or not _is_possible(day)]


def _repair(connection: Connection, ids: list[int]) -> None:
    faulty = [stored for stored in load(connection, ids).reviews.values() if not stored.erased]
    repaired = {stored.id: Record.of(_repaired(stored.current.review)) for stored in faulty}
    near, past = neighbours(connection, list(repaired.values()))
    after = load(connection, near | repaired.keys()).reviews
    before, matcher, reposts = as_saved(after.values()), Matcher(Origin(-1, Authority.FILE)), []
    for stored in after.values():
        if stored.id not in repaired:
            stored.earlier = ()  # only a plain copy is sought
            matcher.add(stored)
    for id_, record in repaired.items():
        stored = after[id_]
        # A text whose letters stay the same has met its copies before.
        rekeyed = record.text_hash != stored.current.text_hash and (record.distinctive or record.review.day)
        match = matcher.find(record, stored.places[0]) if rekeyed else None
        if past.erased_review(record) or (match and match.stored.erased):
            reposts.append(id_)
        elif match:
            _fold(connection, after.pop(id_), record, match.stored)
            continue
        stored.current, stored.versions, stored.earlier = record, (record,), ()
        matcher.add(stored)
    save(connection, before, after)
    erase(connection, reposts)


def _repaired(review: Review) -> Review:
    review = replace(review, text=clean_text(review.text))
    return review if _is_possible(review.day) else replace(review, day=None, posted_at=None)


@cache
def _is_possible(day: date | None) -> bool:
    return Checks().check(Review("", "any text", day=day)).day == day


def _fold(connection: Connection, copy: Stored, record: Record, into: Stored) -> None:
    """The copy's rows and any verdict on it pass to the review that it turned out to repeat."""
    into.current = merged(into.current, record)
    into.versions = (into.current,)
    into.places = tuple(dict.fromkeys(into.places + copy.places))
    if not record.distinctive:  # short texts pair off one to one
        into.claimed_by, into.claimed = -1, tuple(place.listing_id for place in into.places)
    connection.execute(
        import_rows.update().where(import_rows.c.review_id == copy.id).values(review_id=into.id)
    )
    verdict = connection.scalar(select(reviews.c.verdict).where(reviews.c.id == copy.id))
    connection.execute(
        reviews.update()
        .where(reviews.c.id == into.id)
        .values(verdict=func.coalesce(reviews.c.verdict, verdict))
    )
