"""The delivery log: what waits for a webhook, and what became of each attempt."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select, tuple_

from rxpulse_services.core.paging import Page, TimeAndId, page_of, read_cursor
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webhooks import deliveries
from rxpulse_services.webhooks.events import Event
from rxpulse_services.webhooks.sending import Attempt

KEPT = timedelta(days=30)


class Delivery(BaseModel):
    id: str = Field(description="Sent as `webhook-id`, the same in every attempt.")
    event: Event
    state: Literal["pending", "delivered", "failed"]
    attempts: list[Attempt]
    next_attempt_at: datetime | None
    created_at: datetime

    @property
    def outcome(self) -> str:
        if not self.attempts:
            return "Not tried yet."
        last = self.attempts[-1]
        return last.error or f"The receiver answered {last.status} in {last.seconds:.2f} seconds."


def read_log(
    connection: Connection, webhook_id: str, limit: int, cursor: str | None = None
) -> Page[Delivery]:
    """Newest first."""
    query = select(deliveries).where(deliveries.c.webhook_id == webhook_id)
    if cursor:
        position = tuple(read_cursor(cursor, TimeAndId))
        query = query.where(tuple_(deliveries.c.created_at, deliveries.c.id) < position)
    query = query.order_by(deliveries.c.created_at.desc(), deliveries.c.id.desc()).limit(limit + 1)
    items = [Delivery(**row) for row in connection.execute(query).mappings()]
    return page_of(items, limit, lambda delivery: (delivery.created_at, delivery.id))


def expire_deliveries(store: Store) -> None:
    """Pending ones go too: they waited for a service that never ran, and are no longer news."""
    old = deliveries.c.created_at < now() - KEPT
    with store.read() as connection:
        some = connection.scalar(select(deliveries.c.id).where(old).limit(1))
    if some:
        with store.write() as connection:
            connection.execute(deliveries.delete().where(old))
