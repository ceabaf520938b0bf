"""Recording an event for each webhook that wants it."""

import uuid
from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel
from sqlalchemy import Connection, select

from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webhooks import deliveries, webhooks

EventType = Literal["alert.raised", "job.succeeded", "job.failed", "job.cancelled"]

EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)


class Event(BaseModel):
    """The body that a receiver gets."""

    type: Literal[EventType, "webhook.test"]
    timestamp: datetime
    data: dict[str, Any]


def new_delivery_id() -> str:
    return f"msg_{uuid.uuid4().hex}"


def record_event(connection: Connection, event_type: EventType, data: BaseModel) -> None:
    """Call it in the transaction that makes the event true, so that both are stored or neither is."""
    event = Event(type=event_type, timestamp=now(), data=data.model_dump(mode="json"))
    # Without the lock, a webhook that is removed just now would fail the caller's transaction.
    listening = select(webhooks.c.id, webhooks.c.events).with_for_update(read=True, key_share=True)
    for webhook in connection.execute(listening).all():
        if event_type in webhook.events:
            connection.execute(
                deliveries.insert().values(
                    id=new_delivery_id(),
                    webhook_id=webhook.id,
                    event=event.model_dump(mode="json"),
                    state="pending",
                    attempts=[],
                    next_attempt_at=event.timestamp,
                    created_at=event.timestamp,
                )
            )
