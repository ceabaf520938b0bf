"""Running the service: tracked drugs, alerts and jobs."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from rxpulse_api.context import AppStore, Submit
from rxpulse_api.routes.tracking import ScrapeRequest, TrackRequest
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.jobs import follow
from rxpulse_api.web.notices import Notice
from rxpulse_api.web.rendering import link, page, see
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import Paging
from rxpulse_services.core.schedules import next_run
from rxpulse_services.db.store import Store
from rxpulse_services.jobs import queue, tracking
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.webmd.addresses import review_url

router = APIRouter(prefix="/operate")


class JobsView(Paging):
    routine: bool = False


class TrackForm(FromForm, TrackRequest):
    pass


@dataclass(frozen=True)
class TrackedRow:
    entry: tracking.TrackedDrug
    name: str | None  # unknown for a URL that has not been read yet
    job: queue.ListedJob | None


@router.get("")
def overview(request: Request, store: AppStore, view: Annotated[JobsView, Query()]) -> Response:
    return _overview(request, store, view)


@router.post("/track")
def track(request: Request, store: AppStore, form: Annotated[TrackForm, Form()]) -> Response:
    faults = {}
    try:
        tracking.scrape_target(store, form.drug)
    except InvalidInputError as error:
        faults["drug"] = str(error)
    try:
        next_run(form.schedule or store.settings.scrape_schedule)
    except InvalidInputError as error:
        faults["schedule"] = str(error)
    if faults:
        return _overview(request, store, JobsView(), form, faults)
    entry = tracking.track(store, form.drug, form.schedule)
    return see("/operate", Notice(text=f"Tracking {entry.drug}."))


@router.post("/untrack")
def untrack(store: AppStore, form: Annotated[ScrapeRequest, Form()]) -> Response:
    try:
        tracking.untrack(store, form.drug)
    except NotFoundError:
        return see("/operate", Notice(text=f"{form.drug} had been stopped already."))
    return see("/operate", Notice(text=f"Stopped collecting {form.drug}. Its reviews stay."))


@router.post("/scrape")
def scrape(submit: Submit, form: Annotated[ScrapeRequest, Form()]) -> Response:
    return follow(submit.scrape(form.drug))


def _overview(
    request: Request,
    store: Store,
    view: JobsView,
    form: TrackForm | None = None,
    faults: dict[str, str] | None = None,
) -> Response:
    key = request.state.key
    under_way = queue.unfinished_jobs(store, key)
    return page(
        request,
        "operate",
        422 if faults else 200,
        address=link("/operate", view.model_dump(exclude_defaults=True)),
        view=view,
        tracked=_rows(store, under_way),
        alerts=list_alerts(store, limit=20).items,
        under_way=under_way,
        ended=queue.ended_jobs(store, key, 15, view.cursor, routine=view.routine),
        running=is_ticking(store),
        form=form,
        faults=faults or {},
    )


def _rows(store: Store, under_way: list[queue.ListedJob]) -> list[TrackedRow]:
    tracked = tracking.list_tracked(store)
    scrapes = {job.params["drug"]: job for job in under_way if job.kind == "scrape"}
    urls = {entry.drug for entry in tracked if review_url(entry.drug, store.settings)}
    drugs = tracking.drugs_at(store, urls)
    return [
        TrackedRow(
            entry, drugs.get(entry.drug) if entry.drug in urls else entry.drug, scrapes.get(entry.drug)
        )
        for entry in tracked
    ]
