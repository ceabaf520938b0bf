"""Listings that someone has asked about while their reviews wait. Whoever analyses reads those first."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select

from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import asked_listings, scores
from rxpulse_services.db.tables.reviews import review_listings, reviews


def read_asked(connection: Connection) -> set[int]:
    return set(connection.scalars(select(asked_listings.c.listing_id)))


def ask_for(store: Store, listing_ids: Collection[int]) -> None:
    with store.read() as connection:
        new = sorted(set(listing_ids) - read_asked(connection))
    if new:
        with store.write() as connection:
            statement = upsert(connection, asked_listings).on_conflict_do_nothing()
            connection.execute(statement, [{"listing_id": id_} for id_ in new])


def forget_asked(store: Store, listing_ids: Collection[int]) -> None:
    with store.write() as connection:
        among = is_one_of(connection, asked_listings.c.listing_id, listing_ids)
        connection.execute(asked_listings.delete().where(among))


def reviews_under(store: Store, listing_ids: Collection[int]) -> Sequence[int]:
    return _distinct(store, review_listings.c.review_id, listing_ids)


def blocks_under(store: Store, listing_ids: Collection[int]) -> Sequence[int]:
    return _distinct(store, review_listings.c.review_id // BLOCK_SIZE, listing_ids)


def count_unscored(store: Store, listing_ids: Collection[int], model_id: int) -> int:
    scored = exists().where(scores.c.model_id == model_id, scores.c.review_id == review_listings.c.review_id)
    with store.read() as connection:
        among = is_one_of(connection, review_listings.c.listing_id, listing_ids)
        linked = review_listings.join(reviews, reviews.c.id == review_listings.c.review_id)
        query = select(func.count()).select_from(linked).where(among, ~scored, reviews.c.text != "")
        return connection.execute(query).scalar_one()


def _distinct(store: Store, value: ColumnElement[Any], listing_ids: Collection[int]) -> Sequence[int]:
    with store.read() as connection:
        among = is_one_of(connection, review_listings.c.listing_id, listing_ids)
        return connection.scalars(select(value).distinct().where(among)).all()
