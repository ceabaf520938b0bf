"""Reviews in blocks of consecutive ids: the unit that is analysed, packed and reloaded after a change."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.changes import note_changes, sharing_text
from rxpulse_services.db.tables.reviews import blocks, corpus, review_listings
from rxpulse_services.db.tables.search import word_postings

BLOCK_SIZE = 4096  # stored block numbers depend on it


def in_block(column: ColumnElement[Any], number: int) -> ColumnElement[bool]:
    return column.between(number * BLOCK_SIZE, (number + 1) * BLOCK_SIZE - 1)


def next_revision(connection: Connection) -> int:
    """Tell every process that some statistic may have changed. Needs the corpus lock."""
    raised = corpus.update().values(revision=corpus.c.revision + 1).returning(corpus.c.revision)
    return int(connection.execute(raised).scalar_one())


def touch(connection: Connection, review_ids: Collection[int], added: Collection[int] = ()) -> None:
    """Note that these reviews are changed or `added`, and drop their indexed words. Needs the corpus lock."""
    note_changes(connection, [*review_ids, *sharing_text(connection, review_ids), *added])
    if numbers := {review_id // BLOCK_SIZE for review_id in (*review_ids, *added)}:
        changed = {"revision": next_revision(connection), "analysed_by": None}
        statement = upsert(connection, blocks).on_conflict_do_update(index_elements=["number"], set_=changed)
        connection.execute(statement, [{"number": number, **changed} for number in sorted(numbers)])
        connection.execute(
            word_postings.delete().where(is_one_of(connection, word_postings.c.number, numbers))
        )


def touch_listings(connection: Connection, listing_ids: Collection[int]) -> None:
    """Note that these listings have moved to another drug, for which their reviews must be read again."""
    moved = is_one_of(connection, review_listings.c.listing_id, listing_ids)
    touch(connection, connection.scalars(select(review_listings.c.review_id).where(moved)).all())
