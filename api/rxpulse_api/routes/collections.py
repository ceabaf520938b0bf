"""Named lists of drugs."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.jobs import tracking
from rxpulse_services.jobs.queue import Job
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.names import collections

router = APIRouter(prefix="/collections", tags=["collections"])


class Members(Strict):
    drugs: list[Name] = Field(max_length=collections.MAX_DRUGS, examples=[["atorvastatin", "simvastatin"]])


@router.get("")
def list_collections(store: AppStore, query: Annotated[Paging, Query()]) -> Page[collections.Collection]:
    return page_by_name(collections.list_collections(store), attrgetter("name"), query.limit, query.cursor)


@router.get("/{name}")
def get_collection(store: AppStore, name: PathName) -> collections.Collection:
    return collections.get_collection(store, name)


@router.put("/{name}")
def save_collection(store: AppStore, name: PathName, body: Members) -> collections.Collection:
    """Create or replace one of your own."""
    return collections.save_collection(store, name, body.drugs)


@router.delete("/{name}", status_code=204)
def delete_collection(store: AppStore, name: PathName) -> None:
    collections.delete_collection(store, name)


@router.post("/{name}/track")
def track_collection(
    store: AppStore, name: PathName, schedule: Name | None = None
) -> Page[tracking.TrackedDrug]:
    """Track each drug that the collection holds now."""
    return Page(
        items=[
            tracking.track(store, drug, schedule) for drug in collections.get_collection(store, name).drugs
        ]
    )


@router.post("/{name}/scrape", status_code=202)
def scrape_collection(store: AppStore, name: PathName) -> Page[Job]:
    """Start one job for each drug, so that each has its own result."""
    return Page(
        items=[Submitter(store).scrape(drug) for drug in collections.get_collection(store, name).drugs]
    )
