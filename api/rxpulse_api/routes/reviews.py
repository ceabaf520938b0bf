"""Listing, exporting and moderating reviews."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from rxpulse_api.context import AppStore, DrugName
from rxpulse_api.downloads import FILES, Listed, download
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Paging
from rxpulse_services.drugs.matches import Matches, search_reviews
from rxpulse_services.files import exporting
from rxpulse_services.reviews import browse, moderation
from rxpulse_services.reviews.filters import Filters, Flag
from rxpulse_services.reviews.selection import select_all, select_subject
from rxpulse_services.tables.writing import FileFormat

router = APIRouter(tags=["reviews"])

ReviewId = Annotated[int, Path(ge=1, le=moderation.MAX_REVIEW_ID)]


class ReviewQuery(Listed, browse.Ordered, Filters):
    pass


class FlagQuery(Paging):
    flag: Flag = "advert"


class ExportQuery(Strict):
    set: list[Name] = Field(
        [], max_length=100, description="Drugs, collections or data sets; by default all."
    )
    format: FileFormat = "csv"
    layout: exporting.Layout = "full"
    with_flagged: bool = Field(False, description="Include adverts and reposts.")


class VerdictRequest(Strict):
    verdict: moderation.Verdict | None = Field(description="Null leaves the review to the rules again.")


@router.get("/drugs/{name:path}/reviews", response_model=browse.ReviewPage, responses=FILES)
def drug_reviews(
    store: AppStore, name: DrugName, query: Annotated[ReviewQuery, Query()]
) -> browse.ReviewPage | Response:
    """Exactly the reviews that any statistic counts under the same filters."""
    if query.format == "json":
        return browse.list_reviews(store, name, query, *query.page, query.sort)
    table = exporting.selection_table(select_subject(store, name, query), query.sort)
    return download(table, "reviews", query.format)


@router.get("/reviews", response_model=Matches, responses=FILES)
def search_all_reviews(store: AppStore, query: Annotated[ReviewQuery, Query()]) -> Matches | Response:
    """All drugs' reviews that pass the filters, with the matches of `q` marked and the drugs counted."""
    if query.format == "json":
        return search_reviews(store, query, *query.page, query.sort)
    return download(exporting.selection_table(select_all(store, query), query.sort), "reviews", query.format)


@router.get("/reviews/export", response_class=StreamingResponse, responses=FILES)
def export_reviews(store: AppStore, query: Annotated[ExportQuery, Query()]) -> StreamingResponse:
    """Each stored review once, in a file that can be imported again."""
    table, _ = exporting.review_table(store, query.set, query.layout, query.with_flagged)
    return download(table, "reviews", query.format)


@router.get("/reviews/flagged")
def list_flagged(store: AppStore, query: Annotated[FlagQuery, Query()]) -> browse.ReviewPage:
    """The adverts or reposts of all drugs, which no statistic counts."""
    return moderation.list_flagged(store, query.flag, query.limit, query.cursor)


@router.get("/reviews/{review_id}")
def get_review(store: AppStore, review_id: ReviewId) -> browse.ListedReview:
    """One review, also if it is flagged."""
    return browse.get_review(store, review_id)


@router.put("/reviews/{review_id}/verdict", status_code=204)
def set_verdict(store: AppStore, review_id: ReviewId, body: VerdictRequest) -> None:
    """`genuine` reverses a flag, and `advert` sets one."""
    moderation.set_verdict(store, review_id, body.verdict)


@router.delete("/reviews/{review_id}", status_code=204)
def erase_review(store: AppStore, review_id: ReviewId) -> None:
    """For good, with its reposts, also from jobs and their files. No scrape or import brings it back."""
    moderation.erase_review(store, review_id)
