"""The versions of the model: training, comparing, promoting and rolling back."""

from functools import cache
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from rxpulse_api.context import AppStore, CallerKey, PathName, Submit
from rxpulse_api.web.jobs import follow
from rxpulse_api.web.notices import Notice
from rxpulse_api.web.rendering import page, see
from rxpulse_ml.recipes.catalog import (
    PAPER_1_RECIPES,
    PAPER_2_RECIPES,
    RECIPES,
    RecipeDescription,
    describe_recipes,
)
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.jobs import queue
from rxpulse_services.models import registry
from rxpulse_services.training.requests import EvaluationRequest, TrainingRequest

router = APIRouter(prefix="/models")

_KINDS: tuple[queue.Kind, ...] = ("train", "evaluate", "compare")


class RecipeForm(Strict):
    recipe: Name


class VersionForm(Strict):
    version: Name


@router.get("")
def models(request: Request, store: AppStore, key: CallerKey) -> Response:
    newest_first = registry.list_models(store)[::-1]
    return page(
        request,
        "models",
        versions=sorted(newest_first, key=lambda model: registry.PRODUCTION not in model.aliases),
        previous=registry.previous_production(store),
        counted=current_facts(store).model.version,
        jobs=queue.unfinished_jobs(store, key, _KINDS) + queue.ended_jobs(store, key, 5, kinds=_KINDS).items,
        recipes=_recipes(),
        of_papers=PAPER_1_RECIPES | PAPER_2_RECIPES,
    )


@router.post("/compare")
def compare(store: AppStore, submit: Submit, form: Annotated[VersionForm, Form()]) -> Response:
    return follow(submit.compare(form.version, registry.get_model(store, registry.PRODUCTION).version))


@router.post("/promote")
def promote(store: AppStore, form: Annotated[VersionForm, Form()]) -> Response:
    promoted = registry.set_alias(store, form.version)
    return see("/models", Notice(text=f"{promoted.version} is now production."))


@router.post("/train")
def train(submit: Submit, form: Annotated[RecipeForm, Form()]) -> Response:
    return follow(submit.train(TrainingRequest(recipe=form.recipe)))


@router.post("/evaluate")
def evaluate(submit: Submit, form: Annotated[RecipeForm, Form()]) -> Response:
    return follow(submit.evaluate(EvaluationRequest(recipe=form.recipe, hold_out=True)))


@router.get("/{name}")
def model(request: Request, store: AppStore, name: PathName) -> Response:
    return page(request, "model", found=registry.get_model(store, name))


@cache
def _recipes() -> list[RecipeDescription]:
    """Each under its first name alone."""
    first_names = {id(recipe): name for name, recipe in reversed(RECIPES.items())}.values()
    return [recipe for recipe in describe_recipes() if recipe.name in first_names]
