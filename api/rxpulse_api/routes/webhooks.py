"""Webhooks. Even reading them needs an admin key, since an address may hold a token."""

from typing import Annotated

from fastapi import APIRouter, Query

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.policy import ADMIN
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.webhooks import registry
from rxpulse_services.webhooks.log import Delivery

router = APIRouter(prefix="/webhooks", tags=["webhooks"])


@router.get("")
@ADMIN
def list_webhooks(store: AppStore, query: Annotated[Paging, Query()]) -> Page[registry.Webhook]:
    return page_by_rank(registry.list_webhooks(store), query.limit, query.cursor)


@router.post("", status_code=201)
def add_webhook(store: AppStore, body: registry.WebhookRequest) -> registry.AddedWebhook:
    """Have alerts and ended jobs posted to an address, signed by the Standard Webhooks convention."""
    return registry.add_webhook(store, body)


@router.get("/{webhook_id}")
@ADMIN
def get_webhook(store: AppStore, webhook_id: PathName) -> registry.Webhook:
    return registry.get_webhook(store, webhook_id)


@router.delete("/{webhook_id}", status_code=204)
def remove_webhook(store: AppStore, webhook_id: PathName) -> None:
    """With its log, and whatever still waits for it."""
    registry.remove_webhook(store, webhook_id)


@router.post("/{webhook_id}/test")
def test_webhook(store: AppStore, webhook_id: PathName) -> Delivery:
    """Send a `webhook.test` event now, once. The answer's `state` says whether it arrived."""
    return registry.send_test(store, webhook_id)


@router.post("/{webhook_id}/resume")
def resume_webhook(store: AppStore, webhook_id: PathName) -> registry.Webhook:
    """Start one that a restore has paused. The events that have waited are then sent."""
    return registry.resume_webhook(store, webhook_id)


@router.get("/{webhook_id}/deliveries")
@ADMIN
def list_deliveries(
    store: AppStore, webhook_id: PathName, query: Annotated[Paging, Query()]
) -> Page[Delivery]:
    """The last 30 days' events, newest first, each with its attempts."""
    return registry.list_deliveries(store, webhook_id, query.limit, query.cursor)
