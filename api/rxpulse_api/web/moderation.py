"""Flagging a review, reversing a flag, and erasing after a confirmation."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from rxpulse_api.context import AppStore
from rxpulse_api.policy import ADMIN
from rxpulse_api.routes.reviews import ReviewId
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.notices import EarlierVerdict, Notice
from rxpulse_api.web.rendering import own, page, see_own
from rxpulse_services.brief.wording import counted
from rxpulse_services.core.fields import Strict
from rxpulse_services.core.paging import Paging
from rxpulse_services.reviews import moderation
from rxpulse_services.reviews.browse import get_review

router = APIRouter()

_OUTCOMES = {
    "advert": "is flagged as an advert, and no longer counts",
    "genuine": "counts as genuine",
    None: "is left to the rules",
}


class Return(FromForm, Strict):
    """The review is about to leave its list, so the way back is to a neighbour."""

    then: str = "/"
    near: int | None = None

    @property
    def address(self) -> str:
        return f"{self.then}#review-{self.near}" if self.near else self.then


class VerdictForm(Return):
    verdict: moderation.Verdict | None = None
    undoing: bool = False


@router.get("/operate/flagged")
def flagged(request: Request, store: AppStore, paging: Annotated[Paging, Query()]) -> Response:
    found = moderation.list_flagged(store, "advert", paging.limit, paging.cursor)
    return page(request, "flagged", found=found)


@router.post("/reviews/{review_id}/verdict")
def judge(store: AppStore, review_id: ReviewId, form: Annotated[VerdictForm, Form()]) -> Response:
    before = moderation.set_verdict(store, review_id, form.verdict)
    if form.undoing:
        return see_own(form.address, Notice(text=f"Review {review_id} is as it was."))
    undo = EarlierVerdict(review=review_id, verdict=before)
    return see_own(form.address, Notice(text=f"Review {review_id} {_OUTCOMES[form.verdict]}.", undo=undo))


@router.get("/reviews/{review_id}/erase")
@ADMIN
def confirm(
    request: Request, store: AppStore, review_id: ReviewId, back: Annotated[Return, Query()]
) -> Response:
    return page(request, "erase", review=get_review(store, review_id), then=own(back.then), near=back.near)


@router.post("/reviews/{review_id}/erase")
def erase(store: AppStore, review_id: ReviewId, back: Annotated[Return, Form()]) -> Response:
    reposts = len(moderation.erase_review(store, review_id)) - 1
    also = f", with {counted(reposts, 'repost')}" if reposts else ""
    return see_own(back.address, Notice(text=f"Review {review_id} is erased{also}."))
