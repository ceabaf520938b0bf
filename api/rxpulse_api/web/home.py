"""The first page, trying a text, and suggestions for the search box."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from rxpulse_api.context import AppStore, CallerKey
from rxpulse_api.policy import READ
from rxpulse_api.routes.classify import explained, model_for
from rxpulse_api.routes.drugs import NamePart
from rxpulse_api.web.rendering import page
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.alerts.listing import list_alerts
from rxpulse_services.core.fields import Strict
from rxpulse_services.core.paging import EVERY_ROW
from rxpulse_services.drugs import directory
from rxpulse_services.drugs.conditions import list_conditions
from rxpulse_services.jobs.queue import Kind, ended_jobs, unfinished_jobs
from rxpulse_services.models.explain import ExplainedAnswer
from rxpulse_services.reviews.texts import Text, story_of

router = APIRouter()

_BRINGING_REVIEWS: tuple[Kind, ...] = ("import", "scrape")


class Trial(Strict):
    text: str = ""
    drug: str = ""
    condition: str = ""


@router.get("/")
def home(request: Request, store: AppStore, key: CallerKey) -> Response:
    drugs = directory.reviews_by_drug(store)
    conditions = list_conditions(store, limit=EVERY_ROW).items
    return page(
        request,
        "home",
        drugs=drugs.most_common(),
        conditions=sorted(conditions, key=lambda condition: -condition.reviews),
        alerts=list_alerts(store, limit=5).items,
        under_way=unfinished_jobs(store, key, _BRINGING_REVIEWS),
        ended=[] if drugs else ended_jobs(store, key, 3, kinds=_BRINGING_REVIEWS).items,
    )


@router.get("/try")
def try_form(request: Request) -> Response:
    return page(request, "try", form=Trial(), answer=None, error=None)


@router.post("/try")
@READ
async def try_text(request: Request, form: Annotated[Trial, Form()]) -> Response:
    """By POST, so that no review ends up in an address or a log."""
    form.text = form.text.replace("\r\n", "\n")
    try:
        answer = await explained(request, await model_for(request), form.text)
    except InvalidInputError as error:
        return page(request, "try", 422, form=form, answer=None, error=str(error))
    return await run_in_threadpool(_marked_up, request, form, answer)


def _marked_up(request: Request, form: Trial, answer: ExplainedAnswer) -> Response:
    story, why = story_of(Text(form.text, form.drug, form.condition)), answer["explanation"]
    spans = [
        *((m["start"], m["end"], "effect") for m in story["mentions"] if m["status"] == "experienced"),
        *((word["start"], word["end"], "decisive") for word in why["words"]),
    ]
    sentences = [
        (
            sentence,
            [
                (a - sentence["start"], b - sentence["start"], kind)
                for a, b, kind in spans
                if a < sentence["end"] and b > sentence["start"]
            ],
        )
        for sentence in why["sentences"]
    ]
    return page(request, "try", form=form, answer=answer, error=None, story=story, sentences=sentences)


@router.get("/suggestions")
def suggestions(store: AppStore, typed: Annotated[NamePart, Query()]) -> list[directory.Suggestion]:
    return directory.suggest_names(store, typed.q)
