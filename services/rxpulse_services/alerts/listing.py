"""The alerts raised so far."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Row, select

from rxpulse_services.alerts.detection import CONCERNS, Concern
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.alerts import alerts
from rxpulse_services.drugs.summaries import Counted, reviews_link
from rxpulse_services.names.mapping import look_up
from rxpulse_services.reviews.filters import FilterValues
from rxpulse_services.statistics.shares import Share, share_of

_CHANGES = {
    "sentiment": "Positive satisfaction ratings fell",
    "side_effect": "Reports of {} rose",
    "stopping": "Reports of stopping rose",
    "cost": "Mentions of cost rose",
    "supply": "Mentions of supply rose",
}


class Window(Counted):
    """As it stood when the alert was raised."""

    since: date
    until: date
    share: Share = Field(description="Of positive satisfaction stars, or of texts that report the subject.")


class Alert(BaseModel):
    id: int
    drug: str
    kind: Literal["sentiment", "side_effect", Concern]
    side_effect: str | None
    message: str
    filters: FilterValues = Field(description="With the drug, these select the recent reviews behind it.")
    recent: Window
    earlier: Window
    p_value: float
    created_at: datetime


def list_alerts(
    store: Store,
    drug: str | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
    since: date | None = None,
) -> Page[Alert]:
    """Newest first. `since` is the first day, in UTC, on which they were raised."""
    query = select(alerts).order_by(alerts.c.id.desc()).limit(limit + 1)
    if since:
        query = query.where(alerts.c.created_at >= datetime.combine(since, time.min, UTC))
    if cursor:
        query = query.where(alerts.c.id < read_cursor(cursor, Annotated[int, Field(ge=0, lt=2**31)]))
    with store.read() as connection:
        if drug:
            query = query.where(alerts.c.drug == look_up(connection, drug).drug)
        return page_of([*map(alert_of, connection.execute(query))], limit, lambda alert: alert.id)


def alert_of(row: Row[Any]) -> Alert:
    evidence = row.evidence

    def window(since: date, until: date, count: int, n: int) -> Window:
        counted = {"rating": "any"} if row.kind == "sentiment" else {"status": "read"}
        source = reviews_link(row.drug, {"since": since.isoformat(), "until": until.isoformat(), **counted})
        return Window(since=since, until=until, reviews=n, share=share_of(count, n), **source)

    recent = window(row.since, row.until, evidence["hits"], evidence["n"])
    before = date.fromisoformat(evidence["earlier_since"]), row.since - timedelta(days=1)
    earlier = window(*before, evidence["earlier_hits"], evidence["earlier_n"])
    change = _CHANGES[row.kind].format(row.side_effect)
    kind, value = CONCERNS.get(row.kind, ("side_effect", row.side_effect))
    return Alert(
        id=row.id,
        drug=row.drug,
        kind=row.kind,
        side_effect=row.side_effect,
        message=f"{change} from {earlier.share.share:.0%} to {recent.share.share:.0%} "
        f"in {recent.reviews:,} reviews from {row.since} to {row.until}.",
        filters=recent.filters | ({kind: [value]} if value else {}),
        recent=recent,
        earlier=earlier,
        p_value=evidence["p_value"],
        created_at=row.created_at,
    )
