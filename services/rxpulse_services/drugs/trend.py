"""A drug's shares over time, and whether they move."""

from datetime import date
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import LABELS, Aspect
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Period, Stated, stated
from rxpulse_services.drugs.grouping import MAX_GROUPS, within_period
from rxpulse_services.drugs.summaries import Given, source_of, summarise
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.lookup import Drug
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import DrugReviews, drug_reviews
from rxpulse_services.statistics.periods import Interval, period_name, period_numbers
from rxpulse_services.statistics.shares import Shares, Z

_FEWEST_TESTED = 20
_SHORTEST_DAYS = 28


class TrendRequest(Filters):
    interval: Interval = "year"


class Point(BaseModel):
    """Outside the drug's coverage nothing is known, so every figure is null. Inside, none is 0 reviews."""

    period: str
    since: date
    until: date
    covered: bool
    reviews: int | None = None
    ratings: dict[Aspect, Shares] | None = None
    text: dict[Aspect, Shares] | None = None
    filters: Given | None = None
    reviews_url: str | None = None


class TrendTest(BaseModel):
    """A straight line through whether each review's stars are positive, against its day."""

    aspect: Aspect
    n: int
    change_per_year: float = Field(description="In the positive share, which runs from 0 to 1.")
    low: float
    high: float
    p_value: float = Field(description="Cochran–Armitage, two-sided.")
    direction: Literal["rising", "falling", "no clear change"]


class Trend(Stated):
    drug: Drug
    interval: Interval
    coverage: Period | None = Field(description="From the drug's first review to its last, unfiltered.")
    reviews: int = Field(description="Those of all points, plus `undated`.")
    undated: int
    points: list[Point]
    test: TrendTest | None = Field(description="Null with under 20 ratings, 28 days, or no variation.")


def drug_trend(store: Store, name: str, request: TrendRequest | None = None) -> Trend:
    found, request = drug_reviews(store, name), request or TrendRequest()
    ids = found.select(request)
    dated = ids[found.facts["day"].take(ids) != 0]
    return Trend(
        drug=found.drug.described(),
        interval=request.interval,
        coverage=Period.of(found.coverage),
        reviews=len(ids),
        undated=len(ids) - len(dated),
        points=_points(found, dated, request),
        test=trend_test(found.facts, dated, request.aspect),
        **stated(found.facts, ids),
    )


def trend_test(facts: Facts, ids: Ids, aspect: Aspect) -> TrendTest | None:
    from scipy.special import ndtr

    labels, days = facts[aspect].take(ids), facts["day"].take(ids)
    rated = (labels != UNRATED) & (days != 0)
    positive, days = (labels[rated] == LABELS.index("positive")).astype(float), days[rated]
    if len(days) < _FEWEST_TESTED or np.ptp(days) < _SHORTEST_DAYS or not positive.var():
        return None
    years = (days - days.mean()) / 365.25
    spread = (years * years).sum()
    slope = (years * positive).sum() / spread
    # The test's own variance, so the interval leaves out zero exactly when p is under 0.05.
    error = np.sqrt(positive.var() / spread)
    low, high = slope - Z * error, slope + Z * error
    return TrendTest(
        aspect=aspect,
        n=len(days),
        change_per_year=slope,
        low=low,
        high=high,
        p_value=2 * ndtr(-abs(slope) / error),
        direction="rising" if low > 0 else "falling" if high < 0 else "no clear change",
    )


def _points(found: DrugReviews, ids: Ids, request: TrendRequest) -> list[Point]:
    interval, days = request.interval, found.facts["day"].take(ids)
    # Flagged reviews, which a caller may ask for, can lie outside the coverage.
    known = [*map(date.toordinal, found.coverage or ()), *([days.min(), days.max()] if len(days) else [])]
    if not known:
        return []
    since = (
        request.since.toordinal() if request.since else min(*known, (request.until or date.max).toordinal())
    )
    until = request.until.toordinal() if request.until else max(*known, since)
    first, last = period_numbers([since, until], interval).tolist()
    if last - first >= MAX_GROUPS:
        raise InvalidInputError(f"That makes over {MAX_GROUPS:,} periods. Bring since and until closer.")
    opens, closes = (date.fromordinal(day).isoformat() for day in (min(known), max(known)))
    sources = [
        source_of(found.drug.name, within_period(request.given(), n, interval))
        for n in range(first, last + 1)
    ]
    points = []
    for number, summary in enumerate(
        summarise(found.facts, ids, period_numbers(days, interval) - first, sources), first
    ):
        bounds: dict[str, Any] = {name: summary["filters"][name] for name in ("since", "until")}
        covered = bounds["since"] <= closes and opens <= bounds["until"]
        points.append(
            Point(
                period=period_name(number, interval),
                covered=covered,
                **bounds,
                **(summary if covered else {}),
            )
        )
    return points
