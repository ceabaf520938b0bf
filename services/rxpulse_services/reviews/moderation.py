"""An admin's say over single reviews: flagging, reversing a flag, and erasing."""

from typing import Literal

import numpy as np
from sqlalchemy import Connection, select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT
from rxpulse_services.db.blocks import touch
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.reviews.browse import ReviewPage, review_page
from rxpulse_services.reviews.erasing import erase
from rxpulse_services.reviews.filters import Flag
from rxpulse_services.reviews.purging import purge

Verdict = Literal["advert", "genuine"]
MAX_REVIEW_ID = 2**31 - 1


def list_flagged(
    store: Store, flag: Flag = "advert", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> ReviewPage:
    """Across all drugs."""
    facts = current_facts(store)
    ids = np.flatnonzero(facts["advert"]) if flag == "advert" else facts.reviews_of(facts.link_is_repost)
    return review_page(store, facts, ids, flag, limit, cursor)


def set_verdict(store: Store, review_id: int, verdict: Verdict | None) -> Verdict | None:
    """`genuine` counts a review whatever the rules say, and None leaves it to them. Returns the old one."""
    with store.write() as connection:
        lock_corpus(connection)
        before = _verdict_on(connection, review_id)
        connection.execute(reviews.update().where(reviews.c.id == review_id).values(verdict=verdict))
        touch(connection, [review_id])
    return before


def erase_review(store: Store, review_id: int) -> list[int]:
    """Returns its id and those of its reposts, which go with it."""
    with store.write() as connection:
        lock_corpus(connection)
        _verdict_on(connection, review_id)
        erased = erase(connection, [review_id])
    purge(store, at_once=True)
    return erased


def _verdict_on(connection: Connection, review_id: int) -> Verdict | None:
    """Refuses a review that is unknown or erased."""
    query = select(reviews.c.verdict).where(reviews.c.id == review_id, NOT_ERASED)
    if not (found := 0 < review_id <= MAX_REVIEW_ID and connection.execute(query).first()):
        raise NotFoundError(f"There is no review {review_id}.")
    verdict: Verdict | None = found.verdict
    return verdict
