"""Adding, reading, testing and removing webhooks. All of it is for admins: an address may hold a token."""

import base64
import re
import secrets
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, select

from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.core.fields import AS_LIST, Strict
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webhooks import deliveries, webhooks
from rxpulse_services.webhooks.addresses import permitted, read_url, spelled_addresses
from rxpulse_services.webhooks.events import EVENT_TYPES, Event, EventType, new_delivery_id
from rxpulse_services.webhooks.log import Delivery, read_log
from rxpulse_services.webhooks.sending import Receiver, send

MAX_WEBHOOKS = 20  # each may have a thread in a worker

Url = Annotated[str, Field(max_length=2000)]


class WebhookRequest(Strict):
    url: Url = Field(examples=["https://example.org/rxpulse"])
    events: Annotated[list[EventType], AS_LIST] = Field(
        list(EVENT_TYPES), min_length=1, description="All by default."
    )


class Webhook(BaseModel):
    id: str
    url: str
    events: list[EventType]
    created_at: datetime
    paused: bool = Field(description="Set by a restore. Its events wait until it is resumed.")
    last_delivery: Delivery | None

    @property
    def outcome(self) -> str | None:
        if self.paused:
            return "Paused by a restore."
        return self.last_delivery.outcome if self.last_delivery else None


class AddedWebhook(Webhook):
    secret: str = Field(description="Verifies the signatures. It is shown only this once.")


def add_webhook(store: Store, request: WebhookRequest) -> AddedWebhook:
    """A name is not looked up here. What it stands for is checked at each delivery."""
    url = read_url(request.url.strip())
    permitted(spelled_addresses(url), store.settings.webhook_allowed_networks)
    added = AddedWebhook(
        id=secrets.token_hex(6),
        url=str(url),
        events=[event for event in EVENT_TYPES if event in request.events],
        created_at=now(),
        paused=False,
        last_delivery=None,
        secret=f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}",
    )
    with store.write() as connection:
        present = {row.url: row.id for row in connection.execute(select(webhooks.c.url, webhooks.c.id))}
        if same := present.get(added.url):
            raise ConflictError(f"Webhook {same} has this address. To change it, remove it and add it again.")
        if len(present) >= MAX_WEBHOOKS:
            raise ConflictError(f"A store may have {MAX_WEBHOOKS} webhooks. Remove one first.")
        columns = added.model_dump(exclude={"last_delivery"})
        connection.execute(webhooks.insert().values(lease_until=added.created_at, **columns))
    return added


def list_webhooks(store: Store) -> list[Webhook]:
    """Oldest first."""
    with store.read() as connection:
        rows = connection.execute(select(webhooks).order_by(webhooks.c.created_at, webhooks.c.id)).all()
        return [_webhook(connection, row) for row in rows]


def get_webhook(store: Store, webhook_id: str) -> Webhook:
    with store.read() as connection:
        return _webhook(connection, _find(connection, webhook_id))


def list_deliveries(
    store: Store, webhook_id: str, limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Delivery]:
    with store.read() as connection:
        return read_log(connection, _find(connection, webhook_id).id, limit, cursor)


def remove_webhook(store: Store, webhook_id: str) -> None:
    """With its log, and whatever still waits for it."""
    with store.write() as connection:
        connection.execute(webhooks.delete().where(webhooks.c.id == _find(connection, webhook_id).id))


def resume_webhook(store: Store, webhook_id: str) -> Webhook:
    """After a restore. The events that have waited are then sent."""
    with store.write() as connection:
        own = webhooks.c.id == _find(connection, webhook_id).id
        connection.execute(webhooks.update().where(own).values(paused=False))
    return get_webhook(store, webhook_id)


def send_test(store: Store, webhook_id: str) -> Delivery:
    """At once and from this process, so it needs no running service. It is logged, and never retried."""
    with store.read() as connection:
        row = _find(connection, webhook_id)
    event = Event(type="webhook.test", timestamp=now(), data={"webhook_id": row.id})
    delivery_id = new_delivery_id()
    attempt = send(Receiver(row.url, row.secret), delivery_id, event, store.settings.webhook_allowed_networks)
    delivery = Delivery(
        id=delivery_id,
        event=event,
        state="failed" if attempt.error else "delivered",
        attempts=[attempt],
        next_attempt_at=None,
        created_at=event.timestamp,
    )
    columns = delivery.model_dump(mode="json") | {"webhook_id": row.id, "created_at": delivery.created_at}
    with store.write() as connection:
        _find(connection, webhook_id, hold=True)  # it may have been removed meanwhile
        connection.execute(deliveries.insert().values(columns))
    return delivery


def _find(connection: Connection, webhook_id: str, *, hold: bool = False) -> Row[Any]:
    query = select(webhooks).where(webhooks.c.id == webhook_id)
    query = query.with_for_update(read=True, key_share=True) if hold else query
    # Postgres would choke on a NUL.
    if re.fullmatch("[0-9a-f]+", webhook_id) and (row := connection.execute(query).first()):
        return row
    raise NotFoundError(f"There is no webhook with the id {webhook_id!r}.")


def _webhook(connection: Connection, row: Row[Any]) -> Webhook:
    last = next(iter(read_log(connection, row.id, 1).items), None)
    return Webhook(
        id=row.id,
        url=row.url,
        events=row.events,
        created_at=row.created_at,
        paused=row.paused,
        last_delivery=last,
    )
