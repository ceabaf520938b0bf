"""Training, evaluating and comparing, each as a job."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import Field

from rxpulse_api.context import Submit
from rxpulse_api.routes.jobs import accepted
from rxpulse_ml.recipes.catalog import RecipeDescription, describe_recipes
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.jobs.queue import Job
from rxpulse_services.training.requests import EvaluationRequest, TrainingRequest

router = APIRouter(tags=["training"])


class ComparisonRequest(Strict):
    first: Name = Field(description="A version or an alias.")
    second: Name = "production"
    on: Name | None = Field(None, description="A collection, data set or drug; by default all reviews.")


@router.get("/recipes")
def list_recipes(query: Annotated[Paging, Query()]) -> Page[RecipeDescription]:
    """What can be trained, with the default settings."""
    return page_by_name(describe_recipes(), attrgetter("name"), query.limit, query.cursor)


@router.post("/trainings", status_code=202)
def start_training(
    submit: Submit,
    body: Annotated[TrainingRequest, Body(examples=[{"recipe": "linear"}])],
    response: Response,
) -> Job:
    """Train on the stored reviews. The job's result is the new version."""
    return accepted(submit.train(body), response)


@router.post("/evaluations", status_code=202)
def start_evaluation(
    submit: Submit,
    body: Annotated[
        EvaluationRequest, Body(examples=[{"recipe": "naive-bayes", "on": "depression", "classes": 2}])
    ],
    response: Response,
) -> Job:
    """Measure a recipe without registering anything. The job has a JSON result and an HTML report."""
    return accepted(submit.evaluate(body), response)


@router.post("/comparisons", status_code=202)
def start_comparison(submit: Submit, body: ComparisonRequest, response: Response) -> Job:
    """Measure two versions on the stored reviews that neither was trained on."""
    return accepted(submit.compare(body.first, body.second, body.on), response)
