"""Listing the reviews behind a drug's numbers."""

import datetime
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import RowMapping, and_, func, select, tuple_

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect, Label
from rxpulse_services.db.tables import reviews, scores
from rxpulse_services.drugs.lookup import find_drug
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.reviews.filters import Filters, conditions
from rxpulse_services.store import Store

_Position = tuple[datetime.date, Annotated[int, Field(ge=0, lt=2**63)]]


class ListedReview(BaseModel):
    id: int
    source: str
    text: str
    date: datetime.date | None
    condition: str | None
    age: str | None
    sex: str | None
    role: str | None
    time_on_drug: str | None
    helpful_votes: int | None
    ratings: dict[Aspect, int]
    scale: int | None = Field(description="The highest rating possible: 5 or 10.")
    probabilities: dict[Aspect, dict[Label, float]] = Field(description="Empty if the text has no score.")
    model: str | None = Field(description="The version that gave the probabilities.")


def list_reviews(
    store: Store,
    name: str,
    filters: Filters | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[ListedReview]:
    """Newest first, with undated reviews last."""
    day = func.coalesce(reviews.c.day, datetime.date.min)
    with store.read() as connection:
        model = aggregate_model(connection)
        query = (
            select(reviews, scores)
            .outerjoin(scores, and_(scores.c.model_id == model.id, scores.c.review_id == reviews.c.id))
            .where(*conditions(find_drug(connection, name), filters or Filters()))
            .order_by(day.desc(), reviews.c.id.desc())
            .limit(limit + 1)
        )
        if cursor:
            query = query.where(tuple_(day, reviews.c.id) < tuple_(*read_cursor(cursor, _Position)))
        items = [_listed(row, model.version) for row in connection.execute(query).mappings()]
    return page_of(items, limit, lambda review: (review.date or datetime.date.min, review.id))


def _listed(row: RowMapping, version: str) -> ListedReview:
    probabilities = {
        aspect: {label: round(row[f"{aspect}_{label}"], 6) for label in LABELS}
        for aspect in ASPECTS
        if row[f"{aspect}_positive"] is not None
    }
    derived = {
        "date": row["day"],
        "ratings": {aspect: row[aspect] for aspect in ASPECTS if row[aspect] is not None},
        "probabilities": probabilities,
        "model": version if probabilities else None,
    }
    return ListedReview.model_validate({**row, **derived})
