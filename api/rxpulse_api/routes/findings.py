"""Analysing texts, and correcting the findings of stored reviews."""

from typing import Annotated, NotRequired

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from rxpulse_api.context import AppStore
from rxpulse_api.policy import MB, Policy
from rxpulse_api.routes.classify import MAX_ITEMS, Item, ModelName, as_json, in_parts, model_for
from rxpulse_api.routes.reviews import ReviewId
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging
from rxpulse_services.readers.versions import label_of
from rxpulse_services.reviews import corrections
from rxpulse_services.reviews.texts import Analysed, Result, Text, analyse_texts

router = APIRouter(tags=["findings"])


_EXAMPLE = {"id": "a", "text": "10 mg gave me a dry cough, so I switched to losartan.", "drug": "lisinopril"}


@with_config(ConfigDict(extra="forbid"))  # a mistyped `drug` would quietly change the reading
class ReviewItem(Item):
    drug: NotRequired[str | None]
    condition: NotRequired[str | None]


class AnalyseRequest(Strict):
    items: list[ReviewItem] = Field(max_length=MAX_ITEMS, examples=[[_EXAMPLE]])
    model: ModelName = None


class Analyses(TypedDict):
    model: str
    reader: str
    results: list[Result]


class CorrectionRequest(Strict):
    kind: Name = Field(examples=["side_effect"])
    value: Name = Field(examples=["nausea"])
    wrong: bool = Field(True, description="False reverses the correction.")


@router.post("/analyse", response_model=Analyses)
@Policy("read", body_bytes=64 * MB)
async def analyse(body: AnalyseRequest, request: Request) -> Response:
    """The sentiment and the findings of up to 1,000 reviews, in order. Nothing is stored."""
    model = await model_for(request, body.model)
    texts = [Text(item["text"] or "", item.get("drug"), item.get("condition")) for item in body.items]
    characters = sum(len(one.text) for one in texts)
    found = await in_parts(
        request, texts, characters, lambda part: map(Analysed.result, analyse_texts(model, part))
    )
    results = [{"id": item["id"], **result} for item, result in zip(body.items, found, strict=True)]
    return as_json({"model": model.version, "reader": label_of(), "results": results})


@router.put("/reviews/{review_id}/corrections", status_code=204)
def correct_finding(store: AppStore, review_id: ReviewId, body: CorrectionRequest) -> None:
    """Mark one of a review's findings as wrong. Counts follow at once, and no later reading undoes it."""
    corrections.correct_finding(store, review_id, body.kind, body.value, wrong=body.wrong)


@router.get("/corrections")
def list_wrong_findings(store: AppStore, query: Annotated[Paging, Query()]) -> Page[corrections.Correction]:
    """The findings that are marked as wrong, newest first."""
    return corrections.list_corrections(store, query.limit, query.cursor)
