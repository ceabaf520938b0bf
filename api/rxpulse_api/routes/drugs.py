"""Drugs, their sentiment and their reviews."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from rxpulse_api.context import AppStore, Paging
from rxpulse_services.drugs import lookup, sentiment
from rxpulse_services.paging import Page
from rxpulse_services.reviews import browse
from rxpulse_services.reviews.filters import Filters, Name

router = APIRouter(prefix="/drugs", tags=["drugs"])

DrugName = Annotated[
    Name,
    Path(description="A drug or one of its products.", openapi_examples={"drug": {"value": "lisinopril"}}),
]


class DrugQuery(Paging):
    q: str = Field("", max_length=300, pattern=r"^[^\x00]*$", description="Part of a name.")


class ReviewQuery(Filters, Paging):
    pass


@router.get("")
def list_drugs(store: AppStore, query: Annotated[DrugQuery, Query()]) -> Page[lookup.ListedDrug]:
    return lookup.list_drugs(store, query.q, query.limit, query.cursor)


# Product names such as "Lorcet 10/650" hold slashes.
@router.get("/{name:path}/sentiment")
def drug_sentiment(
    store: AppStore, name: DrugName, filters: Annotated[Filters, Query()]
) -> sentiment.Sentiment:
    """Star shares beside text shares, each with a 95% interval. An unknown drug gets 404 with close names."""
    return sentiment.drug_sentiment(store, name, filters)


@router.get("/{name:path}/reviews")
def drug_reviews(
    store: AppStore, name: DrugName, query: Annotated[ReviewQuery, Query()]
) -> Page[browse.ListedReview]:
    """Exactly the reviews that `sentiment` counts under the same filters, newest first."""
    return browse.list_reviews(store, name, query, query.limit, query.cursor)
