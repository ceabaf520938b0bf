"""Early warnings."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from rxpulse_api.context import AppStore
from rxpulse_api.downloads import FILES, Listed, answer
from rxpulse_services.alerts import listing
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs.rows import page_table

router = APIRouter(tags=["alerts"])


class AlertQuery(Listed):
    drug: Name | None = None


@router.get("/alerts", response_model=Page[listing.Alert], responses=FILES)
def list_alerts(store: AppStore, query: Annotated[AlertQuery, Query()]) -> Response:
    """Falls in sentiment and rising side effects that scheduled scrapes have found, newest first."""
    return answer(listing.list_alerts(store, query.drug, *query.page), query, "alerts", page_table)
