"""Correcting the findings of stored reviews."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rxpulse_api.context import AppStore
from rxpulse_api.routes.reviews import ReviewId
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging
from rxpulse_services.reviews import corrections

router = APIRouter(tags=["findings"])


class CorrectionRequest(Strict):
    kind: Name = Field(examples=["side_effect"])
    value: Name = Field(examples=["nausea"])
    wrong: bool = Field(True, description="False reverses the correction.")


@router.put("/reviews/{review_id}/corrections", status_code=204)
def correct_finding(store: AppStore, review_id: ReviewId, body: CorrectionRequest) -> None:
    """Mark one of a review's findings as wrong. Counts follow at once, and no later reading undoes it."""
    corrections.correct_finding(store, review_id, body.kind, body.value, wrong=body.wrong)


@router.get("/corrections")
def list_corrections(store: AppStore, query: Annotated[Paging, Query()]) -> Page[corrections.Correction]:
    """The findings that are marked as wrong, newest first."""
    return corrections.list_corrections(store, query.limit, query.cursor)
