"""Early warnings."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rxpulse_api.context import AppStore
from rxpulse_api.downloads import FILES, Listed, answer
from rxpulse_services.alerts import listing
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs.rows import page_table

router = APIRouter(tags=["alerts"])


class AlertQuery(Listed):
    drug: Name | None = None
    since: date | None = Field(None, description="Those raised on this day (UTC) or later.")


@router.get("/alerts", response_model=Page[listing.Alert], responses=FILES)
def list_alerts(store: AppStore, query: Annotated[AlertQuery, Query()]) -> Response:
    """Falls in sentiment and rises in side effects, stopping, cost and supply, newest first."""
    found = listing.list_alerts(store, query.drug, *query.page, since=query.since)
    return answer(found, query, "alerts", page_table)
