"""Training, and the model registry."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rxpulse_api.context import AppStore, Paging, PathName, Strict
from rxpulse_api.routes.jobs import accepted
from rxpulse_services.jobs.queue import Job
from rxpulse_services.jobs.submit import submit_training
from rxpulse_services.models import registry
from rxpulse_services.models.training import TrainingRequest
from rxpulse_services.paging import Page, page_by_name
from rxpulse_services.reviews.filters import Name

router = APIRouter(tags=["models"])


class AliasRequest(Strict):
    version: Name = Field(description="A version, or an alias whose version is meant.", examples=["fast"])


@router.post("/trainings", status_code=202)
def start_training(store: AppStore, body: TrainingRequest, response: Response) -> Job:
    """Train on the stored reviews. The job's result is the new version; no alias moves."""
    return accepted(submit_training(store, body), response)


@router.get("/models")
def list_models(store: AppStore, query: Annotated[Paging, Query()]) -> Page[registry.ModelVersion]:
    return page_by_name(registry.list_models(store), attrgetter("version"), query.limit, query.cursor)


@router.get("/models/{name}")
def get_model(store: AppStore, name: PathName) -> registry.ModelVersion:
    """By version or alias."""
    return registry.get_model(store, name)


@router.put("/models/aliases/{alias}")
def set_alias(store: AppStore, alias: PathName, body: AliasRequest) -> registry.ModelVersion:
    """Promote or roll back. Classify switches at once; aggregates switch when rescoring ends."""
    return registry.set_alias(store, body.version, alias)
