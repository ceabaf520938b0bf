"""The reviews that a search finds, with their drugs counted."""

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_services.db.store import Store
from rxpulse_services.drugs.summaries import reviews_urls
from rxpulse_services.reviews.browse import ReviewPage, Sort, page_of_selection
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import select_all


class DrugMatches(BaseModel):
    name: str
    reviews: int
    reviews_url: str


class Matches(ReviewPage):
    drugs: list[DrugMatches] = Field(description="Most reviews first. A review may count under several.")


def search_reviews(
    store: Store, filters: Filters, limit: int, cursor: str | None = None, sort: Sort = "date"
) -> Matches:
    selection = select_all(store, filters)
    every, counts = list(selection.facts.drugs), selection.reviews_by_drug()
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    names = [every[code] for code in order]
    drugs = [
        DrugMatches(name=name, reviews=count, reviews_url=url)
        for name, count, url in zip(
            names, counts[order].tolist(), reviews_urls(names, filters.given()), strict=True
        )
    ]
    return Matches(**dict(page_of_selection(selection, limit, cursor, sort)), drugs=drugs)
