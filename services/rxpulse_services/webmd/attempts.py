"""Adding up the attempts of a scrape that was interrupted. Each has left an import."""

from datetime import datetime
from math import ceil

from sqlalchemy import distinct, func, select

from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_rows, imports
from rxpulse_services.webmd.scraping import FULL_PAGE, ScrapeSummary


def broken_off(store: Store, target: str, since: datetime) -> list[int]:
    """The imports of a target's unfinished scrapes."""
    query = select(imports.c.id).where(
        imports.c.kind == "scrape",
        imports.c.state == "unfinished",
        imports.c.options["drug"].as_string() == target,
        imports.c.created_at >= since,
    )
    with store.read() as connection:
        return list(connection.scalars(query.order_by(imports.c.id)))


def with_attempts(store: Store, last: ScrapeSummary, earlier: list[int]) -> ScrapeSummary:
    """A review that two attempts read counts once, and a page that both fetched counts twice."""
    if not earlier:
        return last
    read = select(import_rows.c.listing_id, func.count(distinct(import_rows.c.review_id)))
    in_all = read.where(import_rows.c.import_id.in_([*earlier, last.import_id]))
    in_each = read.where(import_rows.c.import_id.in_(earlier)).group_by(import_rows.c.import_id)
    with store.read() as connection:
        attempts = connection.execute(select(imports).where(imports.c.id.in_(earlier))).all()
        reviews, by_attempt = (
            [count for _, count in connection.execute(query.group_by(import_rows.c.listing_id))]
            for query in (in_all, in_each)
        )
    added = last.added + sum(attempt.added for attempt in attempts)
    totals = {
        "earlier_import_ids": earlier,
        "pages": last.pages + sum(ceil(count / FULL_PAGE) for count in by_attempt),
        "added": added,
        "already_known": sum(reviews) - added,
        "updated": last.updated + sum(attempt.updated for attempt in attempts),
    }
    return last.model_copy(update=totals)
