"""Star and text shares for any grouping of reviews, each with the way back to those reviews."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypedDict
from urllib.parse import quote, urlencode

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect
from rxpulse_services.facts.building import STATUSES, UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.reviews.filters import FilterValues
from rxpulse_services.reviews.selection import ALL_DRUGS
from rxpulse_services.statistics.shares import Shares, shares_of


class Counted(BaseModel):
    reviews: int
    filters: FilterValues = Field(description="With the drug, these select exactly the reviews counted.")
    reviews_url: str = Field(description="Lists those reviews.")


class Summary(Counted):
    ratings: dict[Aspect, Shares] = Field(description="From the stars, with Wilson intervals.")
    text: dict[Aspect, Shares] = Field(description="Mean probabilities; intervals include the model's error.")


class ReviewsLink(TypedDict):
    filters: FilterValues
    reviews_url: str


class SummaryFields(ReviewsLink):
    reviews: int
    ratings: dict[Aspect, Shares]
    text: dict[Aspect, Shares]


def reviews_link(drug: str, filters: FilterValues) -> ReviewsLink:
    return {"filters": filters, "reviews_url": reviews_urls([drug], filters)[0]}


def reviews_urls(drugs: Sequence[str], filters: FilterValues) -> list[str]:
    query = query_string(filters)
    return [f"{_reviews_path(drug)}{query and '?'}{query}" for drug in drugs]


def query_string(values: Mapping[str, Any]) -> str:
    """As `urlencode` with `doseq`. A page has a thousand links, made of far fewer pairs."""
    lists = ((name, value if isinstance(value, list | tuple) else [value]) for name, value in values.items())
    return "&".join([_pair(name, str(value)) for name, listed in lists for value in listed])


@lru_cache(maxsize=4096)
def _pair(name: str, value: str) -> str:
    return urlencode({name: value})


@lru_cache(maxsize=256)
def _reviews_path(drug: str) -> str:
    return "/v1/reviews" if drug == ALL_DRUGS else f"/v1/drugs/{quote(drug, safe='')}/reviews"


def summarise_parts(
    facts: Facts, parts: Sequence[Ids], sources: Sequence[ReviewsLink]
) -> list[SummaryFields]:
    """`summarise`, for groups that come as separate lists of reviews."""
    groups = np.arange(len(parts)).repeat([len(ids) for ids in parts])
    return summarise(facts, np.concatenate([np.empty(0, np.int32), *parts]), groups, sources)


def summarise(
    facts: Facts, ids: Ids, groups: NDArray[Any], sources: Sequence[ReviewsLink]
) -> list[SummaryFields]:
    """One for each group. `groups` holds each review's index into `sources`."""
    size = len(sources)
    scored = facts["status"].take(ids) == STATUSES.index("scored")
    chances = facts.chances(ids)
    sums = np.stack([np.bincount(groups, column, size) for column in chances.T], axis=1)
    by_group = zip(
        sources,
        np.bincount(groups, minlength=size).tolist(),
        star_shares(facts, ids, groups, size),
        np.bincount(groups[scored], minlength=size).tolist(),
        sums.reshape(size, len(ASPECTS), len(LABELS)).tolist(),
        strict=True,
    )
    errors = facts.model.share_error
    return [
        {
            **source,
            "reviews": count,
            "ratings": ratings,
            "text": {
                aspect: shares_of(expected, n, errors[aspect]) if aspect in errors else shares_of(expected, 0)
                for aspect, expected in zip(ASPECTS, by_aspect, strict=True)
            },
        }
        for source, count, ratings, n, by_aspect in by_group
    ]


def star_counts(facts: Facts, ids: Ids, aspect: Aspect, groups: NDArray[Any], size: int) -> NDArray[np.intp]:
    """By group and label."""
    cells = np.bincount(groups * (UNRATED + 1) + facts[aspect].take(ids), minlength=size * (UNRATED + 1))
    return cells.reshape(size, UNRATED + 1)[:, :UNRATED]


def star_shares(facts: Facts, ids: Ids, groups: NDArray[Any], size: int) -> list[dict[Aspect, Shares]]:
    counts = {aspect: star_counts(facts, ids, aspect, groups, size).tolist() for aspect in ASPECTS}
    return [
        {aspect: shares_of(rows[group], sum(rows[group])) for aspect, rows in counts.items()}
        for group in range(size)
    ]


def one_group(ids: Ids) -> NDArray[np.intp]:
    return np.zeros(len(ids), dtype=np.intp)
