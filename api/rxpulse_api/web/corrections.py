"""The buttons that mark a listed review's finding as wrong, and take that back."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from rxpulse_api.context import AppStore
from rxpulse_api.routes.findings import CorrectionRequest
from rxpulse_api.routes.reviews import ReviewId
from rxpulse_api.web.rendering import see_own
from rxpulse_services.reviews.corrections import correct_finding

router = APIRouter()


class CorrectionForm(CorrectionRequest):
    then: str = "/"


@router.post("/reviews/{review_id}/corrections")
def correct(store: AppStore, review_id: ReviewId, form: Annotated[CorrectionForm, Form()]) -> Response:
    correct_finding(store, review_id, form.kind, form.value, wrong=form.wrong)
    return see_own(f"{form.then}#review-{review_id}")
