"""The webhooks, and each one's delivery log."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.policy import ADMIN
from rxpulse_api.web.rendering import page, see
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.fields import Strict
from rxpulse_services.core.paging import Paging
from rxpulse_services.db.store import Store
from rxpulse_services.webhooks import registry
from rxpulse_services.webhooks.events import EVENT_TYPES, EventType

router = APIRouter(prefix="/operate/webhooks")


class WebhookForm(Strict):
    url: registry.Url = ""
    events: list[EventType] = Field([])  # a browser sends nothing when no box is ticked


@router.get("")
@ADMIN
def listed(request: Request, store: AppStore) -> Response:
    return _list_page(request, store)


@router.post("")
def add(request: Request, store: AppStore, form: Annotated[WebhookForm, Form()]) -> Response:
    if not form.events:
        return _list_page(request, store, form, fault="Tick at least one event.")
    try:
        added = registry.add_webhook(store, registry.WebhookRequest(url=form.url, events=form.events))
    except (InvalidInputError, ConflictError) as error:
        return _list_page(request, store, form, fault=str(error))
    return _list_page(request, store, added=added)


@router.get("/{webhook_id}")
@ADMIN
def shown(
    request: Request, store: AppStore, webhook_id: PathName, paging: Annotated[Paging, Query()]
) -> Response:
    found = registry.list_deliveries(store, webhook_id, paging.limit, paging.cursor)
    return page(request, "webhook", webhook=registry.get_webhook(store, webhook_id), found=found)


@router.post("/{webhook_id}/test")
def test(store: AppStore, webhook_id: PathName) -> Response:
    registry.send_test(store, webhook_id)
    return see(f"{router.prefix}/{webhook_id}")


@router.post("/{webhook_id}/resume")
def resume(store: AppStore, webhook_id: PathName) -> Response:
    registry.resume_webhook(store, webhook_id)
    return see(router.prefix)


@router.post("/{webhook_id}/remove")
def remove(store: AppStore, webhook_id: PathName) -> Response:
    registry.remove_webhook(store, webhook_id)
    return see(router.prefix)


def _list_page(
    request: Request,
    store: Store,
    form: WebhookForm | None = None,
    *,
    fault: str | None = None,
    added: registry.AddedWebhook | None = None,
) -> Response:
    return page(
        request,
        "webhooks",
        422 if fault else 200,
        webhooks=registry.list_webhooks(store),
        event_types=EVENT_TYPES,
        form=form or WebhookForm(events=list(EVENT_TYPES)),
        fault=fault,
        added=added,
    )
