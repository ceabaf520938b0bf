"""Scraping a drug once, or on a schedule."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rxpulse_api.context import AppStore, PathName, Submit
from rxpulse_api.routes.jobs import accepted
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.jobs import tracking
from rxpulse_services.jobs.queue import Job

router = APIRouter(tags=["scraping"])


class ScrapeRequest(Strict):
    drug: Name = Field(description="A name, or the URL of a WebMD review page.", examples=["sertraline"])


class TrackRequest(ScrapeRequest):
    schedule: Name | None = Field(None, description="Cron, in UTC; daily by default.", examples=["0 3 * * *"])


@router.post("/scrapes", status_code=202)
def start_scrape(submit: Submit, body: ScrapeRequest, response: Response) -> Job:
    """Collect a drug's new reviews now."""
    return accepted(submit.scrape(body.drug), response)


@router.get("/tracked-drugs")
def list_tracked_drugs(store: AppStore, query: Annotated[Paging, Query()]) -> Page[tracking.TrackedDrug]:
    return page_by_name(tracking.list_tracked(store), attrgetter("drug"), query.limit, query.cursor)


@router.post("/tracked-drugs", status_code=201)
def track_drug(store: AppStore, body: TrackRequest) -> tracking.TrackedDrug:
    """Scrape a drug now and then on a schedule. For one already tracked, this sets the schedule."""
    return tracking.track(store, body.drug, body.schedule)


@router.delete("/tracked-drugs/{drug}", status_code=204)
def untrack_drug(store: AppStore, drug: PathName) -> None:
    """By id or name. Its reviews stay."""
    tracking.untrack(store, drug)
