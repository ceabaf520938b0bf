"""Sending what is due, and trying again after growing pauses.

A worker leases a webhook for one attempt. If the worker dies, the lease runs out and the delivery is still
due, so an event may arrive twice but is not lost.
"""

import logging
from datetime import datetime, timedelta
from threading import Thread
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.webhooks import deliveries, webhooks
from rxpulse_services.webhooks.log import Delivery
from rxpulse_services.webhooks.sending import TIMEOUT_SECONDS, Attempt, Receiver, send

PAUSES = [
    *(timedelta(seconds=count) for count in (5, 30)),
    *(timedelta(minutes=count) for count in (5, 30)),
    *(timedelta(hours=count) for count in (2, 6, 12, 24, 36)),
]

log = logging.getLogger(__name__)


class _Lease(NamedTuple):
    webhook_id: str
    until: datetime
    receiver: Receiver
    delivery: Delivery


def start_deliveries(store: Store) -> list[Thread]:
    """Each webhook gets a thread, so a slow receiver holds up neither the caller nor the others."""
    with store.read() as connection:
        waiting = select(deliveries.c.webhook_id).where(_due())
        ids = connection.scalars(select(webhooks.c.id).where(_free(), webhooks.c.id.in_(waiting))).all()
    threads = []
    for webhook_id in ids:
        if lease := _take_next(store, webhook_id):
            threads.append(Thread(target=_work_off, args=(store, lease), daemon=True))
            threads[-1].start()
    return threads


def deliver_due(store: Store) -> None:
    """In the foreground, where no service runs."""
    for thread in start_deliveries(store):
        thread.join()


def _work_off(store: Store, lease: _Lease | None) -> None:
    allowed = store.settings.webhook_allowed_networks
    try:
        while lease:
            attempt = send(lease.receiver, lease.delivery.id, lease.delivery.event, allowed)
            if attempt.error:
                log.warning("Webhook %s missed %s. %s", lease.webhook_id, lease.delivery.id, attempt.error)
            _record(store, lease, attempt)
            lease = _take_next(store, lease.webhook_id)
    except Exception:
        log.exception("A webhook's deliveries were interrupted.")  # they resume when the lease runs out


def _take_next(store: Store, webhook_id: str) -> _Lease | None:
    own = webhooks.c.id == webhook_id
    with store.write() as connection:
        free = select(webhooks).where(own, _free()).with_for_update(key_share=True)
        webhook = connection.execute(free).first()
        due = select(deliveries).where(deliveries.c.webhook_id == webhook_id, _due())
        row = connection.execute(due.order_by(deliveries.c.next_attempt_at).limit(1)).mappings().first()
        if webhook is None or row is None:
            return None
        until = now() + timedelta(seconds=TIMEOUT_SECONDS + store.settings.job_lease_seconds)
        connection.execute(webhooks.update().where(own).values(lease_until=until))
    return _Lease(webhook_id, until, Receiver(webhook.url, webhook.secret), Delivery(**row))


def _record(store: Store, lease: _Lease, attempt: Attempt) -> None:
    attempts = [one.model_dump(mode="json") for one in (*lease.delivery.attempts, attempt)]
    if attempt.error and len(attempts) <= len(PAUSES):
        state, next_attempt_at = "pending", now() + PAUSES[len(attempts) - 1]
    else:
        state, next_attempt_at = "failed" if attempt.error else "delivered", None
    still_held = webhooks.c.id == lease.webhook_id, webhooks.c.lease_until == lease.until
    with store.write() as connection:
        if connection.execute(webhooks.update().where(*still_held).values(lease_until=attempt.at)).rowcount:
            connection.execute(
                deliveries.update()
                .where(deliveries.c.id == lease.delivery.id)
                .values(state=state, attempts=attempts, next_attempt_at=next_attempt_at)
            )


def _due() -> ColumnElement[bool]:
    return deliveries.c.next_attempt_at <= now()


def _free() -> ColumnElement[bool]:
    return ~webhooks.c.paused & (webhooks.c.lease_until <= now())
