"""An admin's say over single reviews: flagging, reversing a flag, and erasing."""

from typing import Any, Literal

import numpy as np

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT
from rxpulse_services.db.blocks import BLOCK_SIZE, touch
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import packed_blocks
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.reviews.browse import ReviewPage, review_page
from rxpulse_services.reviews.filters import Flag
from rxpulse_services.reviews.writer import forget_analysis

Verdict = Literal["advert", "genuine"]
MAX_REVIEW_ID = 2**31 - 1


def list_flagged(
    store: Store, flag: Flag = "advert", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> ReviewPage:
    """Across all drugs."""
    facts = current_facts(store)
    ids = np.flatnonzero(facts["advert"]) if flag == "advert" else facts.reviews_of(facts.link_is_repost)
    return review_page(store, facts, ids, flag, limit, cursor)


def set_verdict(store: Store, review_id: int, verdict: Verdict | None) -> None:
    """`genuine` counts a review whatever the rules say, and None leaves it to them again."""
    _change(store, review_id, {"verdict": verdict})


def erase_review(store: Store, review_id: int) -> None:
    """Only what identifies a copy stays, so that no later scrape or import brings the review back."""
    gone = dict.fromkeys(("condition", "role", "time_on_drug", "helpful_votes"))
    _change(store, review_id, {"verdict": "erased", "text": "", **gone})


def _change(store: Store, review_id: int, values: dict[str, Any]) -> None:
    with store.write() as connection:
        lock_corpus(connection)
        changed = reviews.update().where(reviews.c.id == review_id, NOT_ERASED).values(values)
        if not 0 < review_id <= MAX_REVIEW_ID or not connection.execute(changed).rowcount:
            raise NotFoundError(f"There is no review {review_id}.")
        if "text" in values:
            forget_analysis(connection, [review_id])
            connection.execute(
                packed_blocks.delete().where(packed_blocks.c.number == review_id // BLOCK_SIZE)
            )
        touch(connection, [review_id])
