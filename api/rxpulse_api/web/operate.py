"""Running the service: tracked drugs, alerts, imports, jobs and models."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from rxpulse_api.context import AppStore, CallerKey, PathName, Submit
from rxpulse_api.policy import READ
from rxpulse_api.routes.tracking import ScrapeRequest, TrackRequest
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.rendering import page, see
from rxpulse_ml.recipes.catalog import RECIPES
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Paging
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.jobs import queue, tracking
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.models import registry
from rxpulse_services.reviews import moderation
from rxpulse_services.training.requests import EvaluationRequest, TrainingRequest

router = APIRouter()


class TrackForm(FromForm, TrackRequest):
    pass


class RecipeForm(Strict):
    recipe: Name


class VersionForm(Strict):
    version: Name


class VerdictForm(Strict):
    review: int
    verdict: moderation.Verdict


@router.get("/operate")
def overview(
    request: Request, store: AppStore, key: CallerKey, paging: Annotated[Paging, Query()]
) -> Response:
    return page(
        request,
        "operate",
        tracked=tracking.list_tracked(store),
        alerts=list_alerts(store, limit=20).items,
        jobs=queue.list_jobs(store, limit=15, cursor=paging.cursor, viewer=key),
        running=is_ticking(store.settings),
    )


@router.post("/operate/track")
def track(store: AppStore, form: Annotated[TrackForm, Form()]) -> Response:
    tracking.track(store, form.drug, form.schedule)
    return see("/operate")


@router.post("/operate/untrack")
def untrack(store: AppStore, form: Annotated[ScrapeRequest, Form()]) -> Response:
    tracking.untrack(store, form.drug)
    return see("/operate")


@router.post("/operate/scrape")
def scrape(submit: Submit, form: Annotated[ScrapeRequest, Form()]) -> Response:
    return _follow(submit.scrape(form.drug))


@router.get("/operate/flagged")
def flagged(request: Request, store: AppStore, paging: Annotated[Paging, Query()]) -> Response:
    return page(
        request, "flagged", found=moderation.list_flagged(store, "advert", paging.limit, paging.cursor)
    )


@router.post("/operate/flagged")
def judge(store: AppStore, form: Annotated[VerdictForm, Form()]) -> Response:
    moderation.set_verdict(store, form.review, form.verdict)
    return see("/operate/flagged")


@router.get("/jobs/{job_id}")
def job(request: Request, store: AppStore, key: CallerKey, job_id: PathName) -> Response:
    return page(request, "job", job=queue.get_job(store, job_id, key))


@router.post("/jobs/{job_id}/cancel")
@READ
def cancel(store: AppStore, key: CallerKey, job_id: PathName) -> Response:
    return _follow(queue.cancel_job(store, job_id, key))


@router.get("/models")
def models(request: Request, store: AppStore) -> Response:
    versions = registry.list_models(store)[::-1]
    before = registry.previous_production(store)
    return page(
        request,
        "models",
        versions=versions,
        previous=before,
        counted=current_facts(store).model.version,
        recipes=RECIPES,
    )


@router.post("/models/promote")
def promote(store: AppStore, form: Annotated[VersionForm, Form()]) -> Response:
    registry.set_alias(store, form.version)
    return see("/models")


@router.post("/models/train")
def train(submit: Submit, form: Annotated[RecipeForm, Form()]) -> Response:
    return _follow(submit.train(TrainingRequest.model_validate(dict(form))))


@router.post("/models/evaluate")
def evaluate(submit: Submit, form: Annotated[RecipeForm, Form()]) -> Response:
    return _follow(submit.evaluate(EvaluationRequest.model_validate({**dict(form), "hold_out": True})))


@router.get("/models/{name}")
def model(request: Request, store: AppStore, name: PathName) -> Response:
    return page(request, "model", found=registry.get_model(store, name))


def _follow(job: queue.Job) -> Response:
    return see(f"/jobs/{job.id}")
