"""A copy of a store that is kept by the change feed alone."""

from sqlalchemy import select

from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.reviews.browse import get_review
from rxpulse_services.reviews.feed import list_changes


class Follower:
    def __init__(self):
        self.cursor, self.reviews = None, {}

    def step(self, store, limit):
        page = list_changes(store, limit, self.cursor)
        assert page.next_cursor and len(page.items) <= limit
        self.cursor = page.next_cursor
        for change in page.items:
            self.reviews.pop(change.review_id, None)
            if change.review:
                self.reviews[change.review_id] = change.review
        return page

    def catch_up(self, store, limit=1000):
        """The ids that were given."""
        given = []
        while items := self.step(store, limit).items:
            given += [change.review_id for change in items]
        return given


def stored_ids(store):
    with store.read() as connection:
        return connection.scalars(select(reviews.c.id).where(NOT_ERASED).order_by(reviews.c.id)).all()


def stored_reviews(store):
    return {id_: get_review(store, id_) for id_ in stored_ids(store)}
