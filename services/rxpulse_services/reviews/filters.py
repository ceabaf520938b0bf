"""Choosing a drug's reviews. Statistics and lists share this, so both count the same rows."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import ColumnElement, func, select

from rxpulse_services.db.tables import review_listings, reviews
from rxpulse_services.drugs.lookup import FoundDrug
from rxpulse_services.reviews.vocabulary import AGES, SEXES, age_band, sex_of

UNKNOWN = "unknown"
MAX_NAME_LENGTH = 300

# Postgres cannot hold NUL, and no name needs a control character.
Name = Annotated[
    str, Field(min_length=1, max_length=MAX_NAME_LENGTH, pattern=r"^ *[^\s\x00-\x1f][^\x00-\x1f]*$")
]


def _one_of(parse: Callable[[str], str | None], choices: Sequence[str]) -> AfterValidator:
    def validate(value: str) -> str:
        parsed = UNKNOWN if value.lower() == UNKNOWN else parse(value)
        if parsed is None:
            raise ValueError(f"use one of: {', '.join(choices)}, {UNKNOWN}")
        return parsed

    return AfterValidator(validate)


class Filters(BaseModel):
    # A mistyped filter that was ignored would give a wrong number.
    model_config = ConfigDict(extra="forbid")

    condition: Name | None = Field(None, description="The whole name, in any case, or `unknown`.")
    age: Annotated[Name, _one_of(age_band, AGES)] | None = Field(None, description="A band, such as 45-54.")
    sex: Annotated[Name, _one_of(sex_of, SEXES)] | None = None
    source: Name | None = Field(None, description="Such as `webmd`.")
    product: Name | None = Field(None, description="One of the drug's products.")
    since: date | None = Field(None, description="The first day counted.")
    until: date | None = Field(None, description="The last day counted.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self


def in_listings(ids: Iterable[int]) -> ColumnElement[bool]:
    """IN counts a review once, however many of the listings hold it."""
    return reviews.c.id.in_(select(review_listings.c.review_id).where(review_listings.c.listing_id.in_(ids)))


def conditions(drug: FoundDrug, filters: Filters) -> list[ColumnElement[Any]]:
    """WHERE clauses on the reviews table."""
    clauses: list[ColumnElement[Any]] = [in_listings(drug.listing_ids(filters.product))]
    for name in ("condition", "age", "sex", "source"):
        if value := getattr(filters, name):
            column = reviews.c[name]
            clauses.append(func.lower(func.coalesce(column, UNKNOWN)) == func.lower(value.strip()))
    if filters.since:
        clauses.append(reviews.c.day >= filters.since)
    if filters.until:
        clauses.append(reviews.c.day <= filters.until)
    return clauses
